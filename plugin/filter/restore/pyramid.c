#include "pyramid.h"

#include "memory.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_HALVINGS = 64 };

static float box_mean(hbip_volume fine, size_t slices, size_t z, size_t y, size_t x)
{
    double sum = 0;
    int count = 0;
    for (size_t k = slices * z; k < hbip_smaller(slices * (z + 1), fine.shape.z); k++)
        for (size_t j = 2 * y; j < hbip_smaller(2 * y + 2, fine.shape.y); j++)
            for (size_t i = 2 * x; i < hbip_smaller(2 * x + 2, fine.shape.x); i++) {
                const float value = fine.values[hbip_index(fine.shape, k, j, i)];
                sum += isfinite(value) ? value : 0;
                count += isfinite(value) != 0;
            }
    return count ? (float)(sum / count) : NAN;
}

hbip_coarse_volume hbip_halve(hbip_volume fine, size_t slices)
{
    const hbip_shape shape = hbip_halved_shape(fine.shape, slices);
    float *values = hbip_allocate(hbip_voxels(shape), sizeof *values);
    if (!values)
        return (hbip_coarse_volume){0};
#pragma omp parallel for
    for (size_t row = 0; row < shape.z * shape.y; row++)
        for (size_t x = 0; x < shape.x; x++)
            values[row * shape.x + x] = box_mean(fine, slices, row / shape.y, row % shape.y, x);
    return (hbip_coarse_volume){values, shape};
}

hbip_psf hbip_halve_psf(const hbip_psf *fine, size_t slices)
{
    const hbip_shape shape = hbip_halved_psf_shape(fine->shape, slices);
    const hbip_shape shift = {
        {fine->shape.z / 2 % slices, fine->shape.y / 2 % 2, fine->shape.x / 2 % 2}};
    float *values = hbip_allocate_zeroed(hbip_voxels(shape), sizeof *values);
    if (!values)
        return (hbip_psf){0};
    /* A tap that falls between two coarse ones gives half of its light to each. */
    const float *tap = fine->values;
    for (size_t z = shift.z; z < shift.z + fine->shape.z; z++)
        for (size_t y = shift.y; y < shift.y + fine->shape.y; y++)
            for (size_t x = shift.x; x < shift.x + fine->shape.x; x++, tap++)
                for (size_t side = 0; side < 8; side++)
                    values[hbip_index(shape, (z + side / 4 % slices) / slices,
                                      (y + side / 2 % 2) / 2, (x + side % 2) / 2)] += *tap / 8;
    return (hbip_psf){shape, values};
}

/* The two coarse samples around a fine one, the nearer first. They weigh 3/4 and 1/4. */
typedef struct {
    size_t near, far;
} neighbours;

static neighbours neighbours_of(const hbip_window *coarse, const hbip_window *fine, int axis,
                                size_t ratio, size_t position)
{
    const size_t last = coarse->outer.along[axis] - 1;
    const size_t aligned = position + ratio * coarse->corner.along[axis];
    const size_t corner = fine->corner.along[axis];
    const size_t own =
        hbip_smaller(aligned > corner ? aligned - corner : 0, ratio * (last + 1) - 1);
    if (ratio == 1)
        return (neighbours){own, own};
    const size_t near = own / 2;
    return (neighbours){near, own % 2 ? hbip_smaller(near + 1, last) : near - (near > 0)};
}

static float blend(float near, float far)
{
    return 0.75F * near + 0.25F * far;
}

static void interpolate(const float *coarse, const hbip_window *from, size_t slices,
                        const hbip_window *to, bool only_holes, float *fine)
{
    const hbip_shape outer = to->outer;
#pragma omp parallel for
    for (size_t row = 0; row < outer.z * outer.y; row++) {
        const neighbours z = neighbours_of(from, to, HBIP_Z, slices, row / outer.y);
        const neighbours y = neighbours_of(from, to, HBIP_Y, 2, row % outer.y);
        const float *a = coarse + hbip_index(from->outer, z.near, y.near, 0);
        const float *b = coarse + hbip_index(from->outer, z.near, y.far, 0);
        const float *c = coarse + hbip_index(from->outer, z.far, y.near, 0);
        const float *d = coarse + hbip_index(from->outer, z.far, y.far, 0);
        float *values = fine + row * outer.x;
        for (size_t i = 0; i < outer.x; i++) {
            if (only_holes && !isnan(values[i]))
                continue;
            const neighbours x = neighbours_of(from, to, HBIP_X, 2, i);
            values[i] = blend(blend(blend(a[x.near], b[x.near]), blend(c[x.near], d[x.near])),
                              blend(blend(a[x.far], b[x.far]), blend(c[x.far], d[x.far])));
        }
    }
}

void hbip_double(const float *coarse, const hbip_window *coarse_window, size_t slices,
                 const hbip_window *fine_window, float *fine)
{
    interpolate(coarse, coarse_window, slices, fine_window, false, fine);
}

static bool has_holes(hbip_coarse_volume volume)
{
    return hbip_summarise(hbip_view(volume)).count < hbip_voxels(volume.shape);
}

bool hbip_fill_holes(hbip_coarse_volume volume)
{
    hbip_coarse_volume pyramid[MAX_HALVINGS] = {volume};
    int top = 0;
    for (; pyramid[top].values && hbip_voxels(pyramid[top].shape) > 1 && has_holes(pyramid[top]);
         top++)
        pyramid[top + 1] = hbip_halve(hbip_view(pyramid[top]), 2);
    const bool allocated = pyramid[top].values != NULL;
    for (; top > 0; top--) {
        const hbip_window from = hbip_whole_window(pyramid[top].shape);
        const hbip_window to = hbip_whole_window(pyramid[top - 1].shape);
        if (allocated)
            interpolate(pyramid[top].values, &from, 2, &to, true, pyramid[top - 1].values);
        free(pyramid[top].values);
    }
    return allocated;
}
