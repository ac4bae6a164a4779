#ifndef HBIP_SHAPE_H
#define HBIP_SHAPE_H

#include <stddef.h>

enum { HBIP_Z, HBIP_Y, HBIP_X, HBIP_AXES };

/* The extent of a volume, or a position in it. x varies fastest; a plane has z = 1. */
typedef union {
    struct {
        size_t z, y, x;
    };
    size_t along[HBIP_AXES];
} hbip_shape;

static inline size_t hbip_voxels(hbip_shape shape)
{
    return shape.z * shape.y * shape.x;
}

static inline size_t hbip_index(hbip_shape shape, size_t z, size_t y, size_t x)
{
    return (z * shape.y + y) * shape.x + x;
}

static inline size_t hbip_smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t hbip_larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t hbip_round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

#endif
