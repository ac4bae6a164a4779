/* ImageJ's two private tags. One holds blocks, and the other their sizes. The first block is a
   magic number, and then the type and the count of each run of the others. */
#ifndef HBIP_IMAGEJ_BLOCKS_H
#define HBIP_IMAGEJ_BLOCKS_H

#include "layout.h"

enum { HBIP_IMAGEJ_SIZES_TAG = 50838, HBIP_IMAGEJ_BLOCKS_TAG = 50839 };
enum {
    HBIP_IMAGEJ_MAGIC = 0x494a494a,  /* IJIJ */
    HBIP_IMAGEJ_RANGES = 0x72616e67, /* rang: two doubles for each channel, in one block. */
    HBIP_IMAGEJ_LABELS = 0x6c61626c  /* labl: a block of UTF-16 for each plane. */
};

/* Names the channels by the labels, and notes what else there is. The planes of `layout` are still
   in the file's order. */
void hbip_read_imagej_blocks(const hbip_tiff_file *file, hbip_layout *layout);

#endif
