/* Order statistics in linear time. */
#ifndef HBIP_QUANTILE_H
#define HBIP_QUANTILE_H

#include <stddef.h>

/* Returns the value that sorting would put at `rank`. It moves there, with none larger before it
   and none smaller after it. No value may be NaN. */
double hbip_select(double *values, size_t count, size_t rank);

/* The value at `fraction` of the way through the sorted values, of which there is at least one.
   Reorders them. */
static inline double hbip_quantile(double *values, size_t count, double fraction)
{
    return hbip_select(values, count, (size_t)(fraction * (double)(count - 1) + 0.5));
}

#endif
