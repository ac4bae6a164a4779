/* The options in words, on stdout: as help for a terminal, and as the reference page. */
#ifndef HBIP_CLI_HELP_H
#define HBIP_CLI_HELP_H

#include "hbip/status.h"

/* With the options of `op`, or with the list of operations if it is NULL. */
hbip_status help_print(const char *op, hbip_error *error);

/* docs/options.md */
hbip_status help_print_reference(hbip_error *error);

#endif
