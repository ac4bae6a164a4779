/* An output under construction, which takes its name only when it is whole. */
#ifndef HBIP_OUTPUT_H
#define HBIP_OUTPUT_H

#include "hbip/status.h"

#include <stdbool.h>
#include <stddef.h>

/* Fills an empty, seekable file that is open to read and write. On failure it sets errno. */
typedef bool hbip_output_fill(int descriptor, const void *content);

/* Gives `path` what `fill` writes, with the guarantees of hbip_file_write. */
hbip_status hbip_output_write(const char *path, hbip_output_fill *fill, const void *content,
                              hbip_error *error);

/* write(), continued until it is done. On failure it sets errno. */
bool hbip_write_all(int descriptor, const void *bytes, size_t size);

#endif
