#include "inversion.h"

#include "frames.h"
#include "lbfgs.h"
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>

/* By total order. Slopes cost most, as in total variation; the rest keeps ramps from stepping. */
static const double framelet_weights[] = {0, 1, 0.5, 1, 1, 1, 1};

/* The noise that a voxel would have if all others were known. In this unit the same lambda and eta
   serve any dose and any number of views. */
static double unit_of(const hbip_scan_plan *plan)
{
    return sqrt(hbip_ray_variance(&plan->noise, plan->typical) / (double)plan->scan.views);
}

void hbip_choose_scan_prior(hbip_scan_plan *plan, double z_aspect)
{
    hbip_prior_settings *prior = &plan->prior;
    prior->framelet = framelet_weights;
    if (isnan(prior->eta))
        prior->eta = 0.01;
    if (isnan(prior->lambda))
        prior->lambda = plan->steered ? 4 : 2.2;
    const hbip_prior_evidence evidence = {1, 1, 1, z_aspect > 0 ? z_aspect : 1};
    hbip_prior_resolve(prior, &evidence);
}

size_t hbip_grid_width(const hbip_scan *scan, double overhang)
{
    const double field = 2 * fmax(scan->center, (double)scan->detectors - 1 - scan->center) + 1;
    /* The corners must stay clear of the source. */
    const double most = scan->beam == HBIP_PARALLEL_BEAM ? INFINITY : 1.3 * scan->source_axis;
    return (size_t)lround(fmax(fmin(overhang * field, most), field));
}

/* A voxel that started at zero would stay there. */
static void lift_start(const hbip_scan_plan *plan, size_t count, float *u)
{
    const double unit = unit_of(plan);
    const double least =
        plan->any_sign ? -INFINITY : 0.02 * plan->typical / (double)plan->scan.detectors;
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        u[i] = (float)(fmax(u[i], least) / unit);
}

/* Makes a rough estimate under a weaker prior, and turns the frame along its edges. */
static hbip_status steer(hbip_problem *problem, hbip_solver *solver, const hbip_control *control,
                         float *u, hbip_error *error)
{
    hbip_control rough = *control;
    rough.tolerance = 3;
    const double lambda = problem->penalty.lambda;
    problem->penalty.lambda *= 0.6;
    hbip_outcome outcome;
    const hbip_status status = hbip_solver_complete(solver, &rough, u, &outcome, error);
    problem->penalty.lambda = lambda;
    return status == HBIP_OK ? hbip_frame_steer(problem->frame, u, 0.08, error) : status;
}

static hbip_status solve(const hbip_scan_plan *plan, hbip_problem *problem, hbip_shape grid,
                         const hbip_control *control, float *u, hbip_outcome *outcome,
                         hbip_error *error)
{
    hbip_solver *solver = NULL;
    hbip_status status = hbip_radon_create(&plan->scan, grid, &problem->model, error);
    if (status == HBIP_OK)
        status = hbip_prior_create(&plan->prior, problem, error);
    if (plan->any_sign)
        problem->unknown = HBIP_SIGNED;
    if (status == HBIP_OK)
        status = hbip_lbfgs_create(problem, &solver, error);
    if (status == HBIP_OK && plan->steered)
        status = steer(problem, solver, control, u, error);
    if (status == HBIP_OK)
        status = hbip_solver_complete(solver, control, u, outcome, error);
    hbip_solver_destroy(solver);
    hbip_prior_release(problem);
    hbip_operator_destroy(problem->model);
    return status;
}

hbip_status hbip_invert(const hbip_scan_plan *plan, hbip_sinogram rays, size_t planes,
                        const hbip_control *control, float *u, hbip_outcome *outcome,
                        hbip_error *error)
{
    const hbip_shape grid = {{planes, plan->width, plan->width}};
    if (!control) {
        hbip_fill_dead_rays(rays);
        return hbip_filtered_back_projection(&plan->scan, rays.values, 0, grid, u, error);
    }
    const double unit = unit_of(plan);
    float *weights = hbip_allocate(hbip_ray_count(rays), sizeof *weights);
    if (!weights)
        return hbip_out_of_memory(error);
    hbip_weigh_rays(rays, &plan->noise, unit, weights);
    hbip_fill_dead_rays(rays);
    hbip_status status = hbip_filtered_back_projection(&plan->scan, rays.values, 1, grid, u, error);
    if (status == HBIP_OK) {
        hbip_problem problem = {.data = {HBIP_GAUSSIAN, rays.values, 0, unit, weights}};
        lift_start(plan, hbip_voxels(grid), u);
        status = solve(plan, &problem, grid, control, u, outcome, error);
        for (size_t i = 0; i < hbip_voxels(grid); i++)
            u[i] *= (float)unit;
    }
    free(weights);
    return status;
}
