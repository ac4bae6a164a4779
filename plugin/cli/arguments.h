/* The words of the command line, sorted but not yet interpreted. */
#ifndef HBIP_CLI_ARGUMENTS_H
#define HBIP_CLI_ARGUMENTS_H

#include "hbip/hbip.h"
#include "program.h"
#include "results.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *value; /* NULL if it is missing. */
    bool is_flag;
} filter_argument;

typedef struct {
    const char *own[MOST_PROGRAM_OPTIONS]; /* NULL unless given; empty for a flag. */
    filter_argument *options;
    size_t option_count;
    const char **files;
    size_t file_count;
    const char *input, *output; /* The first two files. */
} arguments;

/* Borrows `argv`, and cuts each --name=value in two. Release `parsed` even after a failure.
   `filter` says which further options are flags. If it is NULL, every operation does. */
hbip_status arguments_parse(const program *self, const hbip_filter *filter, char **argv, int argc,
                            arguments *parsed, hbip_error *error);
void arguments_release(arguments *parsed);

/* Fails unless there are exactly an input and an output. */
hbip_status arguments_check_files(const arguments *parsed, hbip_error *error);

/* Sets the options of `filter`, but for those that name a file to be read. */
hbip_status arguments_apply(const arguments *parsed, hbip_filter *filter, hbip_error *error);

/* After that, sets the lists that are given as files. */
hbip_status arguments_read_lists(const arguments *parsed, result_set results, hbip_filter *filter,
                                 hbip_error *error);

/* Whether the value is a path, and not the value itself, as that of a list may be. */
bool argument_names_file(const hbip_parameter *row, const char *value);

#endif
