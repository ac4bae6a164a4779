#include "camera_levels.h"

#include <math.h>
#include <stdbool.h>

enum { BOX_SIDE = 4 };

typedef struct {
    double sum;
    float lowest, second, highest;
    size_t count;
} box_summary;

static void add_pixel(box_summary *box, float value)
{
    const float displaced = value > box->lowest ? value : box->lowest;
    box->second = displaced < box->second ? displaced : box->second;
    box->lowest = value < box->lowest ? value : box->lowest;
    box->highest = value > box->highest ? value : box->highest;
    box->sum += value;
    box->count++;
}

/* A box at the far edge moves inwards, so that it is as large as the others. */
static box_summary summarise(const float *image, hbip_shape shape, hbip_shape at)
{
    const size_t height = hbip_smaller(BOX_SIDE, shape.y), width = hbip_smaller(BOX_SIDE, shape.x);
    const float *corner = image + hbip_index(shape, at.z, hbip_smaller(at.y, shape.y - height),
                                             hbip_smaller(at.x, shape.x - width));
    box_summary box = {.lowest = INFINITY, .second = INFINITY, .highest = -INFINITY};
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            if (isfinite(corner[y * shape.x + x]))
                add_pixel(&box, corner[y * shape.x + x]);
    return box;
}

static void add_box(hbip_levels *levels, box_summary box)
{
    if (box.count == 0)
        return;
    const bool spare_lowest = box.count >= BOX_SIDE * BOX_SIDE / 2;
    const double mean = spare_lowest ? (box.sum - box.lowest) / (double)(box.count - 1)
                                     : box.sum / (double)box.count;
    levels->darkest_box = fmin(levels->darkest_box, mean);
    levels->darkest_pair = fmin(levels->darkest_pair, spare_lowest ? box.second : box.lowest);
    levels->brightest = fmax(levels->brightest, box.highest);
}

hbip_levels hbip_levels_measure(const float *image, hbip_shape shape)
{
    hbip_levels levels = {INFINITY, INFINITY, -INFINITY};
    for (size_t z = 0; z < shape.z; z++)
        for (size_t y = 0; y < shape.y; y += BOX_SIDE)
            for (size_t x = 0; x < shape.x; x += BOX_SIDE)
                add_box(&levels, summarise(image, shape, (hbip_shape){{z, y, x}}));
    return isfinite(levels.brightest) ? levels : (hbip_levels){0};
}
