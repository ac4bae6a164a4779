/* The bounded parts of a large channel that its plan is made from. */
#ifndef HBIP_SAMPLE_H
#define HBIP_SAMPLE_H

#include "census.h"

enum {
    HBIP_NOISE_SAMPLE, /* Small blocks from all over, with missing pixels between them. */
    HBIP_BLUR_SAMPLE,  /* The surroundings of the crop. */
    HBIP_TUNING_SAMPLE /* The crop. */
};

hbip_shape hbip_sample_shape(hbip_shape field, int part);

/* Creates an image of one channel. On failure too, release it. */
hbip_status hbip_sample_read(const hbip_source *source, size_t channel, const hbip_census *census,
                             int part, hbip_image *image, hbip_error *error);

#endif
