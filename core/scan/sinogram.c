#include "sinogram.h"

#include "shape.h"

#include <math.h>

/* Rays that are averaged to see through the noise, and enough to measure it by. */
enum { RUN = 8, TRUSTED_RUN = 24 };
/* An object that leaves the field stays outside for one of these parts of the scan. */
enum { SECTORS = 16 };

/* Of the typical ray: air may be this far from zero. */
static const double drift = 0.08;
static const double significance = 4;
/* Of all runs: fewer may be accidents. */
static const double least_share = 0.02;
static const double least_overhang = 1.25;

double hbip_typical_ray(hbip_sinogram rays)
{
    double sizes = 0;
    double squares = 0;
    for (size_t i = 0; i < hbip_ray_count(rays); i++) {
        const double size = isnan(rays.values[i]) ? 0 : fabs((double)rays.values[i]);
        sizes += size;
        squares += size * size;
    }
    return sizes > 0 ? squares / sizes : 0;
}

/* The mean of a run of rays, or 0 if it could be air. Where the run
   is calmer than `noise`, as padding is, less will do. */
static double run_level(const float *values, size_t count, size_t stride, double typical,
                        double noise)
{
    double sum = 0;
    double squares = 0;
    double live = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i * stride];
        if (!isnan(value)) {
            sum += value;
            squares += value * value;
            live++;
        }
    }
    if (live == 0)
        return 0;
    const double mean = sum / live;
    const double scatter =
        live >= TRUSTED_RUN ? sqrt(fmax(squares / live - mean * mean, 0)) : noise;
    const double limit = drift * typical + significance * fmin(noise, scatter) / sqrt(live);
    return fabs(mean) > limit ? mean : 0;
}

double hbip_overhang(hbip_sinogram rays, double noise)
{
    const double typical = hbip_typical_ray(rays);
    const size_t run = hbip_smaller(hbip_larger(RUN, rays.views / SECTORS), rays.views);
    double edge = 0;
    for (size_t view = 0; view + run <= rays.views; view += run)
        for (size_t end = 0; end < 2 * rays.rows; end++) {
            const float *ray = hbip_ray_line(rays, view, end / 2) + end % 2 * (rays.detectors - 1);
            edge = fmax(edge, run_level(ray, run, rays.rows * rays.detectors, typical, noise));
        }
    if (edge == 0)
        return 1;
    const double chord = fmin(edge / typical, 0.99);
    return fmin(least_overhang / sqrt(1 - chord * chord), HBIP_MOST_OVERHANG);
}

bool hbip_has_negative_region(hbip_sinogram rays, double noise)
{
    const double typical = hbip_typical_ray(rays);
    const size_t runs = hbip_ray_count(rays) / RUN;
    size_t negative = 0;
    for (size_t i = 0; i < runs; i++)
        negative += run_level(rays.values + i * RUN, RUN, 1, typical, noise) < 0;
    return (double)negative > least_share * (double)runs;
}

void hbip_bin_rays(hbip_sinogram rays, size_t first_view, size_t views, size_t row, size_t bin,
                   float *binned)
{
    for (size_t b = 0; b < rays.detectors / bin; b++) {
        double sum = 0;
        for (size_t view = first_view; view < first_view + views; view++)
            for (size_t d = b * bin; d < (b + 1) * bin; d++)
                sum += hbip_ray_line(rays, view, row)[d];
        binned[b] = (float)(sum / (double)(bin * views));
    }
}

void hbip_subtract_offsets(hbip_sinogram rays, size_t row, const double *offsets)
{
    for (size_t view = 0; view < rays.views; view++) {
        float *line = hbip_ray_line(rays, view, row);
        for (size_t d = 0; d < rays.detectors; d++)
            line[d] -= (float)offsets[d];
    }
}

static void fill_line(float *line, size_t count, const float *previous)
{
    for (size_t first = 0; first < count; first++) {
        size_t end = first;
        while (end < count && isnan(line[end]))
            end++;
        for (size_t d = first; d < end; d++) {
            if (end - first == count) {
                line[d] = previous ? previous[d] : 0;
                continue;
            }
            const float left = line[first > 0 ? first - 1 : end];
            const float right = end < count ? line[end] : left;
            line[d] = left + (right - left) * (float)(d + 1 - first) / (float)(end + 1 - first);
        }
        first = end;
    }
}

void hbip_fill_dead_rays(hbip_sinogram rays)
{
#pragma omp parallel for
    for (size_t row = 0; row < rays.rows; row++)
        for (size_t view = 0; view < rays.views; view++)
            fill_line(hbip_ray_line(rays, view, row), rays.detectors,
                      view > 0 ? hbip_ray_line(rays, view - 1, row) : NULL);
}
