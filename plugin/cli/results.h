/* The files that a run writes, and the checks that they destroy nothing that it reads. */
#ifndef HBIP_CLI_RESULTS_H
#define HBIP_CLI_RESULTS_H

#include "hbip/image.h"

typedef struct {
    const char *role; /* For messages, such as "report". */
    const char *path; /* NULL if it is not wanted. */
    hbip_status (*write)(const char *path, const void *content, hbip_error *error);
    const void *content; /* Needed only by results_write. */
} result_file;

/* The main output comes first. */
enum { MOST_RESULTS = 8 };
typedef struct {
    result_file file[MOST_RESULTS];
} result_set;

result_file result_image(const char *role, const char *path, const hbip_image *image);
result_file result_report(const char *path, const char *text);

/* Fails if a result would replace the file at `path`, under any of its names. */
hbip_status results_protect(result_set results, const char *role, const char *path,
                            hbip_error *error);

/* Fails unless the results are separate files that can be written. */
hbip_status results_check(result_set results, hbip_error *error);

/* Writes all or none. From here on interrupts are ignored: the work is done. */
hbip_status results_write(result_set results, hbip_error *error);

#endif
