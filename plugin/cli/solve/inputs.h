/* The files that hbip-solve reads. */
#ifndef HBIP_CLI_INPUTS_H
#define HBIP_CLI_INPUTS_H

#include "arguments.h"
#include "console.h"
#include "hbip/fit.h"

/* Release `input` even after a failure. */
hbip_status inputs_read(const arguments *command, console *screen, hbip_fit_input *input,
                        hbip_error *error);
void inputs_release(hbip_fit_input *input);

#endif
