/* Images in TIFF files, and outputs that appear whole or not at all. See docs/files.md. */
#ifndef HBIP_TIFF_H
#define HBIP_TIFF_H

#include "hbip/image.h"
#include "hbip/status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most planes that an image on disk may have, over depth, channels and time. */
#define HBIP_MAX_PLANES ((size_t)1 << 22)

/* How pixels are stored. For uint16 they are rounded; what lies outside 0 to 65535 is clipped, NaN
   becomes 0, and the note says so. */
typedef enum { HBIP_FLOAT32, HBIP_UINT16 } hbip_sample_type;

/* Every `note` below may be NULL. It gets "", or one line on what was left out or assumed. */

/* Whole images */

/* Reads a TIFF file, or a folder of numbered ones, into a new image that the caller releases.
   On failure `image` holds no pixels, and the message starts with the path. */
HBIP_API hbip_status hbip_tiff_read(const char *path, hbip_image *image, hbip_error *note,
                                    hbip_error *error);

/* Writes OME-TIFF if `path` ends in .ome.tif or .ome.tiff, and else an ImageJ hyperstack, with the
   guarantees of hbip_file_write. */
HBIP_API hbip_status hbip_tiff_write_as(const char *path, const hbip_image *image,
                                        hbip_sample_type type, hbip_error *note, hbip_error *error);

/* The same in float32, with no note. */
HBIP_API hbip_status hbip_tiff_write(const char *path, const hbip_image *image, hbip_error *error);

/* Images of any size, a box at a time. A reader or a writer serves one thread at a time. */

typedef struct hbip_tiff_reader hbip_tiff_reader;

/* Reads all that hbip_tiff_read does but the pixels. On failure `*reader` is NULL. */
HBIP_API hbip_status hbip_tiff_reader_open(const char *path, hbip_tiff_reader **reader,
                                           hbip_error *note, hbip_error *error);

/* Valid until the reader is closed. */
HBIP_API const hbip_geometry *hbip_tiff_reader_geometry(const hbip_tiff_reader *reader);

/* Boxes may come in any order. Besides `pixels`, a reader holds one compressed strip of the file,
   or up to 16 MB of one row of its tiles, so that boxes of a few rows decode nothing twice. */
HBIP_API hbip_status hbip_tiff_reader_read(hbip_tiff_reader *reader, hbip_box box, float *pixels,
                                           hbip_error *error);

/* Harmless on NULL. */
HBIP_API void hbip_tiff_reader_close(hbip_tiff_reader *reader);

typedef struct hbip_tiff_writer hbip_tiff_writer;

/* Starts what hbip_tiff_write_as would write, in a temporary file. Its room on disk is claimed now,
   where the file system allows. On failure `*writer` is NULL. */
HBIP_API hbip_status hbip_tiff_writer_create(const char *path, const hbip_geometry *geometry,
                                             hbip_sample_type type, hbip_tiff_writer **writer,
                                             hbip_error *error);

/* Goes straight to the temporary file. Boxes may come in any order, and must not overlap. */
HBIP_API hbip_status hbip_tiff_writer_write(hbip_tiff_writer *writer, hbip_box box,
                                            const float *pixels, hbip_error *error);

/* The path of the temporary file, for a signal handler to remove. It is "" on most local file
   systems, where the file has no name and vanishes with the process. */
HBIP_API const char *hbip_tiff_writer_draft(const hbip_tiff_writer *writer);

/* Gives the file its name atomically, unless pixels are still missing. Call it at most once. */
HBIP_API hbip_status hbip_tiff_writer_commit(hbip_tiff_writer *writer, hbip_error *note,
                                             hbip_error *error);

/* Frees the writer. Without a commit, this abandons the file and leaves the path as it was.
   Harmless on NULL. */
HBIP_API void hbip_tiff_writer_close(hbip_tiff_writer *writer);

/* Other outputs */

/* Replaces `path` atomically: after a failure or a kill, any earlier file is whole. A symbolic link
   is followed. A device, a pipe or an open descriptor, such as /dev/stdout, is written to and never
   replaced. */
HBIP_API hbip_status hbip_file_write(const char *path, const void *bytes, size_t size,
                                     hbip_error *error);

/* Says, before a long computation, whether `path` could be written. Creates nothing. */
HBIP_API hbip_status hbip_file_check_writable(const char *path, hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
