#include "note.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hbip_note(hbip_error *note, const char *format, ...)
{
    hbip_error earlier = *note, clause;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(clause.message, sizeof clause.message, format, arguments);
    va_end(arguments);
    if (!strstr(earlier.message, clause.message))
        hbip_fail(note, HBIP_OK, "%s%s%s", earlier.message, *earlier.message ? "; " : "",
                  clause.message);
}
