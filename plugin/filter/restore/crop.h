/* The part of a volume that stands for all of it while lambda and eta are chosen. */
#ifndef HBIP_CROP_H
#define HBIP_CROP_H

#include "volume.h"
#include "window.h"

/* A box of bounded size with a typical share of the volume's contrast: half of all the variance
   lies in boxes that hold more. A small volume is its own crop. */
hbip_status hbip_crop_choose(hbip_volume volume, hbip_window *crop, hbip_error *error);

void hbip_crop_copy(hbip_volume volume, const hbip_window *crop, float *values);

/* The steps of the choice, for a volume that is not in memory
   ----------------------------------------------------------- */

/* Candidates tile the volume, with as much overlap as makes them fit. */
typedef struct {
    hbip_window crop;
    hbip_shape counts;
} hbip_crop_grid;

typedef struct {
    hbip_shape corner;
    double energy;
} hbip_crop_candidate;

hbip_crop_grid hbip_crop_grid_of(hbip_shape whole);
size_t hbip_crop_start(const hbip_crop_grid *grid, int axis, size_t place);
hbip_crop_candidate hbip_crop_rate(const hbip_crop_grid *grid, size_t index, hbip_summary summary);

/* The corner of the chosen one. It reorders them. */
hbip_shape hbip_crop_typical(hbip_crop_candidate *candidates, size_t count);

#endif
