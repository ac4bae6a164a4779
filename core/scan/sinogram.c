#include "sinogram.h"

#include "shape.h"

#include <math.h>

/* Rays that are averaged to see through the noise. */
enum { RUN = 8 };

/* Of the typical ray: air may be this far from zero. */
static const double drift = 0.08;
static const double significance = 4;
/* Of all runs: fewer may be accidents. */
static const double least_share = 0.02;
static const double least_overhang = 1.25, most_overhang = 2;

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

/* NaN if all are dead. */
static double live_mean(const float *values, size_t count, size_t stride)
{
    double sum = 0;
    double live = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i * stride]) ? 0 : values[i * stride];
        live += !isnan(values[i * stride]);
    }
    return live > 0 ? sum / live : NAN;
}

static double air_limit(double typical, double noise)
{
    return drift * typical + significance * noise / sqrt(RUN);
}

double hbip_overhang(hbip_sinogram rays, double noise)
{
    const double typical = hbip_typical_ray(rays);
    const size_t run = hbip_smaller(RUN, rays.views);
    double edge = 0;
    for (size_t view = 0; view + run <= rays.views; view += run)
        for (size_t end = 0; end < 2 * rays.rows; end++) {
            const float *ray = hbip_ray_line(rays, view, end / 2) + end % 2 * (rays.detectors - 1);
            edge = fmax(edge, live_mean(ray, run, rays.rows * rays.detectors));
        }
    if (edge <= air_limit(typical, noise))
        return 1;
    const double chord = fmin(edge / typical, 0.99);
    return fmin(least_overhang / sqrt(1 - chord * chord), most_overhang);
}

bool hbip_has_negative_region(hbip_sinogram rays, double noise)
{
    const double limit = air_limit(hbip_typical_ray(rays), noise);
    const size_t runs = hbip_ray_count(rays) / RUN;
    size_t negative = 0;
    for (size_t i = 0; i < runs; i++)
        negative += live_mean(rays.values + i * RUN, RUN, 1) < -limit;
    return (double)negative > least_share * (double)runs;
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
