#include "footprint.h"

size_t hbip_footprint_margin(const hbip_scan *scan, hbip_shape grid)
{
    const double nearness = hbip_grid_radius(grid) / scan->source_axis;
    const double widest = 1 / ((1 - nearness) * sqrt(1 - nearness * nearness));
    return (size_t)widest + 3;
}

/* A row of voxels as the source sees it. Lengths are from the axis, at the row's middle. */
typedef struct {
    real cosine, sine;
    real lateral, depth;
    real inverse_source, middle;
    real center, last; /* Counted from the start of the margin. */
} row_pose;

/* Leaves each box's start within its first detector, and its width, in the first two shares.
   Returns the furthest that any box reaches. */
HBIP_KERNEL static real cast_boxes(row_pose p, int count, int *restrict first,
                                   real *restrict magnification, real *restrict start,
                                   real *restrict width)
{
    real furthest = 0;
#pragma omp simd reduction(max : furthest)
    for (int i = 0; i < count; i++) {
        const real x = (real)i - p.middle;
        const real m = 1 / (1 + (p.depth - x * p.sine) * p.inverse_source);
        const real position = m * (p.lateral + x * p.cosine);
        const real tangent = position * p.inverse_source;
        const real w =
            m * hbip_most(fabsf(p.cosine + tangent * p.sine), fabsf(p.sine - tangent * p.cosine));
        const real left = hbip_least(hbip_most(p.center + position + (1 - w) / 2, 0), p.last);
        first[i] = (int)left;
        start[i] = left - (real)(int)left;
        width[i] = w;
        magnification[i] = m;
        furthest = furthest > start[i] + w ? furthest : start[i] + w;
    }
    return furthest;
}

HBIP_KERNEL static void share_boxes(hbip_footprints f, size_t count, bool squared)
{
    real *restrict start = f.shares;
    real *restrict width = f.shares + f.pitch;
    for (size_t k = 2; k < f.taps; k++) {
        real *restrict shares = f.shares + k * f.pitch;
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            const real m = f.magnification[i];
            const real covered = hbip_least(hbip_most(start[i] + width[i] - (real)k, 0), 1);
            shares[i] = covered * (squared ? m * m : m) / width[i];
        }
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const real m = f.magnification[i];
        const real height = (squared ? m * m : m) / width[i];
        const real second = hbip_least(hbip_most(start[i] + width[i] - 1, 0), 1);
        start[i] = height * hbip_least(1 - start[i], width[i]);
        width[i] = height * second;
    }
}

void hbip_footprints_find(const hbip_scan *scan, hbip_shape grid, hbip_direction view, size_t y,
                          size_t margin, bool squared, hbip_footprints *footprints)
{
    const double up = (double)(grid.y - 1) / 2 - (double)y;
    const row_pose pose = {.cosine = (real)view.cosine,
                           .sine = (real)view.sine,
                           .lateral = (real)(up * view.sine),
                           .depth = (real)(up * view.cosine),
                           .inverse_source = (real)(1 / scan->source_axis),
                           .middle = (real)(grid.x - 1) / 2,
                           .center = (real)(scan->center + (double)margin),
                           .last = (real)(scan->detectors + margin)};
    hbip_footprints *f = footprints;
    const real furthest =
        cast_boxes(pose, (int)grid.x, f->first, f->magnification, f->shares, f->shares + f->pitch);
    f->taps = hbip_larger((size_t)furthest + 1, 2);
    share_boxes(*f, grid.x, squared);
}

enum { LANES = 8 };
typedef real lanes __attribute__((vector_size(LANES * sizeof(real))));
typedef int lane_indices __attribute__((vector_size(LANES * sizeof(int))));

/* Looks up values among the first 2 LANES of a window, in registers. */
HBIP_INLINE void pick(const real *window, const lane_indices *index, lanes *values)
{
#ifdef __clang__
    for (int i = 0; i < LANES; i++)
        (*values)[i] = window[(*index)[i]];
#else
    lanes low, high;
    memcpy(&low, window, sizeof low);
    memcpy(&high, window + LANES, sizeof high);
    *values = __builtin_shuffle(low, high, *index);
#endif
}

/* For a scale of at most 2: each interval meets three values, and LANES of them fit a window. */
HBIP_KERNEL static void stretch_gently(int from_count, const real *restrict from, real origin,
                                       real scale, real gain, int to_count, real *restrict to)
{
    const lanes steps = (lanes){0, 1, 2, 3, 4, 5, 6, 7} * scale;
    for (int i = 0; i < to_count; i += LANES) {
        const real left = origin + (real)i * scale;
        if (left <= -2 * LANES || left >= (real)from_count)
            continue;
        const int first = (int)(left + 2 * LANES) - 2 * LANES;
        const lanes start = steps + (left - (real)first);
        const lane_indices index = __builtin_convertvector(start, lane_indices);
        const lanes end = start - __builtin_convertvector(index, lanes) + scale;
        const lanes past_one = (lanes)((lane_indices)(end - 1) & (end > 1));
        const lanes past_two = (lanes)((lane_indices)(end - 2) & (end > 2));
        lanes a, b, c, sum;
        pick(from + first, &index, &a);
        pick(from + first + 1, &index, &b);
        pick(from + first + 2, &index, &c);
        memcpy(&sum, to + i, sizeof sum);
        sum += gain * ((scale - past_one) * a + (past_one - past_two) * b + past_two * c);
        memcpy(to + i, &sum, sizeof sum);
    }
}

void hbip_stretch(size_t from_count, const real *from, real origin, real scale, real gain,
                  size_t to_count, real *to)
{
    if (scale <= 2) {
        stretch_gently((int)from_count, from, origin, scale, gain, (int)to_count, to);
        return;
    }
    for (size_t i = 0; i < to_count; i++) {
        const real start = origin + (real)i * scale;
        const real left = hbip_most(start, 0);
        const real right = hbip_least(start + scale, (real)from_count);
        for (size_t k = (size_t)left; (real)k < right; k++)
            to[i] += gain * from[k] * (hbip_least(right, (real)k + 1) - hbip_most(left, (real)k));
    }
}
