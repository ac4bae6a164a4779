/* One pass over a channel that is too large to hold, to find the places that stand for it. */
#ifndef HBIP_CENSUS_H
#define HBIP_CENSUS_H

#include "kind.h"
#include "tiles/boxes.h"
#include "volume.h"
#include "window.h"

typedef struct {
    size_t frame;
    hbip_shape at;
} hbip_place;

typedef struct {
    size_t frame;         /* The time point with the most contrast. */
    hbip_summary summary; /* Of that one. */
    hbip_window crop;     /* What hbip_crop_choose would take from it. */
    hbip_place darkest, brightest;
    size_t missing;
} hbip_census;

hbip_status hbip_census_take(const hbip_source *source, size_t channel, hbip_census *census,
                             hbip_context *context, hbip_error *error);

#endif
