/* Moving boxes between sources, sinks and images in memory. */
#ifndef HBIP_BOXES_H
#define HBIP_BOXES_H

#include "hbip/tiles.h"
#include "shape.h"

static inline hbip_box hbip_box_at(size_t frame, size_t channel, hbip_shape corner, hbip_shape size)
{
    return (hbip_box){frame, channel, corner.z, corner.y, corner.x, size.z, size.y, size.x};
}

/* The geometry of `channels` such boxes, with the voxels and the optics of `whole`. */
hbip_geometry hbip_box_geometry(const hbip_geometry *whole, hbip_box box, size_t channels);

/* Creates `image`. On failure too, release it. */
hbip_status hbip_read_whole(const hbip_source *source, hbip_image *image, hbip_error *error);
hbip_status hbip_write_whole(const hbip_image *image, const hbip_sink *sink, hbip_error *error);

#endif
