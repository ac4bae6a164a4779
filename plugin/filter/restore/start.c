#include "start.h"

#include "memory.h"
#include "pyramid.h"

#include <stdlib.h>

/* Relative to the mean signal, and in the data's unit. A voxel at zero could never leave it. */
static const double least_start = 0.05, least_signal = 1e-3;

/* The width of a PSF above which a coarser solve repays its cost. */
enum { WIDE_BLUR = 20, COARSE_ITERATIONS = 80 };
static const double coarse_tolerance = 0.02;
/* Differences grow on a coarser grid, so the same smoothing takes a weaker prior. */
static const double coarse_lambda = 0.5, coarse_eta = 2;

/* The data, smoothed by halving, with holes filled from their surroundings. */
static hbip_status start_from_data(hbip_restoration *restoration, hbip_coarse_volume half,
                                   hbip_error *error)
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
    hbip_double(half.values, &window, 1, &restoration->window, restoration->u);
    return HBIP_OK;
}

static hbip_status start_from_solve(hbip_restoration *restoration, const hbip_plan *plan,
                                    hbip_coarse_volume half, hbip_monitor monitor,
                                    hbip_error *error)
{
    hbip_plan coarse_plan = *plan;
    coarse_plan.psf = hbip_halve_psf(&plan->psf);
    if (!coarse_plan.psf.values)
        return hbip_out_of_memory(error);
    coarse_plan.prior.lambda *= coarse_lambda;
    coarse_plan.prior.eta *= coarse_eta;
    hbip_restoration coarse;
    hbip_status status = hbip_restoration_create(&coarse, &coarse_plan, hbip_view(half), error);
    if (status == HBIP_OK)
        status = hbip_start(&coarse, &coarse_plan, (hbip_monitor){0}, error);
    const hbip_control control = {COARSE_ITERATIONS, coarse_tolerance, monitor};
    hbip_outcome outcome;
    if (status == HBIP_OK)
        status = hbip_solver_complete(coarse.solver, &control, coarse.u, &outcome, error);
    if (status == HBIP_OK)
        hbip_double(coarse.u, &coarse.window, 1, &restoration->window, restoration->u);
    hbip_restoration_release(&coarse);
    hbip_psf_free(&coarse_plan.psf);
    return status;
}

hbip_status hbip_start(hbip_restoration *restoration, const hbip_plan *plan, hbip_monitor monitor,
                       hbip_error *error)
{
    const hbip_coarse_volume half =
        hbip_halve((hbip_volume){restoration->problem.data.values, restoration->window.inner});
    if (!half.values)
        return hbip_out_of_memory(error);
    const bool wide_blur = plan->psf.shape.x > WIDE_BLUR;
    const hbip_status status = wide_blur ? start_from_solve(restoration, plan, half, monitor, error)
                                         : start_from_data(restoration, half, error);
    free(half.values);
    return status;
}
