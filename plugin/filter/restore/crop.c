#include "crop.h"

#include "memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Enough held-out voxels for a steady score, and enough depth to hold a widefield blur. Each pixel
   of a plane tells more than a voxel does. */
enum { DEEPEST_CROP = 40, CROP_VOXELS = DEEPEST_CROP * 64 * 64, CROP_PIXELS = 240 * 240 };

static hbip_shape crop_shape(hbip_shape whole)
{
    const size_t voxels = whole.z > 1 ? CROP_VOXELS : CROP_PIXELS;
    if (hbip_voxels(whole) <= 2 * voxels)
        return whole;
    hbip_shape crop;
    const size_t deep_enough = voxels / (whole.y * whole.x);
    crop.z = hbip_smaller(whole.z, hbip_larger(DEEPEST_CROP, deep_enough));
    const size_t area = voxels / crop.z;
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

hbip_crop_grid hbip_crop_grid_of(hbip_shape whole)
{
    hbip_crop_grid grid = {.crop = {.outer = whole, .inner = crop_shape(whole)}};
    for (int axis = 0; axis < HBIP_AXES; axis++)
        grid.counts.along[axis] = (whole.along[axis] - 1) / grid.crop.inner.along[axis] + 1;
    return grid;
}

size_t hbip_crop_start(const hbip_crop_grid *grid, int axis, size_t place)
{
    const size_t count = grid->counts.along[axis];
    const size_t slack = grid->crop.outer.along[axis] - grid->crop.inner.along[axis];
    return count > 1 ? slack * place / (count - 1) : 0;
}

static hbip_shape corner_of(const hbip_crop_grid *grid, size_t index)
{
    hbip_shape corner;
    for (int axis = HBIP_AXES - 1; axis >= 0; axis--) {
        corner.along[axis] = hbip_crop_start(grid, axis, index % grid->counts.along[axis]);
        index /= grid->counts.along[axis];
    }
    return corner;
}

hbip_crop_candidate hbip_crop_rate(const hbip_crop_grid *grid, size_t index, hbip_summary summary)
{
    return (hbip_crop_candidate){corner_of(grid, index),
                                 (double)summary.count * pow(summary.deviation, 2)};
}

static int by_falling_energy(const void *a, const void *b)
{
    const double first = ((const hbip_crop_candidate *)a)->energy;
    const double second = ((const hbip_crop_candidate *)b)->energy;
    return (first < second) - (first > second);
}

hbip_shape hbip_crop_typical(hbip_crop_candidate *candidates, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += candidates[i].energy;
    qsort(candidates, count, sizeof *candidates, by_falling_energy);
    size_t chosen = 0;
    double sum = candidates[0].energy;
    while (2 * sum < total && chosen + 1 < count)
        sum += candidates[++chosen].energy;
    return candidates[chosen].corner;
}

hbip_status hbip_crop_choose(hbip_volume volume, hbip_window *crop, hbip_error *error)
{
    const hbip_crop_grid grid = hbip_crop_grid_of(volume.shape);
    const size_t count = hbip_voxels(grid.counts);
    *crop = grid.crop;
    if (count <= 1)
        return HBIP_OK;
    hbip_crop_candidate *candidates = hbip_allocate(count, sizeof *candidates);
    float *values = hbip_allocate(hbip_voxels(crop->inner), sizeof *values);
    const bool allocated = candidates && values;
    for (size_t i = 0; allocated && i < count; i++) {
        crop->corner = corner_of(&grid, i);
        hbip_crop_copy(volume, crop, values);
        candidates[i] =
            hbip_crop_rate(&grid, i, hbip_summarise((hbip_volume){values, crop->inner}));
    }
    if (allocated)
        crop->corner = hbip_crop_typical(candidates, count);
    free(candidates);
    free(values);
    return allocated ? HBIP_OK : hbip_out_of_memory(error);
}
