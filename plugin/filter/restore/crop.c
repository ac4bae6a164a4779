#include "crop.h"

#include "memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Enough held-out voxels for a steady score, and enough depth to hold a widefield blur. */
enum { DEEPEST_CROP = 40, CROP_VOXELS = DEEPEST_CROP * 80 * 80 };

typedef struct {
    hbip_shape corner;
    double energy;
} candidate;

static hbip_shape crop_shape(hbip_shape whole)
{
    if (hbip_voxels(whole) <= 2 * CROP_VOXELS)
        return whole;
    hbip_shape crop;
    const size_t deep_enough = CROP_VOXELS / (whole.y * whole.x);
    crop.z = hbip_smaller(whole.z, hbip_larger(DEEPEST_CROP, deep_enough));
    const size_t area = CROP_VOXELS / crop.z;
    crop.y = hbip_smaller(whole.y, hbip_larger((size_t)sqrt((double)area), area / whole.x));
    crop.x = hbip_smaller(whole.x, area / crop.y);
    return crop;
}

void hbip_crop_copy(hbip_volume volume, const hbip_window *crop, float *values)
{
    for (size_t z = 0; z < crop->inner.z; z++)
        for (size_t y = 0; y < crop->inner.y; y++)
            memcpy(values + hbip_index(crop->inner, z, y, 0),
                   volume.values + hbip_window_row(crop, z, y), crop->inner.x * sizeof *values);
}

static int by_falling_energy(const void *a, const void *b)
{
    const double first = ((const candidate *)a)->energy;
    const double second = ((const candidate *)b)->energy;
    return (first < second) - (first > second);
}

/* Candidates tile the volume, with as much overlap as makes them fit. */
static hbip_shape corner_of(const hbip_window *crop, hbip_shape counts, size_t index)
{
    hbip_shape corner;
    for (int axis = HBIP_AXES - 1; axis >= 0; axis--) {
        const size_t count = counts.along[axis];
        const size_t slack = crop->outer.along[axis] - crop->inner.along[axis];
        corner.along[axis] = count > 1 ? slack * (index % count) / (count - 1) : 0;
        index /= count;
    }
    return corner;
}

static hbip_shape typical_corner(hbip_volume volume, hbip_window crop, hbip_shape counts,
                                 candidate *candidates, float *values)
{
    const size_t count = hbip_voxels(counts);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        crop.corner = corner_of(&crop, counts, i);
        hbip_crop_copy(volume, &crop, values);
        const hbip_summary summary = hbip_summarise((hbip_volume){values, crop.inner});
        candidates[i] = (candidate){crop.corner, (double)summary.count * pow(summary.deviation, 2)};
        total += candidates[i].energy;
    }
    qsort(candidates, count, sizeof *candidates, by_falling_energy);
    size_t chosen = 0;
    double sum = candidates[0].energy;
    while (2 * sum < total && chosen + 1 < count)
        sum += candidates[++chosen].energy;
    return candidates[chosen].corner;
}

hbip_status hbip_crop_choose(hbip_volume volume, hbip_window *crop, hbip_error *error)
{
    *crop = (hbip_window){.outer = volume.shape, .inner = crop_shape(volume.shape)};
    hbip_shape counts;
    for (int axis = 0; axis < HBIP_AXES; axis++)
        counts.along[axis] = (volume.shape.along[axis] - 1) / crop->inner.along[axis] + 1;
    if (hbip_voxels(counts) == 1)
        return HBIP_OK;
    candidate *candidates = hbip_allocate(hbip_voxels(counts), sizeof *candidates);
    float *values = hbip_allocate(hbip_voxels(crop->inner), sizeof *values);
    const bool allocated = candidates && values;
    if (allocated)
        crop->corner = typical_corner(volume, *crop, counts, candidates, values);
    free(candidates);
    free(values);
    return allocated ? HBIP_OK : hbip_out_of_memory(error);
}
