#include "extremes.h"

#include "shape.h"

#include <stdbool.h>

/* Short enough for a count that is as narrow as the values. */
enum { RUN = 1 << 30 };

HBIP_KERNEL static void add_run(hbip_extremes *extremes, const float *values, size_t count)
{
    float lowest = extremes->lowest, highest = extremes->highest;
    unsigned finite = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : finite)
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        const bool present = fabsf(value) <= FLT_MAX;
        lowest = hbip_lesser(present ? value : INFINITY, lowest);
        highest = hbip_greater(present ? value : -INFINITY, highest);
        finite += present;
    }
    *extremes = (hbip_extremes){lowest, highest, extremes->finite + finite};
}

hbip_extremes hbip_find_extremes(const float *values, size_t count)
{
    hbip_extremes extremes = {INFINITY, -INFINITY, 0};
    for (size_t first = 0; first < count; first += RUN)
        add_run(&extremes, values + first, hbip_smaller(RUN, count - first));
    return extremes;
}
