#define _GNU_SOURCE
#include "number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

double hbip_parse_number(const char *text, const char **rest)
{
    /* The C locale is built in, so this allocates nothing. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    const double number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (rest)
        *rest = end;
    return end > text && (rest || *end == '\0') ? number : NAN;
}
