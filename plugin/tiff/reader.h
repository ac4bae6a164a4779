/* An image on disk, read a plane at a time. */
#ifndef HBIP_READER_H
#define HBIP_READER_H

#include "folder.h"

typedef struct {
    hbip_folder folder;
    hbip_layout layout;  /* The geometry and the note are for callers to read. */
    hbip_tiff_file file; /* The one that was used last. */
} hbip_reader;

/* Reads all but the pixels. The reader must not move. Close it after a
   failure too. Messages start with the path of the file at fault. */
hbip_status hbip_reader_open(hbip_reader *reader, const char *path, hbip_error *error);

/* Planes are counted in the order of hbip_image, and can be read in any order. */
hbip_status hbip_reader_plane(hbip_reader *reader, size_t index, float *pixels, hbip_error *error);

void hbip_reader_close(hbip_reader *reader);

#endif
