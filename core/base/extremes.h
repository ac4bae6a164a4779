/* The least and the greatest of floats. Unlike fminf and fmaxf, these vectorise. */
#ifndef HBIP_EXTREMES_H
#define HBIP_EXTREMES_H

#include "real.h"

#include <stddef.h>

/* Both give `b` if either is NaN. */
HBIP_INLINE float hbip_lesser(float a, float b)
{
    return a < b ? a : b;
}

HBIP_INLINE float hbip_greater(float a, float b)
{
    return a > b ? a : b;
}

/* Of the finite values. Without any, `lowest` is infinity and `highest` its negative. */
typedef struct {
    float lowest, highest;
    size_t finite;
} hbip_extremes;

hbip_extremes hbip_find_extremes(const float *values, size_t count);

#endif
