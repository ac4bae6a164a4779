/* Moves one row of every plane to a view of a fan or cone beam, and back, given its footprints.
   Both are held with z varying fastest, because a column of voxels shares one footprint, and so
   moves as a vector. Every call adds to its target. */
#ifndef HBIP_SHADOW_H
#define HBIP_SHADOW_H

#include "footprint.h"

/* Values that may be read before and after a column or a view. */
enum { HBIP_SLACK = 32 };

void hbip_fan_project(const hbip_footprints *f, hbip_shape grid, const real *columns, real *view);
void hbip_fan_collect(const hbip_footprints *f, hbip_shape grid, const real *view, real *columns);

/* A single plane has no columns to move. So a voxel's taps form the vector, and go to one of
   several bins of its first detector, where they need not wait for the voxel before. */
enum { HBIP_BIN_VALUES = 16 }; /* For each detector. */
void hbip_fan_project_to_bins(const hbip_footprints *f, size_t count, const real *voxels,
                              real *bins);
/* Leaves the bins zero. */
void hbip_fan_empty_bins(size_t detectors, real *bins, real *view);

/* Columns are followed by HBIP_SLACK values, which are zero to project and are spoilt by
   collecting. `shadow` is scratch for one value a row, with slack, and zeros before it. */
void hbip_cone_project(const hbip_footprints *f, const hbip_scan *scan, hbip_shape grid,
                       const real *columns, real *shadow, real *view);
void hbip_cone_collect(const hbip_footprints *f, const hbip_scan *scan, hbip_shape grid,
                       const real *view, real *shadow, real *columns);

#endif
