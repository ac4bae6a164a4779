/* The files that a run writes, and the checks that they destroy nothing that it reads. */
#ifndef HBIP_CLI_RESULTS_H
#define HBIP_CLI_RESULTS_H

#include "hbip/image.h"

typedef struct {
    const char *image;
    const char *report; /* May be NULL. */
} result_paths;

/* Fails if a result would replace the file at `path`, under any of its names. */
hbip_status results_protect(result_paths results, const char *role, const char *path,
                            hbip_error *error);

/* Fails unless the results are separate files that can be written. */
hbip_status results_check(result_paths results, hbip_error *error);

/* Writes both or neither. From here on interrupts are ignored: the work is done. */
hbip_status results_write(result_paths results, const hbip_image *image, const char *report,
                          hbip_error *error);

#endif
