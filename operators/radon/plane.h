/* A single plane has no columns to move, so the lanes lie along its rows. Two rows go together:
   a voxel and the one below it share their geometry, to first order, and four detectors. */
#ifndef HBIP_PLANE_H
#define HBIP_PLANE_H

#include "footprint.h"
#include "memory.h"

enum { HBIP_PAIR_TAPS = 4, HBIP_ROW_VECTORS = HBIP_PLANE_PATCH_WIDTH / HBIP_LANES };

/* Wider boxes would need more taps. */
#define HBIP_WIDEST_PAIRED_BOX 1.5F

typedef struct {
    hbip_lane_ints first;
    hbip_lanes width;
    hbip_lanes end[2], height[2]; /* The ends are from the start of the first detector. */
} hbip_pairs;

/* Of the rows y and y + 1. Users take a loop of their own, because the processor cannot overlap a
   longer chain. */
HBIP_INLINE void hbip_cast_pairs(const hbip_pose *pose, size_t y, size_t vectors, hbip_pairs *pairs)
{
    const real approach = (1 + pose->squared) * pose->cosine * pose->inverse_source / 2;
    for (size_t v = 0; v < vectors; v++) {
        const hbip_boxes b = hbip_cast_boxes(pose, v * HBIP_LANES, (real)(int)y + 0.5F);
        const hbip_lanes lead = 0.5F * hbip_magnitude(b.drift);
        hbip_lanes offset;
        pairs[v].first = hbip_first_tap(pose, b.start - lead, &offset);
        pairs[v].width = b.width;
        const hbip_lanes end = offset + (lead + b.width);
        const hbip_lanes growth = b.height * b.magnification * approach;
        pairs[v].end[0] = end + 0.5F * b.drift;
        pairs[v].end[1] = end - 0.5F * b.drift;
        pairs[v].height[0] = b.height - growth;
        pairs[v].height[1] = b.height + growth;
    }
}

/* The length of a box that lies on the given tap and the later ones. */
HBIP_INLINE hbip_lanes hbip_length_from(const hbip_pairs *p, int row, int tap)
{
    if (tap == 0)
        return p->width;
    return hbip_lesser(hbip_at_least(p->end[row] - (real)tap, 0), p->width);
}

/* On the way out, a pair's taps form a vector. It goes to one of several bins of its first
   detector, where it need not wait for the pair before. */
typedef real hbip_bin __attribute__((vector_size(HBIP_PAIR_TAPS * sizeof(real)), may_alias));
enum { HBIP_BINS = HBIP_BIN_VALUES / HBIP_PAIR_TAPS };

HBIP_INLINE void hbip_project_pairs(const hbip_pairs *pairs, size_t vectors, const real *voxels,
                                    real *bins)
{
    _Alignas(HBIP_ALIGNMENT) unsigned place[HBIP_ROW_VECTORS][HBIP_LANES];
    _Alignas(HBIP_ALIGNMENT) hbip_bin taps[HBIP_ROW_VECTORS][HBIP_LANES];
    for (size_t v = 0; v < vectors; v++) {
        const hbip_pairs *p = &pairs[v];
        const real *upper = voxels + v * HBIP_LANES;
        const hbip_lanes a = p->height[0] * hbip_load(upper);
        const hbip_lanes b = p->height[1] * hbip_load(upper + HBIP_PLANE_PATCH_WIDTH);
        hbip_lanes rest[HBIP_PAIR_TAPS];
        for (int k = 0; k < HBIP_PAIR_TAPS; k++)
            rest[k] = a * hbip_length_from(p, 0, k) + b * hbip_length_from(p, 1, k);
        hbip_interleave(rest[0] - rest[1], rest[1] - rest[2], rest[2] - rest[3], rest[3],
                        (real *)taps[v]);
        *(hbip_lane_ints *)place[v] = p->first * HBIP_BIN_VALUES;
    }
    for (size_t v = 0; v < vectors; v++)
#pragma GCC unroll 16
        for (size_t i = 0; i < HBIP_LANES; i++)
            ((hbip_bin *)(bins + place[v][i]))[i % HBIP_BINS] += taps[v][hbip_interleaved_place(i)];
}

/* Adds them to the view, and leaves them zero. */
HBIP_INLINE void hbip_empty_bins(size_t detectors, real *bins, real *view)
{
    hbip_bin sum = {0};
    for (size_t j = 0; j < detectors; j++) {
        const hbip_bin *own = (const hbip_bin *)bins + j * HBIP_BINS;
        hbip_bin taps = own[0];
        for (size_t b = 1; b < HBIP_BINS; b++)
            taps += own[b];
        sum = taps + (hbip_bin){sum[1], sum[2], sum[3], 0};
        view[j] += sum[0];
    }
    memset(bins, 0, detectors * HBIP_BIN_VALUES * sizeof *bins);
}

HBIP_INLINE void hbip_collect_pairs(const hbip_pairs *pairs, size_t vectors, const real *view,
                                    real *voxels)
{
    for (size_t v = 0; v < vectors; v++) {
        const hbip_pairs *p = &pairs[v];
        const int left = p->first[0];
        const int right = p->first[HBIP_LANES - 1];
        /* Along a ray, a voxel can start one detector before both ends. */
        const int least = (left < right ? left : right) - 1;
        hbip_lanes before = {0};
        hbip_lanes sums[2] = {{0}};
        for (int k = 0; k < HBIP_PAIR_TAPS; k++) {
            const hbip_lanes rays = hbip_pick(view + least, p->first - least + k);
            for (int row = 0; row < 2; row++)
                sums[row] += hbip_length_from(p, row, k) * (rays - before);
            before = rays;
        }
        hbip_lanes *upper = (hbip_lanes *)voxels + v;
        upper[0] += p->height[0] * sums[0];
        upper[HBIP_ROW_VECTORS] += p->height[1] * sums[1];
    }
}

#endif
