/* The words of the command line, sorted but not yet interpreted. */
#ifndef HBIP_CLI_ARGUMENTS_H
#define HBIP_CLI_ARGUMENTS_H

#include "hbip/status.h"

#include <stdbool.h>
#include <stddef.h>

/* The options of the program itself. All others belong to the filter. */
enum { OPTION_OP, OPTION_REPORT, OPTION_QUIET, OPTION_HELP, OPTION_VERSION, PROGRAM_OPTIONS };

typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag. */
    const char *help;
} program_option;

extern const program_option program_options[PROGRAM_OPTIONS];

typedef struct {
    const char *name;
    const char *value; /* NULL if it is missing. */
} filter_argument;

typedef struct {
    const char *own[PROGRAM_OPTIONS]; /* NULL unless given; empty for a flag. */
    filter_argument *options;
    size_t option_count;
    const char *input, *output, *surplus;
} arguments;

/* Borrows `argv`, and cuts each --name=value in two. Release `parsed` even after a failure. */
hbip_status arguments_parse(char **argv, int argc, arguments *parsed, hbip_error *error);
void arguments_release(arguments *parsed);

/* Fails unless there are exactly an input and an output. */
hbip_status arguments_check_files(const arguments *parsed, hbip_error *error);

hbip_status missing_value(const char *name, hbip_error *error);

#endif
