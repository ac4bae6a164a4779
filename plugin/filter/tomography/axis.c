/* Around a wrong axis no slice fits the data, and the nearest one is smeared with arcs. So the axis
   is where the reconstruction's objective is least, for any beam and any angles. A binned copy is
   tried across the whole detector, and finer ones near its best. */
#include "axis.h"

#include "frames.h"
#include "memory.h"

#include <stdlib.h>

/* In bins. */
enum { COARSEST = 32, FINE_ENOUGH = 128, MOST_FINAL_BIN = 4, MOST_MOVES = 8 };
/* The same for every trial, which keeps their objectives comparable. */
enum { ITERATIONS = 25 };

/* Of the detector, on either side: an axis there would see too little. */
static const double margin = 0.06;
/* What a wrong axis may gain: in nats from noise, as a share of the objective from solves that are
   cut short, and as a share of the misfit that no slice explains. */
static const double chance = 2, unconverged = 0.002, systematic = 0.03;

/* The axis must not depend on the prior that the user is trying. */
static const hbip_prior_settings trial_prior = {
    .frame = HBIP_GRADIENT, .levels = 1, .prior_on = HBIP_ON_INTENSITY, .lambda = 2, .eta = 0.1};

/* A binned sinogram, and a grid that is the same for every axis that is tried on it. */
typedef struct {
    hbip_scan_plan plan;
    double bin; /* In detector pixels. */
    hbip_sinogram rays;
    double *angles;
    float *u;
    hbip_monitor monitor;
    double fraction;
    double unexplained; /* The least data term so far, beyond what the noise accounts for. */
    hbip_status status;
    hbip_error *error;
} level;

/* In place. Projection is linear, so the mean of slices has the mean of their sinograms. */
static hbip_sinogram average_rows(hbip_sinogram rays)
{
    const hbip_sinogram mean = {rays.values, rays.views, 1, rays.detectors};
    for (size_t view = 0; view < rays.views; view++)
        for (size_t d = 0; d < rays.detectors; d++) {
            float sum = 0;
            for (size_t row = 0; row < rays.rows; row++)
                sum += hbip_ray_line(rays, view, row)[d];
            hbip_ray_line(mean, view, 0)[d] = sum / (float)rays.rows;
        }
    return mean;
}

static double in_bins(const level *l, double center)
{
    return (center + 0.5) / l->bin - 0.5;
}

static void plan_level(level *l, const hbip_scan_plan *full, double averaged, double overhang)
{
    hbip_scan_plan *plan = &l->plan;
    *plan = *full;
    plan->scan =
        (hbip_scan){.beam = full->scan.beam == HBIP_CONE_BEAM ? HBIP_FAN_BEAM : full->scan.beam,
                    .views = l->rays.views,
                    .rows = 1,
                    .detectors = l->rays.detectors,
                    .angles = l->angles,
                    .center = in_bins(l, full->scan.center),
                    .source_axis = full->scan.source_axis / l->bin};
    plan->width = hbip_grid_width(&plan->scan, overhang) + 2;
    plan->noise.deviation /= sqrt(averaged);
    plan->noise.floor = plan->typical / (double)l->rays.detectors;
    plan->prior = trial_prior;
    plan->steered = false;
    /* With few angles, negative values could explain any axis away. */
    plan->any_sign = false;
}

static void open_level(level *l, const hbip_scan_plan *full, hbip_sinogram rays, size_t bin,
                       double overhang)
{
    const size_t bins = rays.detectors / bin;
    const size_t views = hbip_smaller(rays.views, bins);
    l->bin = (double)bin;
    l->unexplained = INFINITY;
    l->rays = (hbip_sinogram){hbip_allocate(views * bins, sizeof(float)), views, 1, bins};
    l->angles = hbip_allocate(views, sizeof *l->angles);
    plan_level(l, full, (double)(bin * rays.views) / (double)views, overhang);
    l->u = hbip_allocate(l->plan.width * l->plan.width, sizeof *l->u);
    if (!l->rays.values || !l->angles || !l->u) {
        l->status = hbip_out_of_memory(l->error);
        return;
    }
    for (size_t v = 0; v < views; v++) {
        const double *angles = full->scan.angles;
        const size_t first = v * rays.views / views;
        /* Averaging blurs the slice around the axis, but must not bridge a gap in the scan. */
        size_t end = (v + 1) * rays.views / views;
        while (angles[end - 1] - angles[first] > 2 * M_PI / (double)bins)
            end--;
        l->angles[v] = (angles[first] + angles[end - 1]) / 2;
        hbip_bin_rays(rays, first, end - first, 0, bin, hbip_ray_line(l->rays, v, 0));
    }
}

static void close_level(level *l)
{
    free(l->rays.values);
    free(l->angles);
    free(l->u);
}

static bool report_level(void *context, double fraction)
{
    (void)fraction;
    const level *l = context;
    return l->monitor.report(l->monitor.context, l->fraction);
}

static double misfit(level *l, double center)
{
    if (l->status != HBIP_OK)
        return 0;
    l->plan.scan.center = in_bins(l, center);
    const hbip_control control = {ITERATIONS, 0, {report_level, l}};
    hbip_outcome outcome = {0};
    l->status = hbip_invert(&l->plan, l->rays, 1, &control, l->u, &outcome, l->error);
    l->unexplained =
        fmin(l->unexplained, fmax(outcome.value.data - (double)hbip_ray_count(l->rays) / 2, 0));
    return hbip_total(outcome.value);
}

/* Outwards from the middle, which wins a tie. */
static double search_widely(level *l, double middle)
{
    double best = middle;
    double least = INFINITY;
    const int steps = (int)((1 - 2 * margin) * middle / l->bin);
    for (int k = 0; k <= 2 * steps; k++) {
        const int step = k % 2 ? (k + 1) / 2 : -k / 2;
        const double value = misfit(l, middle + step * l->bin);
        if (value < least) {
            least = value;
            best = middle + step * l->bin;
        }
    }
    return best;
}

typedef struct {
    double center, least, curvature;
} valley;

/* Walks downhill, and fits a parabola to the last three steps. */
static valley descend(level *l, double center, double last)
{
    const double step = l->bin / 2;
    double f[] = {misfit(l, center - step), misfit(l, center), misfit(l, center + step)};
    for (int move = 0; move < MOST_MOVES && fmin(f[0], f[2]) < f[1]; move++) {
        const int side = f[0] < f[2] ? -1 : 1;
        center += side * step;
        f[1 - side] = f[1];
        f[1] = f[1 + side];
        f[1 + side] = misfit(l, center + side * step);
    }
    const double bend = f[0] - 2 * f[1] + f[2];
    const double shift = bend > 0 ? fmax(fmin((f[0] - f[2]) / (2 * bend), 1), -1) : 0;
    return (valley){fmax(fmin(center + shift * step, last), 0), f[1], bend / (step * step)};
}

/* Beyond its own steps the parabola says nothing: a narrow range of angles gives many dips. */
static double gain_over(level *l, valley found, double other)
{
    const double shift = found.center - other;
    return fabs(shift) > l->bin ? misfit(l, other) - found.least
                                : found.curvature * shift * shift / 2;
}

hbip_status hbip_find_axis(hbip_scan_plan *plan, hbip_sinogram rays, double overhang,
                           hbip_monitor monitor, hbip_error *error)
{
    const double last = (double)rays.detectors - 1;
    size_t bin = 1;
    while (rays.detectors / (2 * bin) >= COARSEST)
        bin *= 2;
    const size_t final_bin =
        hbip_smaller(hbip_larger(bin * COARSEST / FINE_ENOUGH, 1), MOST_FINAL_BIN);
    hbip_fill_dead_rays(rays);
    rays = average_rows(rays);

    level l = {.monitor = monitor, .error = error};
    plan->scan.center = last / 2;
    open_level(&l, plan, rays, bin, fmax(overhang, 1.5));
    valley found = {search_widely(&l, last / 2), 0, 0};
    close_level(&l);
    double gain = 0;
    do {
        bin = hbip_larger(bin / 2, 1);
        l.fraction = (double)final_bin / (double)(2 * bin);
        plan->scan.center = found.center;
        open_level(&l, plan, rays, bin, overhang);
        found = descend(&l, found.center, last);
        if (bin <= final_bin)
            gain = gain_over(&l, found, last / 2);
        close_level(&l);
    } while (bin > final_bin && l.status == HBIP_OK);

    const double doubt = chance + unconverged * found.least + systematic * l.unexplained;
    plan->scan.center = gain > doubt ? found.center : last / 2;
    return l.status;
}
