#include "padding.h"

#include "extremes.h"

#include <stdbool.h>

/* A shore is the end of a run of the lowest value. Its first pixel may be interpolated, so the
   second gives its height and the third its roughness. */
enum { INLAND = 3, FEWEST_SHORES = 8, ENOUGH_SHORES = 4096 };

/* A prime, so that rows this far apart cover the image evenly, each once. */
static const size_t row_step = 2654435761U;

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

HBIP_KERNEL static bool holds(const float *row, size_t length, float level)
{
    int found = 0;
    for (size_t x = 0; x < length; x++)
        found |= row[x] == level;
    return found;
}

/* Smooth plateaus are a drawing, whose ground is part of the picture. */
static bool is_padding(const float *image, hbip_shape shape, float level)
{
    const size_t rows = shape.z * shape.y;
    shore_sums sums = {0};
    for (size_t seen = 0, row = 0; seen < rows && sums.count < ENOUGH_SHORES;
         seen++, row = (row + row_step) % rows) {
        const float *line = image + row * shape.x;
        if (!holds(line, shape.x, level))
            continue;
        hbip_shape at = {{row / shape.y, row % shape.y, 0}};
        for (; at.x < shape.x; at.x++)
            if (line[at.x] == level)
                add_shores(&sums, image, shape, at);
    }
    return sums.count >= FEWEST_SHORES && 2 * sums.rough > sums.count &&
           sums.height > cliff_height * sums.roughness;
}

float hbip_padding_level(const float *image, hbip_shape shape)
{
    const float lowest = hbip_find_extremes(image, hbip_voxels(shape)).lowest;
    return is_padding(image, shape, lowest) ? lowest : NAN;
}
