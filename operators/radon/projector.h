/* What the operator and the direct inverse ask of a beam's geometry.

   Every beam is distance-driven: a voxel casts a box as wide as the step to its neighbour across
   the rays, and a detector pixel takes the part that it overlaps. The boxes of a line of voxels
   tile the detector, so a uniform object leaves no ripple at any angle. */
#ifndef HBIP_PROJECTOR_H
#define HBIP_PROJECTOR_H

#include "radon.h"

/* One trip from a volume to its rays and back, or either half of it. */
typedef struct {
    const real *volume;   /* The rays are its projection, */
    const real *given;    /* or else these. */
    hbip_rewrite rewrite; /* Optional. */
    real *kept;           /* The rays are stored here, */
    real *result;         /* or else projected back to here. */
    hbip_output_mode mode;
    /* With `given`: weigh voxels by the square of their magnification, and by nothing else. */
    bool feldkamp;
} hbip_trip;

typedef struct hbip_projector hbip_projector;
struct hbip_projector {
    /* Returns the total of the rewrite's returns. */
    double (*run)(hbip_projector *self, const hbip_trip *trip);
    void (*destroy)(hbip_projector *self);
};

/* Fails with the reason if the scan cannot be of this grid. */
hbip_status hbip_scan_check(const hbip_scan *scan, hbip_shape grid, hbip_error *error);

/* Each takes a checked scan, and returns NULL if memory runs out. */
hbip_projector *hbip_projector_create(const hbip_scan *scan, hbip_shape grid);
hbip_projector *hbip_parallel_beam_create(const hbip_scan *scan, hbip_shape grid);
hbip_projector *hbip_divergent_beam_create(const hbip_scan *scan, hbip_shape grid);

/* From the axis to the corners of a plane. */
static inline double hbip_grid_radius(hbip_shape grid)
{
    return hypot((double)grid.x, (double)grid.y) / 2;
}

/* A ray's length relative to that of the central ray. */
HBIP_INLINE real hbip_obliquity(const hbip_scan *scan, size_t row, int detector)
{
    const real inverse = scan->beam == HBIP_PARALLEL_BEAM ? 0 : (real)(1 / scan->source_axis);
    const real up = scan->beam == HBIP_CONE_BEAM ? (real)((double)row - scan->center_row) : 0;
    const real across = (real)detector - (real)scan->center;
    return hbip_sqrt(1 + (up * up + across * across) * inverse * inverse);
}

/* Unlike fminf and fmaxf, these vectorise. */
HBIP_INLINE real hbip_least(real a, real b)
{
    return a < b ? a : b;
}

HBIP_INLINE real hbip_most(real a, real b)
{
    return a > b ? a : b;
}

/* A voxel is the object's mean over a box, and its shadow is a box again: two blurs that measured
   rays do not have. This symmetric filter takes back part of them, along a line of rays. */
void hbip_sharpen(size_t count, real *rays);

/* Does to the rays of one detector row all that lies between projecting them and projecting them
   back. `first` is the index of the first in the data. Returns the rewrite's sum. */
double hbip_trip_turn(const hbip_trip *trip, size_t first, size_t count, real *rays);

#endif
