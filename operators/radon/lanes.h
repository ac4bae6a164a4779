/* Short vectors, for the few steps that compilers would leave scalar. */
#ifndef HBIP_LANES_H
#define HBIP_LANES_H

#include "real.h"

enum { HBIP_LANES = 8 };

/* They may lie at any address of a float. */
typedef float hbip_lanes __attribute__((vector_size(4 * HBIP_LANES), aligned(4), may_alias));
typedef int hbip_lane_ints __attribute__((vector_size(4 * HBIP_LANES), aligned(4), may_alias));

/* A gather from the first 2 HBIP_LANES values of a window, done in registers. */
HBIP_INLINE void hbip_pick(const float *window, const hbip_lane_ints *index, hbip_lanes *values)
{
#ifdef __clang__ /* It has no shuffle by variables, but finds one here. */
    for (int i = 0; i < HBIP_LANES; i++)
        (*values)[i] = window[(*index)[i]];
#else
    const hbip_lanes *halves = (const hbip_lanes *)window;
    *values = __builtin_shuffle(halves[0], halves[1], *index);
#endif
}

/* Sets negative lanes to zero. */
HBIP_INLINE void hbip_rectify(hbip_lanes *values)
{
    const hbip_lane_ints bits = (hbip_lane_ints)*values;
    *values = (hbip_lanes)(bits & ~(bits >> 31));
}

#endif
