/* Statistics of measured rays that need no geometry. */
#ifndef HBIP_SINOGRAM_H
#define HBIP_SINOGRAM_H

#include "hbip/status.h"

#include <stdbool.h>
#include <stddef.h>

/* Line integrals by view, row and detector, with the views in order of angle. NaN is a dead ray. */
typedef struct {
    float *values;
    size_t views, rows, detectors;
} hbip_sinogram;

static inline size_t hbip_ray_count(hbip_sinogram rays)
{
    return rays.views * rays.rows * rays.detectors;
}

static inline float *hbip_ray_line(hbip_sinogram rays, size_t view, size_t row)
{
    return rays.values + (view * rays.rows + row) * rays.detectors;
}

/* The size of a typical line integral through the object, however much air surrounds it. */
double hbip_typical_ray(hbip_sinogram rays);

enum { HBIP_MOST_OVERHANG = 2 };

/* The width of the object over that of the detector, if it were a cylinder; 1 if it fits. */
double hbip_overhang(hbip_sinogram rays, double noise);

/* Whether some region is further below zero than noise or a drifting beam would explain. */
bool hbip_has_negative_region(hbip_sinogram rays, double noise);

/* Averages `views` lines of one row, from `first_view` on, over each `bin` detectors. Detectors
   that fill no bin are left out, and a bin with a dead ray is dead. */
void hbip_bin_rays(hbip_sinogram rays, size_t first_view, size_t views, size_t row, size_t bin,
                   float *binned);

/* Subtracts one value for each detector from all views of a row. */
void hbip_subtract_offsets(hbip_sinogram rays, size_t row, const double *offsets);

/* Interpolates dead rays along the detector. A dead line repeats the view before it. */
void hbip_fill_dead_rays(hbip_sinogram rays);

#endif
