/* libtiff handles that never print. */
#ifndef HBIP_HANDLE_H
#define HBIP_HANDLE_H

#include <stdbool.h>
#include <tiffio.h>

typedef struct {
    char last_error[200];
    bool lost_description; /* libtiff only warns, but the axes went with it. */
} hbip_tiff_log;

/* NULL on failure. `log` must outlive the handle. TIFFCleanup leaves the descriptor open. */
TIFF *hbip_tiff_handle(int descriptor, const char *mode, hbip_tiff_log *log);

/* A file in memory that cannot outgrow its capacity. */
typedef struct {
    char *bytes;
    size_t capacity, size, position;
} hbip_memory_file;

/* As above. `file` must outlive the handle too. */
TIFF *hbip_tiff_memory_handle(hbip_memory_file *file, const char *mode, hbip_tiff_log *log);

#endif
