/* Moving volumes between a grid and one with half as many voxels along each axis. */
#ifndef HBIP_PYRAMID_H
#define HBIP_PYRAMID_H

#include "psf.h"
#include "volume.h"
#include "window.h"

#include <stdbool.h>

/* Owns its values, which are NULL after a failed allocation. */
typedef struct {
    float *values;
    hbip_shape shape;
} hbip_coarse_volume;

static inline hbip_volume hbip_view(hbip_coarse_volume volume)
{
    return (hbip_volume){volume.values, volume.shape};
}

static inline hbip_shape hbip_halved_shape(hbip_shape fine)
{
    return (hbip_shape){{(fine.z + 1) / 2, (fine.y + 1) / 2, (fine.x + 1) / 2}};
}

/* Odd again, with half the reach, rounded up. */
static inline hbip_shape hbip_halved_psf_shape(hbip_shape fine)
{
    return (hbip_shape){{(fine.z + 1) / 2 | 1, (fine.y + 1) / 2 | 1, (fine.x + 1) / 2 | 1}};
}

/* The mean of what is present in each 2 x 2 x 2 box; NaN where nothing is. */
hbip_coarse_volume hbip_halve(hbip_volume fine);

/* The blur between a halved specimen and its halved image. Empty after a failed allocation. */
hbip_psf hbip_halve_psf(const hbip_psf *fine);

/* Replaces NaN by the mean of ever wider surroundings. False when out of memory. */
bool hbip_fill_holes(hbip_coarse_volume volume);

/* Interpolates `coarse` into `fine`. Each is on the outer grid of its window, and
   the two inner boxes cover the same field. Beyond its grid, `coarse` continues its faces. */
void hbip_double(const float *coarse, const hbip_window *coarse_window,
                 const hbip_window *fine_window, float *fine);

#endif
