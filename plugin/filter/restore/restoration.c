#include "restoration.h"

#include "convolution.h"
#include "lbfgs.h"
#include "mask.h"
#include "memory.h"
#include "pilot.h"

#include <stdlib.h>

/* PSF widths: above the first the start is halved, and then until it is down to the second. */
enum { WIDE_BLUR = 20, COARSEST_BLUR = 6 };

/* What counts as the core of a PSF, and how far beyond the field a large one is solved for. */
static const hbip_shape near = {{4, 8, 8}}, solved = {{2, 8, 8}};
/* Voxels in the margin can stand in for so small a share of the light from beyond it. */
static const double negligible_light = 0.05;

/* Before steering a start from the data. A blurrier image would steer by the shape of the PSF. */
enum { PILOT_ITERATIONS = 15 };
/* Of the time, for the progress bar. */
static const double pilot_share = 0.35;

static bool is_near(size_t position, const hbip_psf *psf, int axis)
{
    const size_t centre = psf->shape.along[axis] / 2;
    return hbip_larger(position, centre) - hbip_smaller(position, centre) <= near.along[axis];
}

/* Whether nearly all the light is in the core. A PSF that has only a shape counts as wide. */
static bool is_compact(const hbip_psf *psf)
{
    double light = 0;
    for (size_t z = 0; psf->values && z < psf->shape.z; z++)
        for (size_t y = 0; is_near(z, psf, HBIP_Z) && y < psf->shape.y; y++)
            for (size_t x = 0; is_near(y, psf, HBIP_Y) && x < psf->shape.x; x++)
                light += is_near(x, psf, HBIP_X) ? psf->values[hbip_index(psf->shape, z, y, x)] : 0;
    return light > 1 - negligible_light;
}

double hbip_blur_norm(const hbip_plan *plan)
{
    const hbip_psf *psf = &plan->psf;
    double squares = psf->values ? 0 : 1;
    for (size_t i = 0; psf->values && i < hbip_voxels(psf->shape); i++)
        squares += (double)psf->values[i] * psf->values[i];
    return sqrt(squares);
}

bool hbip_has_wide_blur(const hbip_plan *plan)
{
    /* The first halving keeps every slice, so its grid is still too large to hold all the light. */
    if (plan->halvings > 0)
        return plan->halvings == 1 || plan->psf.shape.x > COARSEST_BLUR;
    return plan->psf.shape.x > WIDE_BLUR && !is_compact(&plan->psf);
}

bool hbip_holds_all_light(const hbip_plan *plan)
{
    return plan->halvings > 1 || (plan->halvings == 0 && plan->psf.shape.x <= WIDE_BLUR);
}

/* The grid holds all the specimen whose light reaches the field or, for a large PSF, the part that
   is near enough to show detail. It is then a whole number of coarse voxels. */
hbip_window hbip_restoration_window(const hbip_plan *plan, hbip_shape field)
{
    const hbip_shape psf = plan->psf.shape;
    hbip_shape margin = {{psf.z / 2, psf.y / 2, psf.x / 2}};
    if (hbip_holds_all_light(plan))
        return hbip_framed_window(field, margin);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        margin.along[axis] = hbip_smaller(hbip_round_up(margin.along[axis], 2), solved.along[axis]);
    hbip_window window = hbip_framed_window(field, margin);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        window.outer.along[axis] += margin.along[axis] > 0 ? field.along[axis] % 2 : 0;
    return window;
}

static hbip_status create_model(hbip_restoration *self, const hbip_plan *plan, hbip_volume volume,
                                hbip_error *error)
{
    hbip_operator **model = &self->problem.model;
    const hbip_psf *psf = &plan->psf;
    if (psf->values) {
        self->window = hbip_restoration_window(plan, volume.shape);
        return hbip_convolution_create(self->window, psf->values, psf->shape, model, error);
    }
    self->window = hbip_whole_window(volume.shape);
    const bool complete = hbip_summarise(volume).count == hbip_voxels(volume.shape);
    return hbip_mask_create(volume.shape, complete ? NULL : volume.values, model, error);
}

hbip_status hbip_restoration_create(hbip_restoration *self, const hbip_plan *plan,
                                    hbip_volume volume, hbip_error *error)
{
    *self = (hbip_restoration){.problem.data = plan->data};
    self->style = hbip_specimen_style(&plan->prior);
    self->pilot = hbip_has_wide_blur(plan) ? 0 : PILOT_ITERATIONS;
    self->problem.data.values = volume.values;
    hbip_status status = create_model(self, plan, volume, error);
    if (status == HBIP_OK)
        status = hbip_prior_create(&plan->prior, &self->problem, error);
    if (status == HBIP_OK)
        status = hbip_lbfgs_create(&self->problem, &self->solver, error);
    if (status != HBIP_OK)
        return status;
    self->u = hbip_allocate(hbip_voxels(self->window.outer), sizeof *self->u);
    return self->u ? HBIP_OK : hbip_out_of_memory(error);
}

hbip_status hbip_restoration_steer(hbip_restoration *self, hbip_monitor monitor, hbip_error *error)
{
    hbip_penalty *penalty = &self->problem.penalty;
    hbip_forget_steering(penalty);
    const hbip_control control = {self->pilot, 0, monitor};
    hbip_outcome outcome;
    const hbip_status status =
        self->pilot ? hbip_solver_complete(self->solver, &control, self->u, &outcome, error)
                    : HBIP_OK;
    return status != HBIP_OK || penalty->along == 0
               ? status
               : hbip_learn_steering(self->solver, penalty, &self->style, self->u, error);
}

hbip_status hbip_restoration_solve(hbip_restoration *self, size_t least,
                                   const hbip_control *control, hbip_outcome *outcome,
                                   hbip_error *error)
{
    hbip_forget_steering(&self->problem.penalty);
    const bool steered = self->problem.penalty.along > 0 && control->max_iterations > self->pilot;
    const size_t pilot = steered ? self->pilot : 0;
    const double share = pilot ? pilot_share : 0;
    hbip_leg first = {control->monitor, 0, share}, second = {control->monitor, share, 1};
    const hbip_control rest = {control->max_iterations - pilot, control->tolerance,
                               hbip_leg_monitor(&second)};
    hbip_status status =
        steered ? hbip_restoration_steer(self, hbip_leg_monitor(&first), error) : HBIP_OK;
    if (status != HBIP_OK)
        return status;
    status = hbip_solver_complete_after(least - hbip_smaller(least, pilot), self->solver, &rest,
                                        self->u, outcome, error);
    outcome->iterations += pilot;
    return status;
}

void hbip_restoration_drop_solver(hbip_restoration *self)
{
    hbip_solver_destroy(self->solver);
    self->solver = NULL;
}

static void release_problem(hbip_restoration *self)
{
    hbip_restoration_drop_solver(self);
    hbip_prior_release(&self->problem);
    hbip_operator_destroy(self->problem.model);
    free(self->far_light);
    self->far_light = NULL;
    self->problem = (hbip_problem){0};
}

void hbip_restoration_finish(hbip_restoration *self, double baseline, float *output)
{
    const double unit = self->problem.data.unit;
    /* First, so that the output's pages can take the place of the solver's. */
    release_problem(self);
    const hbip_shape field = self->window.inner;
#pragma omp parallel for
    for (size_t row = 0; row < field.z * field.y; row++) {
        const float *from = self->u + hbip_window_row(&self->window, row / field.y, row % field.y);
        for (size_t x = 0; x < field.x; x++)
            output[row * field.x + x] = (float)(baseline + unit * from[x]);
    }
}

void hbip_restoration_release(hbip_restoration *self)
{
    release_problem(self);
    free(self->u);
    self->u = NULL;
}
