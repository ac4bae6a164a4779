#include "camera_levels.h"

#include "extremes.h"

#include <stdbool.h>

enum { BOX_SIDE = 4 };

typedef struct {
    float mean, pair, highest;
} box_levels;

HBIP_INLINE box_levels summarise(const float *corner, size_t row, size_t height, size_t width)
{
    float lowest = INFINITY, second = INFINITY, highest = -INFINITY, sum = 0, count = 0;
#pragma GCC unroll 4
    for (size_t y = 0; y < height; y++)
#pragma GCC unroll 4
        for (size_t x = 0; x < width; x++) {
            const float value = corner[y * row + x];
            const bool present = fabsf(value) <= FLT_MAX;
            const float low = present ? value : INFINITY;
            second = hbip_lesser(second, hbip_greater(low, lowest));
            lowest = hbip_lesser(low, lowest);
            highest = hbip_greater(present ? value : -INFINITY, highest);
            sum += present ? value : 0;
            count += present ? 1.0F : 0;
        }
    const bool spare_lowest = 2 * count >= BOX_SIDE * BOX_SIDE;
    const float mean = (spare_lowest ? sum - lowest : sum) / (spare_lowest ? count - 1 : count);
    return (box_levels){count > 0 ? mean : INFINITY, spare_lowest ? second : lowest, highest};
}

/* `count` boxes side by side. */
HBIP_INLINE void add_boxes(box_levels *levels, const float *corner, size_t row, size_t height,
                           size_t width, size_t count)
{
    float mean = levels->mean, pair = levels->pair, highest = levels->highest;
#pragma omp simd reduction(min : mean, pair) reduction(max : highest)
    for (size_t i = 0; i < count; i++) {
        const float *first = corner + i * width;
        mean = hbip_lesser(mean, summarise(first, row, height, width).mean);
        pair = hbip_lesser(pair, summarise(first, row, height, width).pair);
        highest = hbip_greater(highest, summarise(first, row, height, width).highest);
    }
    *levels = (box_levels){mean, pair, highest};
}

/* A box at the far edge moves inwards, so that it is as large as the others. */
HBIP_KERNEL static void add_plane(box_levels *levels, const float *plane, hbip_shape shape)
{
    const size_t height = hbip_smaller(BOX_SIDE, shape.y), width = hbip_smaller(BOX_SIDE, shape.x);
    for (size_t y = 0; y < shape.y; y += BOX_SIDE) {
        const float *band = plane + hbip_smaller(y, shape.y - height) * shape.x;
        if (height == BOX_SIDE && width == BOX_SIDE)
            add_boxes(levels, band, shape.x, BOX_SIDE, BOX_SIDE, shape.x / BOX_SIDE);
        else
            add_boxes(levels, band, shape.x, height, width, shape.x / width);
        if (shape.x % width != 0)
            add_boxes(levels, band + shape.x - width, shape.x, height, width, 1);
    }
}

hbip_levels hbip_levels_measure(const float *image, hbip_shape shape)
{
    box_levels levels = {INFINITY, INFINITY, -INFINITY};
    for (size_t z = 0; z < shape.z; z++)
        add_plane(&levels, image + hbip_index(shape, z, 0, 0), shape);
    return isfinite(levels.highest) ? (hbip_levels){levels.mean, levels.pair, levels.highest}
                                    : (hbip_levels){0};
}
