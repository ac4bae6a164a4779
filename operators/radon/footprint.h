/* Where voxels fall on the detector of a fan or cone beam. */
#ifndef HBIP_FOOTPRINT_H
#define HBIP_FOOTPRINT_H

#include "projector.h"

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

/* Values that hbip_stretch may read on either side of its source, and write past its target. */
enum { HBIP_STRETCH_MARGIN = 32 };

/* to[i] += gain * the integral of `from` between origin + i * scale and the next such point, where
   from[k] holds between k and k + 1. The margins of `from` must be zero. */
void hbip_stretch(size_t from_count, const real *from, real origin, real scale, real gain,
                  size_t to_count, real *to);

#endif
