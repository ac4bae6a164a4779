#include "footprint.h"

size_t hbip_footprint_margin(const hbip_scan *scan, hbip_shape grid)
{
    const double nearness = hbip_grid_radius(grid) / scan->source_axis;
    const double widest = 1 / ((1 - nearness) * sqrt(1 - nearness * nearness));
    return (size_t)widest + HBIP_USUAL_TAPS;
}

/* A row of voxels as the source sees it, with x measured from the row's middle. */
typedef struct {
    real middle;
    real cosine, lateral; /* The offset from the central ray is lateral + x * cosine. */
    real slant, depth;    /* The distance along it is depth - x * slant, in source distances. */
    real across, along;   /* The source is this far across and along the row, in the same unit. */
    real inverse_source;
    real center; /* Counted from the start of the margin, as is `last`. */
    int last;
    real squared; /* 1 or 0. */
} row_pose;

/* Leaves each box's start, its width and its height in the first three
   shares. Doing both steps in one loop is slower: the processor cannot overlap so long a chain. */
HBIP_INLINE void cast_boxes(row_pose p, int count, hbip_footprints f)
{
    real *width = f.shares + f.pitch;
    real *height = width + f.pitch;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const real x = (real)i - p.middle;
        const real depth = p.depth - x * p.slant;
        const real step = hbip_most(p.across, fabsf(p.along - x * p.inverse_source));
        const real m = 1 / depth;
        f.magnification[i] = m;
        width[i] = m * m * step;
        height[i] = (depth + p.squared * (1 - depth)) / step;
        f.shares[i] = p.center + m * (p.lateral + x * p.cosine - m * step / 2);
    }
}

HBIP_INLINE real positive_part(real x)
{
    return (x + fabsf(x)) / 2;
}

HBIP_KERNEL static void share_boxes(row_pose p, int count, hbip_footprints f)
{
    cast_boxes(p, count, f);
    real *second = f.shares + f.pitch;
    real *third = second + f.pitch;
    for (size_t k = HBIP_USUAL_TAPS; k < f.taps; k++) {
        real *shares = f.shares + k * f.pitch;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const real end = f.shares[i] - (real)(int)f.shares[i] + second[i];
            shares[i] = third[i] * hbip_least(positive_part(end - (real)k), 1);
        }
    }
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const int first = (int)f.shares[i];
        const real width = second[i];
        const real height = third[i];
        const real end = f.shares[i] - (real)first + width;
        const real past_one = positive_part(end - 1);
        const real past_two = positive_part(end - 2);
        /* Boxes beyond the detector land in its margins. */
        const int inside = first > 0 ? first : 0;
        f.first[i] = inside < p.last ? inside : p.last;
        f.shares[i] = height * (width - past_one);
        second[i] = height * (past_one - past_two);
        third[i] = height * (past_two - positive_part(end - 3));
    }
}

static size_t taps_of(row_pose p)
{
    const real nearest = p.depth - fabsf(p.middle * p.slant);
    const real longest_step = hbip_most(p.across, fabsf(p.along) + p.middle * p.inverse_source);
    return hbip_larger((size_t)(longest_step / (nearest * nearest)) + 2, HBIP_USUAL_TAPS);
}

void hbip_footprints_find(const hbip_scan *scan, hbip_shape grid, hbip_direction view, size_t y,
                          size_t margin, bool squared, hbip_footprints *footprints)
{
    const double up = (double)(grid.y - 1) / 2 - (double)y;
    const double inverse = 1 / scan->source_axis;
    const row_pose pose = {.middle = (real)(grid.x - 1) / 2,
                           .cosine = (real)view.cosine,
                           .lateral = (real)(up * view.sine),
                           .slant = (real)(view.sine * inverse),
                           .depth = (real)(1 + up * view.cosine * inverse),
                           .across = (real)fabs(view.cosine + up * inverse),
                           .along = (real)view.sine,
                           .inverse_source = (real)inverse,
                           .center = (real)(scan->center + 0.5 + (double)margin),
                           .last = (int)(scan->detectors + margin),
                           .squared = squared ? 1 : 0};
    footprints->taps = hbip_smaller(taps_of(pose), margin);
    share_boxes(pose, (int)grid.x, *footprints);
}
