/* Where voxels fall across the detector of a fan or cone beam. */
#ifndef HBIP_FOOTPRINT_H
#define HBIP_FOOTPRINT_H

#include "projector.h"

/* The taps of a row, unless it is magnified about twofold or more. */
enum { HBIP_USUAL_TAPS = 3 };

/* Of one row of a plane in one view. Voxel x covers the `taps` detectors from first[x] on, and
   gives shares[k * pitch + x] to the k-th. Detectors are counted from the start of a margin. */
typedef struct {
    size_t taps, pitch;
    int *first;
    real *magnification, *shares;
} hbip_footprints;

/* The most taps that any voxel needs, which is the margin on either side of the detector. */
size_t hbip_footprint_margin(const hbip_scan *scan, hbip_shape grid);

typedef struct {
    double cosine, sine;
} hbip_direction;

/* The shares of a voxel add up to its magnification, or to the square of it. */
void hbip_footprints_find(const hbip_scan *scan, hbip_shape grid, hbip_direction view, size_t y,
                          size_t margin, bool squared, hbip_footprints *footprints);

#endif
