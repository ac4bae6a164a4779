/* What reading and writing both ask of a geometry. */
#ifndef HBIP_TIFF_GEOMETRY_H
#define HBIP_TIFF_GEOMETRY_H

#include "hbip/tiff.h"

#include <stdbool.h>

static inline bool hbip_channel_has_optics(const hbip_channel_info *info)
{
    return info->emission > 0 || info->excitation > 0 || info->pinhole > 0 ||
           info->modality != HBIP_MICROSCOPE_UNKNOWN;
}

static inline size_t hbip_plane_count(const hbip_geometry *g)
{
    return g->depth * g->channels * g->frames;
}

/* The whole of a volume, counted in the order of hbip_image. */
static inline hbip_box hbip_volume_box(const hbip_geometry *g, size_t index)
{
    return (hbip_box){
        index / g->channels, index % g->channels, 0, 0, 0, g->depth, g->height, g->width};
}

/* Refuses a box that leaves the image. */
hbip_status hbip_box_check(const hbip_box *box, const hbip_geometry *g, hbip_error *error);

/* Refuses more than HBIP_MAX_PLANES. */
hbip_status hbip_check_plane_count(double planes, hbip_error *error);

#endif
