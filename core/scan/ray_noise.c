/* Second differences across both views and detectors cancel most of the object, and all stripes.
   Their size in small patches is then fitted against the patches' level. */
#include "ray_noise.h"

#include "memory.h"
#include "quantile.h"
#include "shape.h"

#include <math.h>
#include <stdlib.h>

enum { PATCH = 6, BINS = 8, MOST_PATCHES = 20000 };
/* Noise that the detector or a filter has smoothed shows its strength in bins of this many rays. */
enum { WIDE_BIN = 4, WIDEST_BIN = 8, LEAST_BINNED_PATCHES = 50 };

/* The variance may grow by at most e to this power. */
static const double most_exponent = 6;
/* Of the upper quartile's variance: a quieter patch was masked or padded. */
static const double least_variance = 2e-3;
/* Noise is the same at any lag between views. What grows by more than this is the object. */
static const double most_motion = 1.5;
/* Of the variance: less of a rise in bins is chance. */
static const double least_smoothing = 1.3;

typedef struct {
    double level, variance;
} patch;

typedef struct {
    patch *patch;
    double *scratch;
    size_t count;
} patch_list;

static double growth_factor(const hbip_ray_noise *noise, double value)
{
    const double exponent = noise->growth * fmax(value, 0);
    return noise->emission ? 1 + exponent : exp(fmin(exponent, most_exponent));
}

double hbip_ray_variance(const hbip_ray_noise *noise, double value)
{
    return noise->deviation * noise->deviation * growth_factor(noise, value) +
           noise->floor * noise->floor;
}

static double curvature(const float *first)
{
    return (double)first[0] - 2.0 * first[1] + first[2];
}

/* NaN if it touches a dead ray. The mean size gives edges less say than the mean square would. */
static patch measure(const float *corner, size_t view_stride, size_t lag)
{
    const size_t step = lag * view_stride;
    double level = 0;
    double size = 0;
    for (size_t i = 0; i < PATCH * PATCH; i++) {
        const float *ray = corner + i / PATCH * view_stride + i % PATCH;
        level += ray[step + 1];
        size += fabs(curvature(ray) - 2 * curvature(ray + step) + curvature(ray + 2 * step));
    }
    const double deviation = sqrt(M_PI / 2) * size / (6 * PATCH * PATCH);
    return (patch){level / (PATCH * PATCH), deviation * deviation};
}

static double variance_quantile(const patch_list *list, double fraction)
{
    for (size_t i = 0; i < list->count; i++)
        list->scratch[i] = list->patch[i].variance;
    return list->count ? hbip_quantile(list->scratch, list->count, fraction) : 0;
}

/* Returns the median variance. */
static double collect(hbip_sinogram rays, size_t lag, patch_list *list)
{
    const size_t down = (rays.views - hbip_smaller(2 * lag, rays.views)) / PATCH;
    const size_t across = (rays.detectors - hbip_smaller(2, rays.detectors)) / PATCH;
    const size_t total = down * across * rays.rows;
    const size_t taken = hbip_smaller(total, MOST_PATCHES);
    list->count = 0;
    for (size_t k = 0; k < taken; k++) {
        const size_t i = k * total / taken;
        const float *line = hbip_ray_line(rays, i / across % down * PATCH, i / across / down);
        const patch found = measure(line + i % across * PATCH, rays.rows * rays.detectors, lag);
        if (found.variance > 0)
            list->patch[list->count++] = found;
    }
    const double least = least_variance * variance_quantile(list, 0.75);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->patch[i].variance >= least)
            list->patch[kept++] = list->patch[i];
    list->count = kept;
    return variance_quantile(list, 0.5);
}

static int by_level(const void *a, const void *b)
{
    const double x = ((const patch *)a)->level;
    const double y = ((const patch *)b)->level;
    return (x > y) - (x < y);
}

/* The median slope between bins of level that lie well apart, so that the many bins of air
   do not outvote the object. */
static double fit_growth(patch_list *list, bool emission)
{
    const size_t size = list->count / BINS;
    if (size == 0)
        return 0;
    qsort(list->patch, list->count, sizeof *list->patch, by_level);
    patch bin[BINS];
    for (size_t b = 0; b < BINS; b++) {
        const patch_list part = {list->patch + b * size, list->scratch, size};
        bin[b] = (patch){fmax(part.patch[size / 2].level, 0), variance_quantile(&part, 0.5)};
    }
    const double range = bin[BINS - 1].level - bin[0].level;
    double slopes[BINS * BINS];
    size_t count = 0;
    for (size_t a = 0; a < BINS; a++)
        for (size_t b = a + 1; b < BINS; b++) {
            const double span = bin[b].level - bin[a].level;
            const double rise = emission ? (bin[b].variance - bin[a].variance) / bin[0].variance
                                         : log(bin[b].variance / bin[a].variance);
            if (span > range / 3)
                slopes[count++] = rise / span;
        }
    if (count == 0)
        return 0;
    const double most = (emission ? exp(most_exponent) : most_exponent) / bin[BINS - 1].level;
    return fmin(fmax(hbip_quantile(slopes, count, 0.5), 0), most);
}

static double variance_in_air(const hbip_ray_noise *noise, patch_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        list->patch[i].variance /= growth_factor(noise, list->patch[i].level);
    return variance_quantile(list, 0.5);
}

/* That of the white noise which would be as strong in bins of so many views, or 0 if the object
   hides it. The bins are wider than anything moves between them, or motion would look like noise.
 */
static double binned_variance(hbip_sinogram rays, size_t views, double motion,
                              const hbip_ray_noise *noise, patch_list *list, float *scratch)
{
    const size_t bin = (size_t)fmax(ceil(motion * (double)views), WIDE_BIN);
    if (bin > WIDEST_BIN)
        return 0;
    const hbip_sinogram binned = {scratch, rays.views / views, rays.rows, rays.detectors / bin};
    for (size_t view = 0; view < binned.views; view++)
        for (size_t row = 0; row < rays.rows; row++)
            hbip_bin_rays(rays, view * views, views, row, bin, hbip_ray_line(binned, view, row));
    const double with_motion = collect(binned, 2, list);
    const bool still = with_motion < most_motion * collect(binned, 1, list);
    return still && list->count >= LEAST_BINNED_PATCHES
               ? (double)(bin * views) * variance_in_air(noise, list)
               : 0;
}

static void estimate(hbip_sinogram rays, double motion, hbip_ray_noise *noise, patch_list *list,
                     float *scratch)
{
    collect(rays, 1, list);
    if (isnan(noise->growth))
        noise->growth = fit_growth(list, noise->emission);
    if (!isnan(noise->deviation))
        return;
    double variance = variance_in_air(noise, list);
    for (size_t views = 1; views <= WIDE_BIN; views *= WIDE_BIN) {
        const double binned = binned_variance(rays, views, motion, noise, list, scratch);
        if (binned > least_smoothing * variance)
            variance = binned;
    }
    noise->deviation = sqrt(variance);
}

hbip_status hbip_ray_noise_estimate(hbip_sinogram rays, double angle_step, hbip_ray_noise *noise,
                                    hbip_error *error)
{
    patch_list list = {hbip_allocate(MOST_PATCHES, sizeof(patch)),
                       hbip_allocate(MOST_PATCHES, sizeof(double)), 0};
    float *scratch = hbip_allocate(hbip_ray_count(rays) / WIDE_BIN + 1, sizeof *scratch);
    const bool allocated = list.patch && list.scratch && scratch;
    if (allocated)
        estimate(rays, angle_step * (double)rays.detectors / 2, noise, &list, scratch);
    free(list.patch);
    free(list.scratch);
    free(scratch);
    return allocated ? HBIP_OK : hbip_out_of_memory(error);
}

void hbip_weigh_rays(hbip_sinogram rays, const hbip_ray_noise *noise, double unit, float *weights)
{
#pragma omp parallel for
    for (size_t line = 0; line < rays.views * rays.rows; line++) {
        const float *y = rays.values + line * rays.detectors;
        for (size_t d = 0; d < rays.detectors; d++) {
            /* A weight that followed the ray's own noise would favour the low values. */
            const double local =
                ((double)y[d - (d > 0)] + y[d] + y[d + (d + 1 < rays.detectors)]) / 3;
            const double variance = hbip_ray_variance(noise, isnan(local) ? y[d] : local);
            weights[line * rays.detectors + d] = isnan(y[d]) ? 0 : (float)(unit * unit / variance);
        }
    }
}
