#include "padding.h"

#include <math.h>
#include <stdbool.h>

/* A shore is the end of a run of the lowest value. Its first pixel may be interpolated, so the
   second gives its height and the third its roughness. */
enum { INLAND = 3, FEWEST_SHORES = 8 };

/* In roughnesses. Darkness and clipping give about 1. */
static const double cliff_height = 6;

typedef struct {
    size_t count, rough;
    double height, roughness;
} shore_sums;

/* `behind` and `ahead` count the pixels on either side of `pixel`, in the direction of `step`. */
static void add_shore(shore_sums *sums, const float *pixel, ptrdiff_t step, size_t behind,
                      size_t ahead)
{
    if (ahead < INLAND || !(pixel[step] > *pixel) || (behind > 0 && pixel[-step] != *pixel))
        return;
    const double height = (double)pixel[2 * step] - *pixel;
    const double roughness = fabs((double)pixel[3 * step] - pixel[2 * step]);
    if (!isfinite(roughness) || pixel[3 * step] == *pixel)
        return;
    sums->count++;
    sums->rough += roughness > 0;
    sums->height += height;
    sums->roughness += roughness;
}

static void add_shores(shore_sums *sums, const float *image, hbip_shape shape, hbip_shape at)
{
    const float *pixel = image + hbip_index(shape, at.z, at.y, at.x);
    ptrdiff_t step = 1;
    for (int axis = HBIP_AXES - 1; axis >= 0; axis--) {
        const size_t before = at.along[axis], after = shape.along[axis] - 1 - before;
        add_shore(sums, pixel, step, before, after);
        add_shore(sums, pixel, -step, after, before);
        step *= (ptrdiff_t)shape.along[axis];
    }
}

/* Smooth plateaus are a drawing, whose ground is part of the picture. */
static bool is_padding(const float *image, hbip_shape shape, float level)
{
    shore_sums sums = {0};
    for (size_t z = 0; z < shape.z; z++)
        for (size_t y = 0; y < shape.y; y++)
            for (size_t x = 0; x < shape.x; x++)
                if (image[hbip_index(shape, z, y, x)] == level)
                    add_shores(&sums, image, shape, (hbip_shape){{z, y, x}});
    return sums.count >= FEWEST_SHORES && 2 * sums.rough > sums.count &&
           sums.height > cliff_height * sums.roughness;
}

float hbip_padding_level(const float *image, hbip_shape shape)
{
    const size_t count = hbip_voxels(shape);
    float lowest = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (image[i] < lowest && isfinite(image[i]))
            lowest = image[i];
    return is_padding(image, shape, lowest) ? lowest : NAN;
}
