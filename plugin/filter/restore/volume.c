#include "volume.h"

#include "parallel.h"
#include "real.h"

typedef struct {
    const float *values;
    double origin;
} moment_pass;

HBIP_KERNEL static void add_moments(void *context, size_t first, size_t count, double *sums)
{
    const moment_pass pass = *(const moment_pass *)context;
    double present = 0;
    double sum = 0;
    double squares = 0;
#pragma omp simd reduction(+ : present, sum, squares)
    for (size_t i = first; i < first + count; i++) {
        const double difference = isfinite(pass.values[i]) ? pass.values[i] - pass.origin : 0;
        present += isfinite(pass.values[i]) ? 1 : 0;
        sum += difference;
        squares += difference * difference;
    }
    sums[0] += present;
    sums[1] += sum;
    sums[2] += squares;
}

hbip_summary hbip_summarise(hbip_volume volume)
{
    const size_t n = hbip_voxels(volume.shape);
    size_t first = 0;
    while (first < n && !isfinite(volume.values[first]))
        first++;
    if (first == n)
        return (hbip_summary){0};
    /* Moments about one of the values are exactly 0 for a constant volume. */
    moment_pass pass = {volume.values, volume.values[first]};
    double sums[3];
    hbip_for_blocks(n, add_moments, &pass, 3, sums);
    const double shift = sums[1] / sums[0];
    return (hbip_summary){(size_t)sums[0], pass.origin + shift,
                          sqrt(fmax(sums[2] / sums[0] - shift * shift, 0))};
}
