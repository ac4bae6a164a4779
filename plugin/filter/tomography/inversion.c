#include "inversion.h"

#include "frames.h"
#include "lbfgs.h"
#include "memory.h"
#include "pilot.h"
#include "unevenness.h"

#include <stdlib.h>

/* By total order. Slopes cost most, as in total variation; the rest keeps ramps from stepping. */
static const double framelet_weights[] = {0, 1, 0.5, 1, 1, 1, 1};

/* These were fitted on simulated scans, in the unit below. Steering lowers the cost of edges, and
   so allows a stronger prior. Neighbouring slices do part of its work, and so need a weaker one. */
static const double usual_lambda = 4, tv_lambda = 5.7, unsteered_share = 0.55, stacked_share = 0.58;
static const double usual_eta = 0.01;
/* The rough estimates: the first one's share of lambda, and the share of the time that each takes.
 */
enum { ROUGH_SOLVES = 2 };
static const double first_lambda = 0.6, rough_share = 0.25;
/* Their tolerance is this multiple of the final one, within bounds. */
static const double roughness = 70, least_rough = 1, most_rough = 4;
/* Total variation keeps the finest detail, and the framelet averages more noise away. The first is
   better once slices help each other this much. */
static const double least_coupling_for_tv = 0.7;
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
    if (isnan(prior->z_weight))
        prior->z_weight = 1 / sqrt(fmax(z_aspect, 1));
    const double coupling = fmin(prior->z_weight, 1) * (1 - 1 / (double)plan->scan.rows);
    if (prior->frame == HBIP_UNSET)
        prior->frame = coupling > least_coupling_for_tv ? HBIP_GRADIENT : HBIP_FRAMELET;
    if (prior->prior_on == HBIP_UNSET)
        prior->prior_on = HBIP_ON_INTENSITY;
    if (isnan(prior->eta))
        prior->eta = usual_eta;
    if (isnan(prior->lambda))
        prior->lambda = (prior->frame == HBIP_GRADIENT ? tv_lambda : usual_lambda) *
                        (plan->steered ? 1 : unsteered_share) *
                        (1 - coupling * (1 - stacked_share));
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

/* What the solves of one inversion share. */
typedef struct {
    const hbip_scan_plan *plan;
    hbip_sinogram rays;
    hbip_problem problem;
    hbip_solver *solver;
    float *u;
    hbip_error *error;
} inversion;

static hbip_status even_out_pixels(const inversion *v)
{
    float *fitted = hbip_allocate(hbip_ray_count(v->rays), sizeof *fitted);
    if (!fitted)
        return hbip_out_of_memory(v->error);
    hbip_operator *model = v->problem.model;
    hbip_status status = model->slots->forward(model, v->u, fitted, v->error);
    if (status == HBIP_OK)
        status = hbip_even_out_pixels(v->rays, v->plan->scan.center, fitted,
                                      v->problem.data.weights, v->problem.data.unit, v->error);
    free(fitted);
    return status;
}

/* Makes a rough estimate, and learns from it the detector's offsets and the direction of edges. */
static hbip_status learn(inversion *v, const hbip_control *control, int round)
{
    hbip_leg part = {control->monitor, round * rough_share, (round + 1) * rough_share};
    const double tolerance = fmin(fmax(roughness * control->tolerance, least_rough), most_rough);
    const hbip_control rough = {control->max_iterations, tolerance, hbip_leg_monitor(&part)};
    hbip_penalty *penalty = &v->problem.penalty;
    const double lambda = penalty->lambda;
    penalty->lambda *= round == 0 ? first_lambda : 1;
    hbip_outcome outcome;
    hbip_status status = hbip_solver_complete(v->solver, &rough, v->u, &outcome, v->error);
    penalty->lambda = lambda;
    if (status == HBIP_OK && v->plan->evened)
        status = even_out_pixels(v);
    const hbip_prior_settings *prior = &v->plan->prior;
    const hbip_steering_style style = {
        .edge = 0.08, .spread = 0.05, .z_weight = prior->z_weight, .relief = 3.5, .pooling = 2};
    penalty->along = hbip_slope_weight(prior);
    return status ? status : hbip_learn_steering(v->solver, penalty, &style, v->u, v->error);
}

static hbip_status solve(inversion *v, hbip_shape grid, const hbip_control *control,
                         hbip_outcome *outcome)
{
    const hbip_scan_plan *plan = v->plan;
    hbip_problem *problem = &v->problem;
    hbip_status status = hbip_radon_create(&plan->scan, grid, &problem->model, v->error);
    if (status == HBIP_OK)
        status = hbip_prior_create(&plan->prior, problem, v->error);
    if (plan->any_sign)
        problem->unknown = HBIP_SIGNED;
    if (status == HBIP_OK)
        status = hbip_lbfgs_create(problem, &v->solver, v->error);
    const int rounds = plan->steered ? ROUGH_SOLVES : 0;
    for (int round = 0; round < rounds && status == HBIP_OK; round++)
        status = learn(v, control, round);
    hbip_leg last = {control->monitor, rounds * rough_share, 1};
    const hbip_control final = {control->max_iterations, control->tolerance,
                                hbip_leg_monitor(&last)};
    if (status == HBIP_OK)
        status = hbip_solver_complete(v->solver, &final, v->u, outcome, v->error);
    hbip_solver_destroy(v->solver);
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
        const hbip_data_term data = {
            .likelihood = HBIP_GAUSSIAN, .values = rays.values, .unit = unit, .weights = weights};
        inversion v = {plan, rays, {.data = data}, .u = u, .error = error};
        lift_start(plan, hbip_voxels(grid), u);
        status = solve(&v, grid, control, outcome);
        for (size_t i = 0; i < hbip_voxels(grid); i++)
            u[i] *= (float)unit;
    }
    free(weights);
    return status;
}
