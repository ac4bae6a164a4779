/* Magnifies a column of values, as a cone does between planes and detector rows. */
#ifndef HBIP_STRETCH_H
#define HBIP_STRETCH_H

#include "lanes.h"
#include "shadow.h"

/* Interval i runs from origin + i * scale to the next, over `count` values that each span one unit.
   They have HBIP_SLACK zeros on either side. */
typedef struct {
    real origin, scale, inverse_scale;
    int count;
    int begin, end; /* The intervals that meet any value. They begin with a whole vector. */
} hbip_stretch;

/* How many values an interval meets. Callers pass a constant, to get a loop for each. */
typedef enum { HBIP_MEETS_TWO, HBIP_MEETS_THREE, HBIP_MEETS_MANY } hbip_reach;

/* Up to this scale, the three values of every lane fit the window of a pick. */
#define HBIP_GENTLE_SCALE 1.7F

/* For `intervals` of them, where position `pivot` among the intervals falls on `image` among the
   values. */
HBIP_INLINE hbip_stretch hbip_stretch_of(real scale, real inverse_scale, real pivot, real image,
                                         int count, real intervals)
{
    const real begin = hbip_least(hbip_most(pivot - image * inverse_scale, 0), intervals);
    const real end = hbip_most(pivot + ((real)count - image) * inverse_scale, 0);
    return (hbip_stretch){.origin = image - pivot * scale,
                          .scale = scale,
                          .inverse_scale = inverse_scale,
                          .count = count,
                          .begin = (int)begin & -HBIP_LANES,
                          .end = begin < intervals ? (int)ceilf(hbip_least(end, intervals)) : 0};
}

HBIP_INLINE real hbip_mean_over(const hbip_stretch *s, const real *values, real start)
{
    const real left = hbip_most(start, 0);
    const real right = hbip_least(start + s->scale, (real)s->count);
    real sum = 0;
    for (int k = (int)left; (real)k < right; k++)
        sum += values[k] * (hbip_least(right, (real)k + 1) - hbip_most(left, (real)k));
    return sum * s->inverse_scale;
}

/* The means of the values over a vector of intervals. */
HBIP_INLINE hbip_lanes hbip_means(const hbip_stretch *s, hbip_reach reach, const real *values,
                                  hbip_lanes intervals)
{
    if (reach == HBIP_MEETS_MANY) {
        hbip_lanes means = {0};
        for (int i = 0; i < HBIP_LANES; i++)
            means[i] = hbip_mean_over(s, values, s->origin + intervals[i] * s->scale);
        return means;
    }
    const hbip_lanes start = intervals * s->scale + (s->origin + HBIP_SLACK);
    const hbip_lane_ints whole = hbip_truncate(start);
    const real *window = values - HBIP_SLACK + whole[0];
    const hbip_lane_ints index = whole - whole[0];
    /* The part of an interval that lies past its first value. */
    const hbip_lanes past =
        (start - hbip_floats(whole)) * s->inverse_scale + (1 - s->inverse_scale);
    const hbip_lanes a = hbip_pick(window, index);
    const hbip_lanes b = hbip_pick(window, index + 1);
    const hbip_lanes means = a + hbip_at_least(past, 0) * (b - a);
    if (reach == HBIP_MEETS_TWO)
        return means;
    return means + hbip_at_least(past - s->inverse_scale, 0) * (hbip_pick(window, index + 2) - b);
}

#endif
