/* One parallel view of one slice, without gathers or scatters.

   The slice is read as lines that run across the rays: its rows or its columns. Each line falls on
   the detector as a shifted copy of the last, so lines are added as whole vectors. A shift is
   rounded to 1/HBIP_PHASES of a voxel, and each fraction has a sum of its own. These sums
   interleave into one finely sampled profile, which is resampled to the detector once for the whole
   view. */
#ifndef HBIP_SHEAR_H
#define HBIP_SHEAR_H

#include "projector.h"

enum { HBIP_PHASES = 8, HBIP_LINE_STEP = 16 };

/* Lines start on multiples of HBIP_LINE_STEP, with at least as many zeros before and after. */
typedef struct {
    size_t count, length, pitch;
} hbip_lines;

/* Positions are in samples of the profile. */
typedef struct {
    size_t view;
    size_t cells;          /* The length of each phase's sum, a multiple of HBIP_LINE_STEP. */
    double start, slope;   /* Line l starts at start + l * slope, rounded down. */
    double origin, stride; /* Detector j is centred on origin + j * stride. */
} hbip_shear;

static inline bool hbip_reads_columns(double angle)
{
    return fabs(sin(angle)) > fabs(cos(angle));
}

hbip_lines hbip_lines_of(hbip_shape grid, bool columns);
hbip_shear hbip_shear_of(const hbip_scan *scan, hbip_shape grid, size_t view);

/* `phases` and `profile` each hold HBIP_PHASES * cells values, and are aligned. */
void hbip_shear_project(const hbip_shear *shear, hbip_lines lines, const real *values, real *phases,
                        real *profile, size_t detectors, real *rays);

/* The adjoint comes in two steps: from one view's rays to its phases, */
void hbip_shear_spread(const hbip_shear *shear, size_t detectors, const real *rays, real *profile,
                       real *phases);

/* and from the phases of several views, `spacing` apart, onto a run of lines. */
void hbip_shear_collect(size_t views, const hbip_shear *shears, const real *phases, size_t spacing,
                        hbip_lines lines, size_t first, size_t count, real *values);

#endif
