/* Images in TIFF files, and outputs that appear whole or not at all. See docs/files.md. */
#ifndef HBIP_TIFF_H
#define HBIP_TIFF_H

#include "hbip/image.h"
#include "hbip/status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a TIFF file, or a folder of numbered ones, into a new image that the caller releases.
   `note`, which may be NULL, gets "" or one line on what was left out or assumed. On failure
   `image` holds no pixels, and the message starts with the path. */
HBIP_API hbip_status hbip_tiff_read(const char *path, hbip_image *image, hbip_error *note,
                                    hbip_error *error);

/* Writes a float32 ImageJ hyperstack, with the guarantees of hbip_file_write. */
HBIP_API hbip_status hbip_tiff_write(const char *path, const hbip_image *image, hbip_error *error);

/* Replaces `path` atomically: after a failure or a kill, any earlier file is whole. A symbolic link
   is followed. A device or a pipe, such as /dev/null, is written to and never replaced. */
HBIP_API hbip_status hbip_file_write(const char *path, const void *bytes, size_t size,
                                     hbip_error *error);

/* Says, before a long computation, whether `path` could be written. Creates nothing. */
HBIP_API hbip_status hbip_file_check_writable(const char *path, hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
