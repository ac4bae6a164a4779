#include "newton_system.h"

#include "memory.h"
#include "parallel.h"
#include "preconditioner.h"

#include <stdlib.h>

/* Returns the number of runs of bands that share variances. `starts` may be NULL. */
static size_t find_runs(const hbip_problem *problem, size_t *starts)
{
    const hbip_operator *frame = problem->frame;
    size_t runs = 0;
    for (size_t b = 1; b <= frame->bands; b++) {
        const bool ends = b == frame->bands || problem->penalty.grouping == HBIP_GROUP_NONE ||
                          (frame->band && frame->band[b].level != frame->band[b - 1].level);
        runs += ends;
        if (ends && starts)
            starts[runs] = b;
    }
    return runs;
}

/* The caller frees the result, which the groups point to. */
static size_t *find_groups(const hbip_problem *problem, hbip_groups *groups)
{
    size_t *starts = calloc(problem->frame->bands + 1, sizeof *starts);
    *groups = (hbip_groups){starts, find_runs(problem, starts), problem->frame->sites};
    return starts;
}

static real *vector_of(size_t count, bool *allocated)
{
    real *vector = hbip_allocate_zeroed(count, sizeof *vector);
    *allocated = *allocated && vector;
    return vector;
}

hbip_status hbip_system_create(hbip_system *self, const hbip_problem *problem,
                               hbip_newton_settings settings, hbip_error *error)
{
    const size_t n = hbip_operator_inputs(problem->model);
    *self = (hbip_system){problem,
                          settings,
                          n,
                          hbip_operator_outputs(problem->model),
                          .coefficients = hbip_operator_outputs(problem->frame),
                          .streams = !settings.groups};
    if (settings.groups)
        self->groups = *settings.groups;
    else
        self->own_starts = find_groups(problem, &self->groups);
    bool allocated = self->groups.starts != NULL;
    self->step = vector_of(n, &allocated);
    self->gradient = vector_of(n, &allocated);
    self->residual = vector_of(n, &allocated);
    self->work = vector_of(n, &allocated);
    self->scratch = vector_of(2 * n, &allocated);
    if (!settings.inverse) {
        self->diagonal = vector_of(n, &allocated);
        self->scale = hbip_allocate(n, sizeof *self->scale);
        allocated = allocated && self->scale;
    }
    if (problem->unknown == HBIP_NONNEGATIVE && settings.discrepancy == 0) {
        self->multiplier = vector_of(n, &allocated);
        self->barrier = vector_of(n, &allocated);
    }
    if (settings.discrepancy > 0)
        self->last_update = vector_of(n, &allocated);
    self->misfit = vector_of(self->data, &allocated);
    self->weight = vector_of(self->data, &allocated);
    self->image = vector_of(2 * self->data, &allocated);
    if (!self->streams || !settings.alternate)
        self->z = vector_of(self->coefficients, &allocated);
    if (!self->streams)
        self->change = vector_of(self->coefficients, &allocated);
    if (!settings.alternate)
        self->p = vector_of(self->coefficients, &allocated);
    self->theta = vector_of(hbip_group_count(&self->groups), &allocated);
    self->roots = vector_of(problem->frame->bands, &allocated);
    if (!allocated)
        return hbip_out_of_memory(error);
    if (settings.inverse && !self->streams)
        return HBIP_OK;
    const hbip_status status = hbip_operator_prepare(problem->model, error);
    return status == HBIP_OK ? hbip_operator_prepare(problem->frame, error) : status;
}

void hbip_system_release(hbip_system *self)
{
    void *owned[] = {self->own_starts, self->step,        self->gradient, self->residual,
                     self->work,       self->scratch,     self->diagonal, self->multiplier,
                     self->barrier,    self->misfit,      self->weight,   self->image,
                     self->z,          self->change,      self->p,        self->theta,
                     self->roots,      self->last_update, self->scale};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
}

/* result = factor * a * b, or result += that. b may be NULL for 1. */
typedef struct {
    real factor;
    const real *a, *b;
    hbip_output_mode mode;
    real *result;
} product_pass;

HBIP_KERNEL static void product_block(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const product_pass pass = *(const product_pass *)context;
#pragma omp simd
    for (size_t i = first; i < first + count; i++)
        pass.result[i] = (pass.mode == HBIP_ADD ? pass.result[i] : 0) +
                         pass.factor * pass.a[i] * (pass.b ? pass.b[i] : 1);
}

static void product(size_t count, product_pass pass)
{
    hbip_for_blocks(count, product_block, &pass, 0, NULL);
}

static void whiten(const hbip_problem *problem, real *z)
{
    const real *precision = problem->penalty.precision;
    const size_t sites = problem->frame->sites;
    for (size_t b = 0; precision && b < problem->frame->bands; b++, z += sites)
        if (precision[b] != 1)
            product(sites, (product_pass){hbip_sqrt(precision[b]), z, NULL, HBIP_REPLACE, z});
}

hbip_status hbip_system_analyse(const hbip_problem *problem, const real *u, real *z,
                                hbip_error *error)
{
    const hbip_status status = problem->frame->slots->forward(problem->frame, u, z, error);
    if (status == HBIP_OK)
        whiten(problem, z);
    return status;
}

/* result = A' `data` + lambda D' C^(-1/2) change. Overwrites `change`. */
static hbip_status pull_back(hbip_system *self, const real *data, real *result, hbip_error *error)
{
    const hbip_problem *problem = self->problem;
    whiten(problem, self->change);
    hbip_status status = problem->model->slots->adjoint(problem->model, data, result, error);
    if (status == HBIP_OK)
        status = problem->frame->slots->adjoint(problem->frame, self->change, self->work, error);
    if (status == HBIP_OK)
        product(self->unknowns,
                (product_pass){(real)problem->penalty.lambda, self->work, NULL, HBIP_ADD, result});
    return status;
}

static void differentiate_data(void *context, size_t first, size_t count, double *sums)
{
    const hbip_system *self = context;
    const hbip_data_term *data = &self->problem->data;
    memcpy(self->weight + first, self->misfit + first, count * sizeof(real));
    sums[0] += hbip_rewrite_run(hbip_data_gradient(data), self->misfit + first, first, count);
    sums[1] += hbip_rewrite_run(hbip_data_curvature(data), self->weight + first, first, count);
}

hbip_status hbip_system_evaluate(hbip_system *self, const real *u, double *data, hbip_error *error)
{
    hbip_operator *model = self->problem->model;
    const hbip_status status = model->slots->forward(model, u, self->misfit, error);
    if (status != HBIP_OK)
        return status;
    double sums[2];
    hbip_for_blocks(self->data, differentiate_data, self, 2, sums);
    *data = sums[0];
    self->present = (size_t)sums[1];
    if (self->z)
        return hbip_system_analyse(self->problem, u, self->z, error);
    return hbip_operator_stream(self->problem->frame, u,
                                hbip_penalty_gradient(&self->problem->penalty), HBIP_ADD, NULL,
                                &self->penalty, error);
}

static hbip_scaled_curvature scaled_curvature(hbip_system *self)
{
    const hbip_penalty *penalty = &self->problem->penalty;
    for (size_t b = 0; b < self->problem->frame->bands; b++)
        self->roots[b] = hbip_sqrt(penalty->precision[b]);
    return (hbip_scaled_curvature){hbip_system_curvature(self), penalty->lambda, self->roots};
}

static hbip_status set_variances(hbip_system *self, const real *u, hbip_error *error)
{
    const hbip_penalty_survey survey = {&self->problem->penalty, self->problem->frame, self->theta};
    if (!self->z)
        return hbip_operator_inspect(self->problem->frame, u, hbip_penalty_variances(&survey),
                                     error);
    hbip_groups_variances(&self->groups, self->eta, self->z, self->theta);
    return HBIP_OK;
}

static hbip_status set_gradient(hbip_system *self, const real *u, hbip_error *error)
{
    if (!self->streams) {
        const hbip_curvature curvature = hbip_system_curvature(self);
        hbip_curvature_slope(&curvature, NULL, self->change);
        return pull_back(self, self->misfit, self->gradient, error);
    }
    hbip_operator *model = self->problem->model;
    const hbip_status status = model->slots->adjoint(model, self->misfit, self->gradient, error);
    if (status != HBIP_OK)
        return status;
    /* The slope is z times the weight of IAS. */
    hbip_scaled_curvature weight = scaled_curvature(self);
    weight.curvature.p = NULL;
    return hbip_operator_stream(self->problem->frame, u, hbip_curvature_rewrite(&weight), HBIP_ADD,
                                self->gradient, &(double){0}, error);
}

/* Whether the frame has one coefficient a voxel. The penalty's curvature then varies too much from
   one to the next for a filter to help. */
static bool is_pointwise(const hbip_system *self)
{
    return self->coefficients == self->unknowns;
}

/* The weight of IAS at a voxel, for such a frame. */
static real weight_at(const hbip_system *self, size_t i)
{
    const hbip_penalty *penalty = &self->problem->penalty;
    return (real)(penalty->lambda * M_SQRT1_2) * penalty->precision[i / self->groups.sites] /
           self->theta[i % hbip_group_count(&self->groups)];
}

/* Borrows the preconditioner of L-BFGS, and adds the curvature that is known voxel by voxel: the
   barrier's, and a pointwise penalty's. */
static hbip_status fit_diagonal(hbip_system *self, const real *u, hbip_error *error)
{
    hbip_problem rest = *self->problem;
    const bool pointwise = is_pointwise(self);
    rest.penalty.eta = self->eta;
    if (pointwise)
        rest.penalty.lambda = 0;
    hbip_preconditioner fitted = {.scale = self->scale};
    const hbip_status status =
        hbip_preconditioner_fit(&fitted, &rest, u, self->work, self->scratch, error);
    for (size_t i = 0; status == HBIP_OK && i < self->unknowns; i++) {
        /* Under u >= 0, it was fitted for x = sqrt u. */
        const real scale = hbip_widen(fitted.scale[i]) * (self->barrier ? 2 * hbip_sqrt(u[i]) : 1);
        const real known =
            (self->barrier ? self->barrier[i] : 0) + (pointwise ? weight_at(self, i) : 0);
        self->diagonal[i] = scale / hbip_sqrt(1 + known * scale * scale);
    }
    return status;
}

hbip_status hbip_system_linearise(hbip_system *self, const real *u, hbip_error *error)
{
    hbip_status status = set_variances(self, u, error);
    if (status == HBIP_OK)
        status = set_gradient(self, u, error);
    if (status != HBIP_OK)
        return status;
    for (size_t i = 0; self->barrier && i < self->unknowns; i++) {
        self->gradient[i] -= (real)self->mu / u[i];
        self->barrier[i] = self->multiplier[i] / u[i];
    }
    hbip_inverse *inverse = self->settings.inverse;
    if (!inverse)
        return fit_diagonal(self, u, error);
    const hbip_curvature curvature = hbip_system_curvature(self);
    return inverse->fit(inverse, self->problem->penalty.lambda, &curvature, self->barrier, error);
}

hbip_status hbip_system_multiply(void *context, const real *vector, real *result, hbip_error *error)
{
    hbip_system *self = context;
    hbip_operator *model = self->problem->model;
    hbip_status status = model->slots->forward(model, vector, self->image, error);
    if (status == HBIP_OK)
        status = hbip_system_analyse(self->problem, vector, self->change, error);
    if (status != HBIP_OK)
        return status;
    real *weighted = self->image + self->data;
    product(self->data, (product_pass){1, self->image, self->weight, HBIP_REPLACE, weighted});
    const hbip_curvature curvature = hbip_system_curvature(self);
    hbip_curvature_apply(&curvature, self->change);
    status = pull_back(self, weighted, result, error);
    if (status == HBIP_OK && self->barrier)
        product(self->unknowns, (product_pass){1, vector, self->barrier, HBIP_ADD, result});
    return status;
}

HBIP_KERNEL static double weigh_block(const void *weights, const hbip_block *block)
{
    const real *weight = (const real *)weights + block->first_site;
    for (size_t i = 0; i < block->sites; i++)
        block->values[i] *= weight[i];
    return 0;
}

/* The same product, block by block in the cache. */
static hbip_status multiply_streamed(void *context, const real *vector, real *result,
                                     hbip_error *error)
{
    hbip_system *self = context;
    const hbip_problem *problem = self->problem;
    const hbip_scaled_curvature curvature = scaled_curvature(self);
    double unused = 0;
    hbip_status status =
        hbip_operator_stream(problem->model, vector, (hbip_rewrite){weigh_block, self->weight},
                             HBIP_REPLACE, result, &unused, error);
    if (status == HBIP_OK)
        status = hbip_operator_stream(problem->frame, vector, hbip_curvature_rewrite(&curvature),
                                      HBIP_ADD, result, &unused, error);
    if (status == HBIP_OK && self->barrier)
        product(self->unknowns, (product_pass){1, vector, self->barrier, HBIP_ADD, result});
    return status;
}

hbip_status hbip_system_precondition(void *context, real *vector, hbip_error *error)
{
    const hbip_system *self = context;
    if (self->settings.inverse)
        return self->settings.inverse->apply(self->settings.inverse, vector, error);
    hbip_operator *model = self->problem->model;
    const product_pass scale = {1, vector, self->diagonal, HBIP_REPLACE, vector};
    product(self->unknowns, scale);
    if (model->slots->precondition && !is_pointwise(self))
        model->slots->precondition(model, vector);
    product(self->unknowns, scale);
    return HBIP_OK;
}

hbip_status hbip_system_solve(hbip_system *self, hbip_accuracy accuracy, hbip_error *error)
{
    const hbip_equations equations = {self->unknowns,
                                      self->streams ? multiply_streamed : hbip_system_multiply,
                                      hbip_system_precondition, NULL, self};
    product(self->unknowns, (product_pass){-1, self->gradient, NULL, HBIP_REPLACE, self->residual});
    return hbip_conjugate_gradients(&equations, accuracy, self->residual, self->step, self->scratch,
                                    error);
}

hbip_status hbip_system_move_duals(hbip_system *self, double approach, hbip_error *error)
{
    const hbip_dual_move move = {scaled_curvature(self), approach, self->p};
    return hbip_operator_inspect(self->problem->frame, self->step, hbip_dual_rewrite(&move), error);
}
