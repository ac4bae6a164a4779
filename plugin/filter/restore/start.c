#include "start.h"

#include "memory.h"
#include "pyramid.h"

#include <stdlib.h>

/* Relative to the mean signal, and in the data's unit. A voxel at zero could never leave it. */
static const double least_start = 0.05, least_signal = 1e-3;

/* An iteration on the half grid costs a fifth of a fine one, and next to nothing below that. */
enum { HALF_GRID_ITERATIONS = 40, COARSER_ITERATIONS = 100 };
static const double coarse_tolerance = 0.02;
/* Differences grow on a coarser grid, and eta with them. */
static const double coarse_eta = 2;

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
    hbip_double(half.values, &window, &restoration->window, restoration->u);
    return HBIP_OK;
}

/* Darkens the coarse voxels that lie in the fine grid. */
static void clear_near(hbip_restoration *coarse, const hbip_window *fine)
{
    hbip_window near = {.outer = coarse->window.outer};
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t corner = coarse->window.corner.along[axis];
        near.corner.along[axis] = corner - hbip_smaller(corner, fine->corner.along[axis] / 2);
        near.inner.along[axis] = hbip_smaller((fine->outer.along[axis] + 1) / 2,
                                              near.outer.along[axis] - near.corner.along[axis]);
    }
    for (size_t z = 0; z < near.inner.z; z++)
        for (size_t y = 0; y < near.inner.y; y++)
            memset(coarse->u + hbip_window_row(&near, z, y), 0, near.inner.x * sizeof *coarse->u);
}

/* The image of the coarse specimen beyond the fine grid becomes the fine problem's background. */
static hbip_status keep_far_light(hbip_restoration *fine, hbip_restoration *coarse,
                                  hbip_error *error)
{
    hbip_operator *model = coarse->problem.model;
    float *light = hbip_allocate(model->sites, sizeof *light);
    fine->far_light = hbip_allocate(fine->problem.model->sites, sizeof *light);
    fine->problem.data.background = fine->far_light;
    clear_near(coarse, &fine->window);
    const hbip_status status = light && fine->far_light
                                   ? model->slots->forward(model, coarse->u, light, error)
                                   : hbip_out_of_memory(error);
    if (status == HBIP_OK) {
        const hbip_window from = hbip_whole_window(coarse->window.inner);
        const hbip_window to = hbip_whole_window(fine->window.inner);
        hbip_double(light, &from, &to, fine->far_light);
    }
    free(light);
    return status;
}

static hbip_status start_from_solve(hbip_restoration *restoration, const hbip_plan *plan,
                                    hbip_coarse_volume half, hbip_monitor monitor,
                                    hbip_error *error)
{
    hbip_plan coarse_plan = *plan;
    coarse_plan.coarse = true;
    coarse_plan.psf = hbip_halve_psf(&plan->psf);
    if (!coarse_plan.psf.values)
        return hbip_out_of_memory(error);
    coarse_plan.prior.eta *= coarse_eta;
    hbip_restoration coarse;
    hbip_status status = hbip_restoration_create(&coarse, &coarse_plan, hbip_view(half), error);
    if (status == HBIP_OK)
        status = hbip_start(&coarse, &coarse_plan, (hbip_monitor){0}, error);
    const hbip_control control = {plan->coarse ? COARSER_ITERATIONS : HALF_GRID_ITERATIONS,
                                  coarse_tolerance, monitor};
    hbip_outcome outcome;
    if (status == HBIP_OK)
        status = hbip_solver_complete(coarse.solver, &control, coarse.u, &outcome, error);
    if (status == HBIP_OK) {
        hbip_double(coarse.u, &coarse.window, &restoration->window, restoration->u);
        status = plan->coarse ? HBIP_OK : keep_far_light(restoration, &coarse, error);
    }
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
    const hbip_status status = hbip_has_wide_blur(plan)
                                   ? start_from_solve(restoration, plan, half, monitor, error)
                                   : start_from_data(restoration, half, error);
    free(half.values);
    return status;
}
