/* What tells one program from another, and the ending that they share. */
#ifndef HBIP_CLI_PROGRAM_H
#define HBIP_CLI_PROGRAM_H

#include "hbip/status.h"

/* An option of the program itself. All others belong to its filter. */
typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag. */
    const char *help;
    const char *heading;
} program_option;

/* Every program has these, and numbers its own from COMMON_OPTIONS on. */
enum { OPTION_REPORT, OPTION_QUIET, OPTION_HELP, OPTION_VERSION, COMMON_OPTIONS };
enum { MOST_PROGRAM_OPTIONS = 16 };

typedef struct {
    const char *name;
    const char *usage;                            /* What follows the name. */
    const char *summary;                          /* Whole sentences. */
    program_option options[MOST_PROGRAM_OPTIONS]; /* The common ones are left empty. */
} program;

enum { OPTION_OP = COMMON_OPTIONS, OPTION_TYPE, OPTION_SETTINGS, OPTION_TUNE };
extern const program filter_program;

/* NULL past the last. */
const program_option *program_option_at(const program *self, int index);

enum { EXIT_USAGE = 2 };

/* These return the exit status. */
int program_finish_printing(hbip_error *error);
int program_print_version(const program *self, hbip_error *error);

/* Prints the message, unless `exit_status` is success. */
void program_explain(const program *self, int exit_status, const hbip_error *error);

#endif
