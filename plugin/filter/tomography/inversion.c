#include "inversion.h"

#include "frames.h"
#include "lbfgs.h"
#include "memory.h"

#include <stdlib.h>

/* By total order. Slopes cost most, as in total variation; the rest keeps ramps from stepping. */
static const double framelet_weights[] = {0, 1, 0.5, 1, 1, 1, 1};

/* These were fitted on simulated scans, in the unit below. Steering lowers the cost of edges, and
   so allows a stronger prior. */
static const double steered_lambda = 4, plain_lambda = 2.2, usual_eta = 0.01, least_edge = 0.08;
/* The first estimate: its share of lambda, its tolerance, and its share of the time. */
static const double rough_lambda = 0.6, rough_tolerance = 1, rough_share = 0.35;
/* The start: its blur in pixels, and its floor in typical voxels. */
static const double start_blur = 1, least_start = 0.02;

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
        prior->eta = usual_eta;
    if (isnan(prior->lambda))
        prior->lambda = plan->steered ? steered_lambda : plain_lambda;
    const hbip_prior_evidence evidence = {
        .signal = 1, .noise = 1, .psf_norm = 1, .z_aspect = z_aspect > 0 ? z_aspect : 1};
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
        plan->any_sign ? -INFINITY : least_start * plan->typical / (double)plan->scan.detectors;
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        u[i] = (float)(fmax(u[i], least) / unit);
}

/* One of several solves that share a progress bar. */
typedef struct {
    hbip_monitor whole;
    double begin, end;
} leg;

static bool report_leg(void *context, double fraction)
{
    const leg *self = context;
    return self->whole.report(self->whole.context,
                              self->begin + fraction * (self->end - self->begin));
}

/* Makes a rough estimate under a weaker prior, and turns the frame along its edges. */
static hbip_status steer(hbip_problem *problem, hbip_solver *solver, const hbip_control *control,
                         float *u, hbip_error *error)
{
    leg first = {control->monitor, 0, rough_share};
    const hbip_control rough = {.max_iterations = control->max_iterations,
                                .tolerance = rough_tolerance,
                                .monitor = {report_leg, &first}};
    const double lambda = problem->penalty.lambda;
    problem->penalty.lambda *= rough_lambda;
    hbip_outcome outcome;
    const hbip_status status = hbip_solver_complete(solver, &rough, u, &outcome, error);
    problem->penalty.lambda = lambda;
    return status == HBIP_OK ? hbip_frame_steer(problem->frame, u, least_edge, error) : status;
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
    leg last = {control->monitor, plan->steered ? rough_share : 0, 1};
    hbip_control final = *control;
    final.monitor = (hbip_monitor){report_leg, &last};
    if (status == HBIP_OK)
        status = hbip_solver_complete(solver, &final, u, outcome, error);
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
    hbip_status status =
        hbip_filtered_back_projection(&plan->scan, rays.values, start_blur, grid, u, error);
    if (status == HBIP_OK) {
        hbip_problem problem = {.data = {.likelihood = HBIP_GAUSSIAN,
                                         .values = rays.values,
                                         .unit = unit,
                                         .weights = weights}};
        lift_start(plan, hbip_voxels(grid), u);
        status = solve(plan, &problem, grid, control, u, outcome, error);
        for (size_t i = 0; i < hbip_voxels(grid); i++)
            u[i] *= (float)unit;
    }
    free(weights);
    return status;
}
