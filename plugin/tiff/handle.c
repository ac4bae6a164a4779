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

static TIFFOpenOptions *logging_options(hbip_tiff_log *log)
{
    *log = (hbip_tiff_log){0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (options) {
        TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, log);
        TIFFOpenOptionsSetWarningHandlerExtR(options, sift_warning, log);
    }
    return options;
}

TIFF *hbip_tiff_handle(int descriptor, const char *mode, hbip_tiff_log *log)
{
    TIFFOpenOptions *options = logging_options(log);
    TIFF *tiff = options ? TIFFFdOpenExt(descriptor, "TIFF", mode, options) : NULL;
    TIFFOpenOptionsFree(options);
    return tiff;
}

static tmsize_t read_memory(thandle_t handle, void *bytes, tmsize_t size)
{
    hbip_memory_file *file = handle;
    if (file->position + (size_t)size > file->size)
        return 0;
    memcpy(bytes, file->bytes + file->position, (size_t)size);
    file->position += (size_t)size;
    return size;
}

static tmsize_t write_memory(thandle_t handle, void *bytes, tmsize_t size)
{
    hbip_memory_file *file = handle;
    if (file->position + (size_t)size > file->capacity)
        return 0;
    memcpy(file->bytes + file->position, bytes, (size_t)size);
    file->position += (size_t)size;
    file->size = file->position > file->size ? file->position : file->size;
    return size;
}

static toff_t seek_memory(thandle_t handle, toff_t offset, int whence)
{
    hbip_memory_file *file = handle;
    const size_t origin = whence == SEEK_END ? file->size : whence == SEEK_CUR ? file->position : 0;
    return file->position = origin + offset;
}

static toff_t size_of_memory(thandle_t handle)
{
    return ((const hbip_memory_file *)handle)->size;
}

static int close_memory(thandle_t handle)
{
    (void)handle;
    return 0;
}

TIFF *hbip_tiff_memory_handle(hbip_memory_file *file, const char *mode, hbip_tiff_log *log)
{
    TIFFOpenOptions *options = logging_options(log);
    TIFF *tiff = options
                     ? TIFFClientOpenExt("TIFF", mode, file, read_memory, write_memory, seek_memory,
                                         close_memory, size_of_memory, NULL, NULL, options)
                     : NULL;
    TIFFOpenOptionsFree(options);
    return tiff;
}
