#ifndef HBIP_VOLUME_H
#define HBIP_VOLUME_H

#include "hbip/image.h"
#include "shape.h"

/* One channel at one time point, borrowed. Values that are not finite are missing. */
typedef struct {
    const float *values;
    hbip_shape shape;
} hbip_volume;

static inline hbip_shape hbip_volume_shape(const hbip_geometry *geometry)
{
    return (hbip_shape){{geometry->depth, geometry->height, geometry->width}};
}

/* An image that accompanies the input may hold one channel or time point for all. */
static inline hbip_volume hbip_volume_of(const hbip_image *image, size_t frame, size_t channel)
{
    const hbip_geometry *g = &image->geometry;
    return (hbip_volume){hbip_image_volume(image, frame % g->frames, channel % g->channels),
                         hbip_volume_shape(g)};
}

/* Of the values that are present. */
typedef struct {
    size_t count;
    double mean, deviation;
} hbip_summary;

hbip_summary hbip_summarise(hbip_volume volume);

#endif
