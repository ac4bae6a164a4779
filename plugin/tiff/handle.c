#include "handle.h"

#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static int
keep_error(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    hbip_tiff_log *log = context;
    (void)vsnprintf(log->last_error, sizeof log->last_error, format, arguments);
    return 1;
}

__attribute__((format(printf, 4, 0))) static int
sift_warning(TIFF *tiff, void *context, const char *module, const char *format, va_list arguments)
{
    hbip_tiff_log *log = context, warning;
    keep_error(tiff, &warning, module, format, arguments);
    if (strstr(warning.last_error, "ImageDescription") && strstr(warning.last_error, "tag ignored"))
        log->lost_description = true;
    return 1;
}

TIFF *hbip_tiff_handle(int descriptor, const char *mode, hbip_tiff_log *log)
{
    *log = (hbip_tiff_log){0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, log);
    TIFFOpenOptionsSetWarningHandlerExtR(options, sift_warning, log);
    TIFF *tiff = TIFFFdOpenExt(descriptor, "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}
