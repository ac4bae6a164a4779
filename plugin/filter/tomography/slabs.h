/* Reconstructing a scan in overlapping slabs that fit the memory. */
#ifndef HBIP_SLABS_H
#define HBIP_SLABS_H

#include "survey.h"
#include "tiles/budget.h"

/* Slices are counted as in the output here. */

/* The peak memory of all the slices as one slab. */
double hbip_one_slab_bytes(const hbip_scan_job *job);

/* The slices in each of the fewest equal slabs that fit. The last may have fewer. */
hbip_status hbip_choose_thickness(const hbip_scan_job *job, hbip_budget budget, size_t *thickness);

/* Fills in what a tile reads for the slices that it writes. */
void hbip_locate_slab(const hbip_scan_job *job, hbip_tile *tile);

/* Writes `box`, which is whole slices of one time point, and adds to the count of dead rays. */
hbip_status hbip_reconstruct_slab(hbip_scan_job *job, hbip_box box, const hbip_sink *sink,
                                  size_t *dead);

#endif
