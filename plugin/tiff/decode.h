/* The pixels of one plane. */
#ifndef HBIP_DECODE_H
#define HBIP_DECODE_H

#include "chunk_cache.h"
#include "file.h"
#include "hbip/tiff.h"

/* Where a plane's pixels are stored. */
typedef struct {
    hbip_page page;
    uint16_t sample;
    size_t shift; /* Pages to skip, where they follow `page`'s pixels with no directories. */
    float offset; /* Added to every value. */
} hbip_plane_source;

/* Refuses pixels that cannot be decoded, or cannot be in a file of this size. */
hbip_status hbip_check_decodable(hbip_tiff_file *file, const hbip_page *page, hbip_error *error);

/* How many pages like this one fit between its first pixel and the end of the file. It is 1 for a
   page that is compressed or tiled, which nothing can follow without a directory. */
size_t hbip_contiguous_pages(hbip_tiff_file *file, const hbip_page *page);

/* Fills the rows and columns of `box`, which lie within the page. */
hbip_status hbip_decode_rectangle(hbip_tiff_file *file, const hbip_plane_source *source,
                                  const hbip_box *box, hbip_chunk_cache *cache, float *pixels,
                                  hbip_error *error);

#endif
