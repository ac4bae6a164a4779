/* Running a filter from one file to another, a box at a time. */
#ifndef HBIP_CLI_STACK_RUN_H
#define HBIP_CLI_STACK_RUN_H

#include "console.h"
#include "hbip/tiff.h"
#include "results.h"

/* Refuses an input that cannot be opened, or that does not suit the filter. */
hbip_status stack_inspect(const hbip_filter *filter, const char *input, hbip_geometry *geometry,
                          hbip_error *error);

typedef struct {
    hbip_sample_type type;
    console *screen; /* Told of what the files hold that is lost. */
    hbip_tiff_writer *writer;
} stack_draft;

/* Fills a draft for `output`. Close its writer even after a failure. */
hbip_status stack_run(hbip_filter *filter, const char *input, const char *output,
                      stack_draft *draft, hbip_error *error);

/* Writing this result gives the draft its name. */
result_file result_stack(const char *path, const stack_draft *draft);

#endif
