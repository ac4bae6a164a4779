#include "hbip/status.h"

#include <stdarg.h>
#include <stdio.h>

hbip_status hbip_fail(hbip_error *error, hbip_status status, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}
