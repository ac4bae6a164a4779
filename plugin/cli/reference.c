/* Prints docs/options.md or, given the name of a program, its man page. */
#include "hbip/fit.h"
#include "help.h"
#include "solve/solve_program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hbip_status print(const char *name, const hbip_filter *fit, hbip_error *error)
{
    if (!name) {
        const hbip_status status = help_print_reference(error);
        help_print_section(&solve_program, fit);
        return status;
    }
    if (strcmp(name, filter_program.name) == 0)
        return help_print_manual(error);
    if (strcmp(name, solve_program.name) != 0)
        return hbip_fail(error, HBIP_INVALID, "there is no program %s", name);
    help_print_program_manual(&solve_program, "find sparse solutions of matrix problems", fit);
    return HBIP_OK;
}

int main(int argc, char **argv)
{
    hbip_error error;
    hbip_filter *fit = NULL;
    const bool failed =
        hbip_fit_create(&fit, &error) || print(argc > 1 ? argv[1] : NULL, fit, &error);
    hbip_filter_destroy(fit);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
