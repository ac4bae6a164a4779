/* The options of hbip-solve that name files. All others are rows of the fit. */
#ifndef HBIP_CLI_SOLVE_PROGRAM_H
#define HBIP_CLI_SOLVE_PROGRAM_H

#include "program.h"

enum {
    OPTION_MATRIX = COMMON_OPTIONS,
    OPTION_ANALYSIS,
    OPTION_GROUPS,
    OPTION_COVARIANCE,
    OPTION_EDGES,
    OPTION_TRUTH,
    OPTION_THETA,
    OPTION_PATH
};
enum { FIRST_INPUT = OPTION_MATRIX, LAST_INPUT = OPTION_TRUTH };

extern const program solve_program;

#endif
