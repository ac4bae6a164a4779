/* An output under construction, which takes its name only when it is whole. */
#ifndef HBIP_OUTPUT_H
#define HBIP_OUTPUT_H

#include "hbip/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct hbip_output hbip_output;

/* Starts an empty draft for `path`. On failure `*output` is NULL. */
hbip_status hbip_output_open(const char *path, hbip_output **output, hbip_error *error);

/* Sets the draft's size, and claims its room on disk where the file system can. */
hbip_status hbip_output_reserve(hbip_output *output, uint64_t size, hbip_error *error);

hbip_status hbip_output_put(hbip_output *output, uint64_t offset, const void *bytes, size_t size,
                            hbip_error *error);

/* "" while it has no name. */
const char *hbip_output_draft(const hbip_output *output);

/* Gives the path the draft, with the guarantees of hbip_file_write. */
hbip_status hbip_output_commit(hbip_output *output, hbip_error *error);

/* Drops the draft if it was not committed. Harmless on NULL. */
void hbip_output_close(hbip_output *output);

#endif
