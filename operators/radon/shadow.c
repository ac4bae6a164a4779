#include "shadow.h"

#include "lanes.h"

/* These two take `depth` values for each voxel or detector. */
HBIP_INLINE void scatter(const hbip_footprints *f, size_t x, size_t depth,
                         const real *restrict values, real *restrict view)
{
    real *to = view + (size_t)f->first[x] * depth;
    for (size_t k = 0; k < f->taps; k++) {
        const real share = f->shares[k * f->pitch + x];
        if (share != 0)
            for (size_t z = 0; z < depth; z++)
                to[k * depth + z] += share * values[z];
    }
}

HBIP_INLINE void gather(const hbip_footprints *f, size_t x, size_t depth, const real *restrict view,
                        real *restrict values)
{
    const real *from = view + (size_t)f->first[x] * depth;
    for (size_t k = 0; k < f->taps; k++) {
        const real share = f->shares[k * f->pitch + x];
        if (share != 0)
            for (size_t z = 0; z < depth; z++)
                values[z] += share * from[k * depth + z];
    }
}

HBIP_KERNEL static void project_fan(hbip_footprints f, hbip_shape grid, const real *columns,
                                    real *view)
{
    for (size_t x = 0; x < grid.x; x++)
        scatter(&f, x, grid.z, columns + x * grid.z, view);
}

/* For the usual taps of a single plane. */
HBIP_INLINE void gather_lanes(const hbip_footprints *f, size_t x, const real *view, real *voxels)
{
    const int *first = f->first + x;
    const int least = first[0] < first[HBIP_LANES - 1] ? first[0] : first[HBIP_LANES - 1];
    /* Along a ray, rounding can put a voxel one detector before both ends. */
    const hbip_lane_ints index = *(const hbip_lane_ints *)first - (least - 1);
    hbip_lanes sum = *(hbip_lanes *)(voxels + x);
#pragma GCC unroll 3
    for (size_t k = 0; k < HBIP_USUAL_TAPS; k++) {
        hbip_lanes rays;
        hbip_pick(view + k + least - 1, &index, &rays);
        sum += *(const hbip_lanes *)(f->shares + k * f->pitch + x) * rays;
    }
    *(hbip_lanes *)(voxels + x) = sum;
}

HBIP_KERNEL static void collect_fan(hbip_footprints f, hbip_shape grid, const real *view,
                                    real *columns)
{
    size_t x = 0;
    if (grid.z == 1 && f.taps == HBIP_USUAL_TAPS)
        for (; x + HBIP_LANES <= grid.x; x += HBIP_LANES)
            gather_lanes(&f, x, view, columns);
    for (; x < grid.x; x++)
        gather(&f, x, grid.z, view, columns + x * grid.z);
}

void hbip_fan_project(const hbip_footprints *f, hbip_shape grid, const real *columns, real *view)
{
    project_fan(*f, grid, columns, view);
}

void hbip_fan_collect(const hbip_footprints *f, hbip_shape grid, const real *view, real *columns)
{
    collect_fan(*f, grid, view, columns);
}

enum { BIN = 4, BINS = HBIP_BIN_VALUES / BIN };
typedef real bin __attribute__((vector_size(BIN * sizeof(real)), may_alias));

/* The halves of `taps` belong to voxels BIN apart. */
HBIP_INLINE void add_to_bins(const hbip_lanes *taps, const int *first, bin *bins)
{
    bins[(size_t)first[0] * BINS] += __builtin_shufflevector(*taps, *taps, 0, 1, 2, 3);
    bins[(size_t)first[BIN] * BINS] += __builtin_shufflevector(*taps, *taps, 4, 5, 6, 7);
}

HBIP_KERNEL static void fill_bins(hbip_footprints f, size_t count, const real *voxels, bin *bins)
{
    size_t x = 0;
    for (; x + HBIP_LANES <= count; x += HBIP_LANES) {
        const hbip_lanes values = *(const hbip_lanes *)(voxels + x);
        const hbip_lanes a = values * *(const hbip_lanes *)(f.shares + x);
        const hbip_lanes b = values * *(const hbip_lanes *)(f.shares + f.pitch + x);
        const hbip_lanes c = values * *(const hbip_lanes *)(f.shares + 2 * f.pitch + x);
        /* A transposition within each half. The fourth tap only fills the vector. */
        const hbip_lanes low = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
        const hbip_lanes high = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
        const hbip_lanes taps[BINS] = {
            __builtin_shufflevector(low, c, 0, 1, 8, 8, 4, 5, 12, 12),
            __builtin_shufflevector(low, c, 2, 3, 9, 9, 6, 7, 13, 13),
            __builtin_shufflevector(high, c, 0, 1, 10, 10, 4, 5, 14, 14),
            __builtin_shufflevector(high, c, 2, 3, 11, 11, 6, 7, 15, 15)};
#pragma GCC unroll 4
        for (size_t i = 0; i < BINS; i++)
            add_to_bins(&taps[i], f.first + x + i, bins + i);
    }
    for (; x < count; x++)
        bins[(size_t)f.first[x] * BINS] +=
            voxels[x] * (bin){f.shares[x], f.shares[f.pitch + x], f.shares[2 * f.pitch + x]};
}

void hbip_fan_project_to_bins(const hbip_footprints *f, size_t count, const real *voxels,
                              real *bins)
{
    fill_bins(*f, count, voxels, (bin *)bins);
}

void hbip_fan_empty_bins(size_t detectors, real *bins, real *view)
{
    for (size_t j = 0; j + HBIP_USUAL_TAPS <= detectors; j++) {
        const bin *own = (const bin *)bins + j * BINS;
        bin sum = own[0];
        for (size_t b = 1; b < BINS; b++)
            sum += own[b];
        for (size_t k = 0; k < HBIP_USUAL_TAPS; k++)
            view[j + k] += sum[k];
    }
    memset(bins, 0, detectors * HBIP_BIN_VALUES * sizeof *bins);
}

/* Interval i runs from origin + i * scale to the next, over values that each span one unit. */
typedef struct {
    real origin, scale, gain;
    int from_count, to_count;
} stretch;

/* With a scale of at most 2, an interval meets three values, and a vector of them fits a window. */
HBIP_INLINE void stretch_gently(stretch s, const real *restrict from, real *restrict to)
{
    const hbip_lanes steps = (hbip_lanes){0, 1, 2, 3, 4, 5, 6, 7} * s.scale;
    for (int i = 0; i < s.to_count; i += HBIP_LANES) {
        const real left = s.origin + (real)i * s.scale;
        if (left <= -2 * HBIP_LANES || left >= (real)s.from_count)
            continue;
        const int first = (int)(left + 2 * HBIP_LANES) - 2 * HBIP_LANES;
        const hbip_lanes start = steps + (left - (real)first);
        const hbip_lane_ints index = __builtin_convertvector(start, hbip_lane_ints);
        hbip_lanes past_one = start - __builtin_convertvector(index, hbip_lanes) + (s.scale - 1);
        hbip_lanes past_two = past_one - 1;
        hbip_rectify(&past_one);
        hbip_rectify(&past_two);
        hbip_lanes a;
        hbip_lanes b;
        hbip_lanes c;
        hbip_pick(from + first, &index, &a);
        hbip_pick(from + first + 1, &index, &b);
        hbip_pick(from + first + 2, &index, &c);
        *(hbip_lanes *)(to + i) +=
            s.gain * ((s.scale - past_one) * a + (past_one - past_two) * b + past_two * c);
    }
}

/* to[i] += gain * the integral of `from` over interval i. */
HBIP_INLINE void add_stretched(stretch s, const real *restrict from, real *restrict to)
{
    if (s.scale <= 2) {
        stretch_gently(s, from, to);
        return;
    }
    for (int i = 0; i < s.to_count; i++) {
        const real start = s.origin + (real)i * s.scale;
        const real left = hbip_most(start, 0);
        const real right = hbip_least(start + s.scale, (real)s.from_count);
        for (int k = (int)left; (real)k < right; k++)
            to[i] += s.gain * from[k] * (hbip_least(right, (real)k + 1) - hbip_most(left, (real)k));
    }
}

HBIP_KERNEL static void project_cone(hbip_footprints f, const hbip_scan *scan, hbip_shape grid,
                                     const real *columns, real *shadow, real *view)
{
    const real plane = (real)(scan->center_plane + 0.5);
    const real row = (real)(scan->center_row + 0.5);
    for (size_t x = 0; x < grid.x; x++) {
        const real m = f.magnification[x];
        memset(shadow, 0, scan->rows * sizeof *shadow);
        add_stretched((stretch){plane - row / m, 1 / m, m, (int)grid.z, (int)scan->rows},
                      columns + x * (grid.z + HBIP_SLACK), shadow);
        scatter(&f, x, scan->rows, shadow, view);
    }
}

HBIP_KERNEL static void collect_cone(hbip_footprints f, const hbip_scan *scan, hbip_shape grid,
                                     const real *view, real *shadow, real *columns)
{
    const real plane = (real)(scan->center_plane + 0.5);
    const real row = (real)(scan->center_row + 0.5);
    for (size_t x = 0; x < grid.x; x++) {
        const real m = f.magnification[x];
        memset(shadow, 0, (scan->rows + HBIP_SLACK) * sizeof *shadow);
        gather(&f, x, scan->rows, view, shadow);
        add_stretched((stretch){row - plane * m, m, 1, (int)scan->rows, (int)grid.z}, shadow,
                      columns + x * (grid.z + HBIP_SLACK));
    }
}

void hbip_cone_project(const hbip_footprints *f, const hbip_scan *scan, hbip_shape grid,
                       const real *columns, real *shadow, real *view)
{
    project_cone(*f, scan, grid, columns, shadow, view);
}

void hbip_cone_collect(const hbip_footprints *f, const hbip_scan *scan, hbip_shape grid,
                       const real *view, real *shadow, real *columns)
{
    collect_cone(*f, scan, grid, view, shadow, columns);
}
