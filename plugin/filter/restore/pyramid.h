/* Moving volumes between a grid and one with half as many rows and columns.
   `slices` of the finer grid, 1 or 2, make one of the coarser. */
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

static inline hbip_shape hbip_halved_shape(hbip_shape fine, size_t slices)
{
    return (hbip_shape){{(fine.z + slices - 1) / slices, (fine.y + 1) / 2, (fine.x + 1) / 2}};
}

/* Odd again, with half the reach, rounded up. */
static inline hbip_shape hbip_halved_psf_shape(hbip_shape fine, size_t slices)
{
    const hbip_shape half = hbip_halved_shape(fine, slices);
    return (hbip_shape){{half.z | 1, half.y | 1, half.x | 1}};
}

/* The mean of what is present in each box; NaN where nothing is. */
hbip_coarse_volume hbip_halve(hbip_volume fine, size_t slices);

/* The blur between a halved specimen and its halved image. Empty after a failed allocation. */
hbip_psf hbip_halve_psf(const hbip_psf *fine, size_t slices);

/* Replaces NaN by the mean of ever wider surroundings. False when out of memory. */
bool hbip_fill_holes(hbip_coarse_volume volume);

/* Interpolates `coarse` into `fine`. Each is on the outer grid of its window, and
   the two inner boxes cover the same field. Beyond its grid, `coarse` continues its faces. */
void hbip_double(const float *coarse, const hbip_window *coarse_window, size_t slices,
                 const hbip_window *fine_window, float *fine);

#endif
