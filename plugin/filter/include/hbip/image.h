/* Images in memory, as filters take and give them. */
#ifndef HBIP_IMAGE_H
#define HBIP_IMAGE_H

#include "hbip/status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HBIP_MICROSCOPE_UNKNOWN,
    HBIP_MICROSCOPE_WIDEFIELD,
    HBIP_MICROSCOPE_CONFOCAL,
    HBIP_MICROSCOPE_SPINNING_DISK,
    HBIP_MICROSCOPE_TWO_PHOTON,
    HBIP_MICROSCOPE_LIGHT_SHEET,
    HBIP_MICROSCOPE_OTHER /* Stated, but none of these: bright field, STED or TIRF, say. */
} hbip_microscope;

enum { HBIP_MAX_DESCRIBED_CHANNELS = 64, HBIP_CHANNEL_NAME_SIZE = 128 };

/* How one channel was recorded. */
typedef struct {
    char name[HBIP_CHANNEL_NAME_SIZE]; /* UTF-8, ending with a zero. */
    double emission, excitation;       /* Wavelengths in nanometres. */
    double pinhole; /* Its physical diameter in micrometres, behind the magnification. */
    hbip_microscope modality;
} hbip_channel_info;

/* Everything about an image but its pixels, as a plain value. Past the sizes, 0 is unknown. */
typedef struct {
    size_t width, height, depth, channels, frames; /* Each at least 1. */
    double pixel_width, pixel_height, z_step;      /* Micrometres. */
    double frame_interval;                         /* Seconds. */
    double na, immersion_index, magnification;     /* Of the objective. */
    hbip_channel_info channel[HBIP_MAX_DESCRIBED_CHANNELS];
} hbip_geometry;

/* Pixels are ordered by frame, channel, z, y and x, with x fastest, so that each channel of each
   time point is one contiguous volume. NaN and infinities are missing data. */
typedef struct {
    hbip_geometry geometry;
    float *pixels;
} hbip_image;

/* Part of one channel at one time point. In memory its pixels are dense, with x fastest. */
typedef struct {
    size_t frame, channel;
    size_t z, y, x; /* Its first corner. */
    size_t depth, height, width;
} hbip_box;

/* The most pixels that an image may have, over all its axes. */
#define HBIP_MAX_PIXELS ((size_t)1 << 36)

/* Refuses an empty geometry, and one past HBIP_MAX_PIXELS. */
HBIP_API hbip_status hbip_geometry_check(const hbip_geometry *geometry, hbip_error *error);

/* Allocates uninitialised pixels, if hbip_geometry_check agrees. */
HBIP_API hbip_status hbip_image_create(hbip_image *image, const hbip_geometry *geometry,
                                       hbip_error *error);

/* Frees the pixels of hbip_image_create. Harmless on a zeroed or released image. */
HBIP_API void hbip_image_release(hbip_image *image);

HBIP_API size_t hbip_pixel_count(const hbip_geometry *geometry);

/* What is known of a channel, which is nothing from HBIP_MAX_DESCRIBED_CHANNELS on. Never NULL. */
HBIP_API const hbip_channel_info *hbip_geometry_channel(const hbip_geometry *geometry,
                                                        size_t channel);

/* The first pixel of one channel at one time point. */
HBIP_API float *hbip_image_volume(const hbip_image *image, size_t frame, size_t channel);

#ifdef __cplusplus
}
#endif

#endif
