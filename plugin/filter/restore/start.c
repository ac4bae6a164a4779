#include "start.h"

#include "far_light.h"
#include "pyramid.h"

#include <stdlib.h>

/* Relative to the mean signal, and in the data's unit. A voxel at zero could never leave it. */
static const double least_start = 0.05, least_signal = 1e-3;

typedef struct {
    size_t iterations;
    /* The data cannot tell at what depth an even layer lies. This keeps a background from being
       drawn to the depth of what is bright. */
    double z_slope;
} coarse_grid;

/* The first, the second, and all that are coarser. An iteration costs a third of a fine one, then a
   twelfth, and next to nothing below that. */
static const coarse_grid grids[] = {{36, 0.35}, {40, 3}, {100, 1.5}};
/* Differences grow on a coarser grid, and eta with them. */
static const double coarse_eta = 2;
/* With less, the coarse solves put a stack's haze into its first and last slices. */
static const double least_z_weight = 0.35;

/* Without a blur, a sharp voxel that the start has smoothed by more than this many deviations of
   its noise would take hundreds of iterations to come back. */
static const double most_deviations = 4;

static void keep_near_data(hbip_restoration *restoration, double floor)
{
    const hbip_data_term *data = &restoration->problem.data;
    float *u = restoration->u;
#pragma omp parallel for
    for (size_t i = 0; i < hbip_voxels(restoration->window.outer); i++) {
        const double y = (data->values[i] - data->offset) / data->unit;
        if (!isfinite(y))
            continue;
        const double variance = data->likelihood == HBIP_GAUSSIAN ? 1 : fmax(y, 1) + data->shift;
        const double reach = most_deviations * sqrt(variance);
        u[i] = (float)fmax(fmin(fmax(u[i], y - reach), y + reach), floor);
    }
}

/* The data, smoothed by halving, with holes filled from their surroundings. */
static hbip_status start_from_data(hbip_restoration *restoration, const hbip_plan *plan,
                                   hbip_coarse_volume half, hbip_error *error)
{
    const hbip_data_term *data = &restoration->problem.data;
    if (!hbip_fill_holes(half))
        return hbip_out_of_memory(error);
    const double mean = (hbip_summarise(hbip_view(half)).mean - data->offset) / data->unit;
    const double floor = least_start * fmax(mean, least_signal);
    for (size_t i = 0; i < hbip_voxels(half.shape); i++) {
        const double value = (half.values[i] - data->offset) / data->unit;
        half.values[i] = (float)(value > floor ? value : floor);
    }
    const hbip_window window = hbip_whole_window(half.shape);
    hbip_double(half.values, &window, hbip_slices_to_bin(plan), &restoration->window,
                restoration->u);
    if (!plan->psf.values)
        keep_near_data(restoration, fmin(floor, 1));
    return HBIP_OK;
}

static coarse_grid grid_below(const hbip_plan *plan)
{
    return grids[hbip_smaller(plan->halvings, sizeof grids / sizeof *grids - 1)];
}

/* Its PSF is empty after a failed allocation. */
static hbip_plan coarser(const hbip_plan *plan)
{
    hbip_plan coarse = *plan;
    coarse.halvings++;
    coarse.psf = hbip_halve_psf(&plan->psf, hbip_slices_to_bin(plan));
    coarse.prior.eta *= coarse_eta;
    coarse.prior.steering = 0;
    coarse.prior.z_slope = grid_below(plan).z_slope;
    if (plan->psf.shape.z > 1)
        coarse.prior.z_weight = fmax(coarse.prior.z_weight, least_z_weight);
    /* The z weight goes with the root of a voxel's width over its depth. */
    coarse.prior.z_weight *= sqrt(2 / (double)hbip_slices_to_bin(plan));
    return coarse;
}

static hbip_status start_from_solve(hbip_restoration *restoration, const hbip_plan *plan,
                                    hbip_coarse_volume half, hbip_monitor monitor,
                                    hbip_error *error)
{
    const size_t slices = hbip_slices_to_bin(plan);
    hbip_plan coarse_plan = coarser(plan);
    if (!coarse_plan.psf.values)
        return hbip_out_of_memory(error);
    hbip_restoration coarse;
    hbip_status status = hbip_restoration_create(&coarse, &coarse_plan, hbip_view(half), error);
    if (status == HBIP_OK)
        status = hbip_start(&coarse, &coarse_plan, (hbip_monitor){0}, error);
    const hbip_control control = {grid_below(plan).iterations, 0, monitor};
    hbip_outcome outcome;
    if (status == HBIP_OK)
        status = hbip_solver_complete(coarse.solver, &control, coarse.u, &outcome, error);
    if (status == HBIP_OK)
        hbip_double(coarse.u, &coarse.window, slices, &restoration->window, restoration->u);
    if (status == HBIP_OK && !hbip_holds_all_light(plan))
        status = hbip_keep_far_light(restoration, &coarse, slices, error);
    hbip_restoration_release(&coarse);
    hbip_psf_free(&coarse_plan.psf);
    return status;
}

hbip_status hbip_start(hbip_restoration *restoration, const hbip_plan *plan, hbip_monitor monitor,
                       hbip_error *error)
{
    const hbip_coarse_volume half =
        hbip_halve((hbip_volume){restoration->problem.data.values, restoration->window.inner},
                   hbip_slices_to_bin(plan));
    if (!half.values)
        return hbip_out_of_memory(error);
    const hbip_status status = hbip_has_wide_blur(plan)
                                   ? start_from_solve(restoration, plan, half, monitor, error)
                                   : start_from_data(restoration, plan, half, error);
    free(half.values);
    return status;
}
