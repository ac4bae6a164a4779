/* Prints docs/options.md. */
#include "help.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    hbip_error error;
    if (help_print_reference(&error) == HBIP_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
