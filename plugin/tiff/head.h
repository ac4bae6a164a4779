/* All of an output but its pixels. ImageJ finds the first plane and takes the others to follow it
   with no gap, whatever their directories say. So a file is a head that holds every directory, and
   then the planes back to back: channels fastest, then z, then time. */
#ifndef HBIP_HEAD_H
#define HBIP_HEAD_H

#include "hbip/tiff.h"
#include "output.h"

#include <stdbool.h>
#include <tiffio.h>

typedef struct {
    double low, high;
} hbip_display_range;

typedef struct {
    hbip_geometry geometry; /* Its names are valid UTF-8. */
    hbip_sample_type type;
    bool ome, big; /* OME-TIFF rather than ImageJ's, and BigTIFF rather than classic. */
    size_t directories;
    uint64_t size;              /* Bytes before the first plane. */
    hbip_display_range *ranges; /* One for each channel; needed only by hbip_head_write. */
} hbip_head;

/* Chooses the format by the name and the size, or refuses the geometry. */
hbip_status hbip_head_plan(hbip_head *head, const char *path, const hbip_geometry *geometry,
                           hbip_sample_type type, hbip_error *error);

size_t hbip_head_sample_bytes(const hbip_head *head);

/* Where a plane starts. That of the one past the last is the file's size. */
uint64_t hbip_head_plane_offset(const hbip_head *head, size_t plane);

hbip_status hbip_head_write(const hbip_head *head, hbip_output *output, hbip_error *error);

/* A format sets its tags on the first directory, and knows a bound on their size in bytes. */
bool hbip_set_imagej_tags(TIFF *tiff, const hbip_head *head);
bool hbip_set_ome_tags(TIFF *tiff, const hbip_head *head);
size_t hbip_imagej_tags_size(const hbip_geometry *g);
size_t hbip_ome_tags_size(const hbip_geometry *g);

#endif
