/* Prints docs/options.md. */
#include "hbip/fit.h"
#include "help.h"
#include "solve/solve_program.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    hbip_error error;
    hbip_filter *fit = NULL;
    if (help_print_reference(&error) == HBIP_OK && hbip_fit_create(&fit, &error) == HBIP_OK) {
        help_print_section(&solve_program, fit);
        hbip_filter_destroy(fit);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
