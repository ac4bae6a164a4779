#include "unevenness.h"

#include "memory.h"
#include "parallel.h"
#include "quantile.h"
#include "shape.h"

#include <math.h>
#include <stdlib.h>

enum { ARRAYS = 3, TREND_REACH = 12 };

/* Of a standard normal variable. */
static const double median_square = 0.455;
/* Of the noise's variance: offsets that add less than this may be chance, and do little harm. */
static const double chance = 2;
/* In deviations. A residual that asks for more has another cause. */
static const double widest_offset = 3;

typedef struct {
    hbip_sinogram rays;
    const float *fitted, *weights;
    double center, unit;
    double *scratch;
} evening;

/* For each pixel over all views: the sum of its weights, and of its weighted residuals. */
static void add_views(const evening *e, size_t row, double *weight, double *residual)
{
    for (size_t d = 0; d < e->rays.detectors; d++)
        weight[d] = residual[d] = 0;
    for (size_t view = 0; view < e->rays.views; view++) {
        const size_t first = (view * e->rays.rows + row) * e->rays.detectors;
        for (size_t d = 0; d < e->rays.detectors; d++) {
            const size_t i = first + d;
            weight[d] += e->weights[i];
            residual[d] += e->weights[i] * (e->rays.values[i] / e->unit - e->fitted[i]);
        }
    }
}

/* What many neighbours share is a background that the model lacks, and no pixel's own offset. */
static void remove_trend(size_t pixels, const double *weight, double *residual, double *trend)
{
    for (size_t d = 0; d < pixels; d++) {
        double sum = 0;
        double total = 0;
        for (size_t i = d - hbip_smaller(d, TREND_REACH); i < pixels && i <= d + TREND_REACH; i++) {
            sum += residual[i];
            total += weight[i];
        }
        trend[d] = total > 0 ? sum / total : 0;
    }
    for (size_t d = 0; d < pixels; d++)
        residual[d] -= weight[d] * trend[d];
}

/* A pixel's mean residual has the variance of the offsets plus 1 / weight. It is measured by second
   differences, which cancel a smooth misfit, less their mirror images, which cancel what is missed
   of a round object. */
static double offset_variance(const evening *e, const double *weight, const double *residual,
                              double *estimates)
{
    static const double taps[] = {1, -2, 1};
    const double gain = 12; /* The sum of their squares on both sides. */
    const size_t twice_center = (size_t)fmax(round(2 * e->center), 0);
    size_t count = 0;
    for (size_t d = 0; 2 * (d + 2) < twice_center; d++) {
        if (twice_center - d >= e->rays.detectors)
            continue;
        double contrast = 0;
        double noise = 0;
        for (size_t k = 0; k < 3; k++) {
            const size_t own = d + k;
            const size_t mirror = twice_center - own;
            contrast += taps[k] * (residual[own] / weight[own] - residual[mirror] / weight[mirror]);
            noise += taps[k] * taps[k] * (1 / weight[own] + 1 / weight[mirror]);
        }
        if (isfinite(noise))
            estimates[count++] = (contrast * contrast / median_square - chance * noise) / gain;
    }
    return count ? hbip_quantile(estimates, count, 0.5) : 0;
}

static void even_out_row(void *context, size_t row, int thread, double *sums)
{
    (void)sums;
    const evening *e = context;
    const size_t pixels = e->rays.detectors;
    double *weight = e->scratch + (size_t)thread * ARRAYS * pixels;
    double *residual = weight + pixels;
    double *offset = residual + pixels;
    add_views(e, row, weight, residual);
    remove_trend(pixels, weight, residual, offset);
    const double variance = offset_variance(e, weight, residual, offset);
    if (!(variance > 0))
        return;
    for (size_t d = 0; d < pixels; d++) {
        const double likely = residual[d] / (weight[d] + 1 / variance);
        offset[d] = e->unit * copysign(fmin(fabs(likely), widest_offset * sqrt(variance)), likely);
    }
    hbip_subtract_offsets(e->rays, row, offset);
}

hbip_status hbip_even_out_pixels(hbip_sinogram rays, double center, const float *fitted,
                                 const float *weights, double unit, hbip_error *error)
{
    const int threads = hbip_threads();
    evening e = {rays,    fitted,
                 weights, center,
                 unit,    hbip_allocate((size_t)threads * ARRAYS * rays.detectors, sizeof(double))};
    if (!e.scratch)
        return hbip_out_of_memory(error);
    hbip_for_tasks(rays.rows, threads, even_out_row, &e, 0, NULL);
    free(e.scratch);
    return HBIP_OK;
}
