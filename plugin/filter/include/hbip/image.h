/* Images in memory, as filters take and give them. */
#ifndef HBIP_IMAGE_H
#define HBIP_IMAGE_H

#include "hbip/status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Everything about an image but its pixels. A length or a time of 0 is unknown. */
typedef struct {
    size_t width, height, depth, channels, frames; /* Each at least 1. */
    double pixel_width, pixel_height, z_step;      /* Micrometres. */
    double frame_interval;                         /* Seconds. */
} hbip_geometry;

/* Pixels are ordered by frame, channel, z, y and x, with x fastest, so that each channel of each
   time point is one contiguous volume. NaN and infinities are missing data. */
typedef struct {
    hbip_geometry geometry;
    float *pixels;
} hbip_image;

/* The most pixels that an image may have, over all its axes. */
#define HBIP_MAX_PIXELS ((size_t)1 << 36)

/* Allocates uninitialised pixels. Refuses an empty geometry, and one past HBIP_MAX_PIXELS. */
HBIP_API hbip_status hbip_image_create(hbip_image *image, const hbip_geometry *geometry,
                                       hbip_error *error);

/* Frees the pixels of hbip_image_create. Harmless on a zeroed or released image. */
HBIP_API void hbip_image_release(hbip_image *image);

HBIP_API size_t hbip_pixel_count(const hbip_geometry *geometry);

/* The first pixel of one channel at one time point. */
HBIP_API float *hbip_image_volume(const hbip_image *image, size_t frame, size_t channel);

#ifdef __cplusplus
}
#endif

#endif
