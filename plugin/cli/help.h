/* The options in words, on stdout: as help for a terminal, the reference page and man pages. */
#ifndef HBIP_CLI_HELP_H
#define HBIP_CLI_HELP_H

#include "hbip/hbip.h"
#include "program.h"

/* Of hbip-filter: with the options of `op`, or with the list of operations if it is NULL. */
hbip_status help_print(const char *op, hbip_error *error);

/* Of a program that has one filter: for a terminal, and as a section of the reference page. */
void help_print_program(const program *self, const hbip_filter *filter);
void help_print_section(const program *self, const hbip_filter *filter);

/* docs/options.md, as far as it is about hbip-filter. */
hbip_status help_print_reference(hbip_error *error);

/* Man pages: of hbip-filter, and of a program that has one filter. */
hbip_status help_print_manual(hbip_error *error);
void help_print_program_manual(const program *self, const char *purpose, const hbip_filter *filter);

#endif
