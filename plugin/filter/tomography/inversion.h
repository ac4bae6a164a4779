/* One solve: from line integrals to attenuation on a grid. */
#ifndef HBIP_INVERSION_H
#define HBIP_INVERSION_H

#include "ray_noise.h"
#include "settings.h"
#include "solver.h"

/* All that is decided once for a scan. It applies unchanged to a slab or to the next time point. */
typedef struct {
    hbip_scan scan;
    size_t width; /* Of the grid. */
    hbip_ray_noise noise;
    double typical; /* The typical line integral; above 0. */
    bool any_sign, steered;
    bool evened; /* The rough solves of steering also fit an offset for each detector pixel. */
    hbip_prior_settings prior;
} hbip_scan_plan;

/* Fills in what is auto in the plan's prior. `z_aspect` is 0 if unknown. */
void hbip_choose_scan_prior(hbip_scan_plan *plan, double z_aspect);

/* The width of grid that holds an object `overhang` times as wide as the detector's field. */
size_t hbip_grid_width(const hbip_scan *scan, double overhang);

/* The bytes that hbip_invert needs for each voxel and each ray, its arguments included. */
enum { HBIP_BYTES_PER_VOXEL = 40, HBIP_BYTES_PER_RAY = 20 };
/* And for each voxel, for each level of the frame after the first. */
enum { HBIP_BYTES_PER_LEVEL = 8 };

/* Writes attenuation per voxel to `u`, which has `planes` planes of the plan's width. With a NULL
   `control` that is the filtered back projection. Otherwise its monitor must report. The rays are
   overwritten. */
hbip_status hbip_invert(const hbip_scan_plan *plan, hbip_sinogram rays, size_t planes,
                        const hbip_control *control, float *u, hbip_outcome *outcome,
                        hbip_error *error);

#endif
