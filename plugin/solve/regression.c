/* Picks a method for each solve, and sets up what it needs when it is first picked. */
#include "hbip/solve.h"

#include "analysis.h"
#include "checks.h"
#include "conjugate_gradients.h"
#include "graph/proximal.h"
#include "memory.h"
#include "working_set.h"

#include <stdlib.h>

/* The default caps, for methods that converge quadratically, that need not, and that do linearly.
 */
enum { FEW_ITERATIONS = 500, SOME_ITERATIONS = 5000, MANY_ITERATIONS = 100000 };

/* Where rounding stops a solve, the default tolerance accepts a gap of this fraction of the
   objective or, since the minimum may be 0, of that fraction of the objective at u = 0. */
static const double acceptable_gap = 1e-10, vanishing_gap = 1e-15;

struct hbip_regression {
    hbip_regression_problem given;
    /* The partition, and B of analysis.h, are empty until a method needs them. */
    hbip_partition partition;
    hbip_groups groups;
    hbip_rows analysis;
    double *scales, *u, *z, *theta;

    hbip_separable_problem separable; /* Has no groups unless D = I and C = I. */
    hbip_working_set *working_set;
    const hbip_graph *graph; /* NULL unless D is one. */
    hbip_graph own_graph;
    hbip_proximal *proximal;

    hbip_problem problem;
    hbip_matrix_inverse *inverse, *prior;
    hbip_newton_settings settings;
    hbip_solver *solver;
};

static void fill_unit_scales(const hbip_regression *self)
{
    for (size_t j = 0; j < self->groups.runs; j++)
        self->scales[j] = 1;
}

static hbip_status build_partition(hbip_regression *self, hbip_error *error)
{
    if (self->groups.starts)
        return HBIP_OK;
    hbip_partition_release(&self->partition);
    const hbip_status status = hbip_partition_create(self->given.analysis.rows, self->given.groups,
                                                     &self->partition, error);
    if (status != HBIP_OK)
        return status;
    self->groups = (hbip_groups){self->partition.starts, self->partition.count, 1};
    fill_unit_scales(self);
    return HBIP_OK;
}

static hbip_status build_analysis(hbip_regression *self, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    if (self->analysis.starts)
        return HBIP_OK;
    hbip_status status = build_partition(self, error);
    if (status == HBIP_OK)
        status = hbip_analysis_create(&p->analysis, &self->partition, &p->covariance,
                                      p->scale == HBIP_SCALE_SENSITIVITY ? &p->matrix : NULL,
                                      self->scales, &self->analysis, error);
    if (status != HBIP_OK)
        hbip_rows_release(&self->analysis);
    return status;
}

static hbip_status build_equations(hbip_regression *self, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    hbip_problem *problem = &self->problem;
    if (self->inverse)
        return HBIP_OK;
    hbip_status status = build_analysis(self, error);
    const hbip_matrix transposed = hbip_rows_transposed(&self->analysis);
    if (status == HBIP_OK && !problem->model)
        status = hbip_matrix_operator_create(&p->matrix, false, &problem->model, error);
    if (status == HBIP_OK && !problem->frame)
        status = hbip_matrix_operator_create(&transposed, true, &problem->frame, error);
    problem->data = (hbip_data_term){HBIP_GAUSSIAN, p->data, .unit = 1, .shift = 1};
    problem->unknown = p->nonnegative ? HBIP_NONNEGATIVE : HBIP_SIGNED;
    return status == HBIP_OK
               ? hbip_inverse_choose(&p->matrix, &self->analysis, &self->inverse, error)
               : status;
}

static hbip_status study_structure(hbip_regression *self, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    const hbip_partition *partition = &self->partition;
    const bool unscaled = p->scale == HBIP_SCALE_NONE;
    const bool white = p->covariance.layout == HBIP_IDENTITY;
    if (hbip_matrix_graph(&p->analysis) && unscaled && white && !p->groups) {
        self->graph = hbip_matrix_graph(&p->analysis);
        return HBIP_OK;
    }
    hbip_status status = build_partition(self, error);
    if (status == HBIP_OK && p->analysis.layout == HBIP_IDENTITY && white &&
        hbip_matrix_entries(&p->matrix) > 0) {
        self->separable = (hbip_separable_problem){
            p->matrix,          p->data,      partition->count, partition->starts,
            partition->members, self->scales, p->nonnegative};
        return unscaled ? HBIP_OK : build_analysis(self, error);
    }
    if (status == HBIP_OK)
        status = build_analysis(self, error);
    if (status == HBIP_OK && partition->count == p->analysis.rows)
        status = hbip_graph_of(&self->analysis, &self->own_graph, error);
    self->graph = self->own_graph.bundles ? &self->own_graph : NULL;
    return status;
}

static hbip_status check_uniqueness(hbip_regression *self, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    if (p->matrix.layout == HBIP_IDENTITY || p->analysis.layout == HBIP_IDENTITY ||
        (self->graph && hbip_graph_is_determined(self->graph, &p->matrix)))
        return HBIP_OK;
    const hbip_status status = build_equations(self, error);
    return status == HBIP_OK
               ? hbip_check_uniqueness(&self->problem, &self->groups, self->inverse, error)
               : status;
}

static hbip_status set_up(hbip_regression *self, hbip_error *error)
{
    hbip_regression_problem *p = &self->given;
    hbip_status status = hbip_check_problem(p, error);
    if (status != HBIP_OK)
        return status;
    const size_t rows = p->analysis.rows;
    self->groups.runs = rows;
    self->scales = hbip_allocate(rows, sizeof(double));
    self->theta = hbip_allocate(rows, sizeof(double));
    self->z = hbip_allocate(rows, sizeof(double));
    self->u = hbip_allocate_zeroed(p->matrix.columns, sizeof(double));
    if (!self->scales || !self->theta || !self->z || !self->u)
        return hbip_out_of_memory(error);
    status = study_structure(self, error);
    return status == HBIP_OK ? check_uniqueness(self, error) : status;
}

hbip_status hbip_regression_create(const hbip_regression_problem *problem, hbip_regression **result,
                                   hbip_error *error)
{
    hbip_regression *self = calloc(1, sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    self->given = *problem;
    const hbip_status status = set_up(self, error);
    if (status == HBIP_OK)
        *result = self;
    else
        hbip_regression_destroy(self);
    return status;
}

/* Keeps the last solver, and with it the dual, while the method stays the same. */
static hbip_status choose_solver(hbip_regression *self, const hbip_regression_options *options,
                                 hbip_error *error)
{
    const hbip_matrix *a = &self->given.matrix;
    const bool early = options->morozov > 0;
    hbip_status status = build_equations(self, error);
    if (status == HBIP_OK && early && !self->prior)
        status = hbip_inverse_prior_create(a, &self->analysis, &self->prior, error);
    if (status != HBIP_OK)
        return status;
    const hbip_newton_settings settings = {
        .alternate = options->method == HBIP_METHOD_IAS,
        .groups = &self->groups,
        .inverse = early ? &self->prior->base : &self->inverse->base,
        .certify = !early,
        .discrepancy = (double)a->rows * options->morozov * options->morozov / 2};
    if (self->solver && settings.alternate == self->settings.alternate &&
        settings.discrepancy == self->settings.discrepancy)
        return HBIP_OK;
    hbip_solver_destroy(self->solver);
    self->solver = NULL;
    self->settings = settings;
    return hbip_newton_create_with(&self->problem, settings, &self->solver, error);
}

static const char *method_name(const hbip_regression *self)
{
    static const char *const names[][2] = {
        [HBIP_INVERSE_DENSE] = {"newton, dense Cholesky", "ias, dense Cholesky"},
        [HBIP_INVERSE_SPARSE] = {"newton, sparse Cholesky", "ias, sparse Cholesky"},
        [HBIP_INVERSE_WIDE] = {"newton, Woodbury", "ias, Woodbury"},
        [HBIP_INVERSE_PENALTY] = {"newton, conjugate gradients", "ias, conjugate gradients"},
        [HBIP_INVERSE_DIAGONAL] = {"newton, conjugate gradients", "ias, conjugate gradients"}};
    return self->settings.certify ? names[self->inverse->kind][self->settings.alternate]
                                  : "ias, Morozov's stop";
}

static hbip_status solve_generally(hbip_regression *self, const hbip_regression_options *options,
                                   hbip_regression_result *result, hbip_error *error)
{
    const double n = (double)self->given.data_count;
    self->problem.penalty.lambda = n * options->lambda;
    self->problem.penalty.eta = options->eta;
    const size_t cap = options->morozov > 0                 ? SOME_ITERATIONS
                       : options->method == HBIP_METHOD_IAS ? MANY_ITERATIONS
                                                            : FEW_ITERATIONS;
    const hbip_control control = {options->max_iterations ? options->max_iterations : cap,
                                  options->tolerance,
                                  {options->progress, options->context}};
    hbip_outcome outcome;
    hbip_status status = choose_solver(self, options, error);
    if (status == HBIP_OK)
        status = hbip_solver_run(self->solver, &control, self->u, &outcome, error);
    if (status != HBIP_OK)
        return status;
    result->objective = hbip_total(outcome.value) / n;
    result->gap = outcome.gap / n;
    result->iterations = outcome.iterations;
    result->method = method_name(self);
    if (outcome.stop == HBIP_CONVERGED)
        result->ending = outcome.gap > options->tolerance * hbip_total(outcome.value) ? HBIP_STALLED
                                                                                      : HBIP_SOLVED;
    else
        result->ending = outcome.stop == HBIP_ITERATION_LIMIT ? HBIP_EXHAUSTED : HBIP_ABANDONED;
    return HBIP_OK;
}

static hbip_status solve_separably(hbip_regression *self, const hbip_regression_options *options,
                                   hbip_regression_result *result, hbip_error *error)
{
    hbip_regression_options capped = *options;
    capped.max_iterations = options->max_iterations ? options->max_iterations : MANY_ITERATIONS;
    hbip_status status = HBIP_OK;
    if (!self->working_set)
        status = hbip_working_set_create(&self->separable, &self->working_set, error);
    return status == HBIP_OK
               ? hbip_working_set_solve(self->working_set, &capped, self->u, result, error)
               : status;
}

static bool is_acceptable(const hbip_regression *self, const hbip_regression_result *result)
{
    const size_t n = self->given.data_count;
    const double at_zero = hbip_dot(n, self->given.data, self->given.data) / (2 * (double)n);
    return result->gap <= fmax(acceptable_gap * result->objective, vanishing_gap * at_zero);
}

static hbip_status solve_on_graph(hbip_regression *self, const hbip_regression_options *options,
                                  hbip_regression_result *result, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    const hbip_graph_problem problem = {self->graph, &p->matrix, p->data, p->nonnegative};
    hbip_status status =
        self->proximal ? HBIP_OK : hbip_proximal_create(&problem, &self->proximal, error);
    if (status == HBIP_OK)
        status = hbip_proximal_solve(self->proximal, options, self->u, result, error);
    if (status != HBIP_OK || result->ending != HBIP_STALLED || is_acceptable(self, result) ||
        p->matrix.layout == HBIP_IDENTITY)
        return status;
    /* It would stall again further along a path. */
    self->graph = NULL;
    memset(self->u, 0, p->matrix.columns * sizeof *self->u);
    return solve_generally(self, options, result, error);
}

static hbip_status dispatch(hbip_regression *self, const hbip_regression_options *options,
                            hbip_regression_result *result, hbip_error *error)
{
    const hbip_graph *graph = self->graph;
    const bool sharp = options->method == HBIP_METHOD_AUTO && options->eta == 0;
    if (sharp && self->separable.groups > 0)
        return solve_separably(self, options, result, error);
    if (sharp && graph && graph->edges <= INT32_MAX / 2 &&
        self->given.matrix.layout != HBIP_MATRIX_FREE)
        return solve_on_graph(self, options, result, error);
    return solve_generally(self, options, result, error);
}

static void find_variances(hbip_regression *self, double eta)
{
    const hbip_matrix *d = &self->given.analysis;
    const hbip_matrix transposed = hbip_rows_transposed(&self->analysis);
    if (self->analysis.starts)
        hbip_matrix_multiply(&transposed, true, self->u, self->z, NULL);
    else if (d->layout != HBIP_IDENTITY)
        hbip_matrix_multiply(d, false, self->u, self->z, NULL);
    else
        for (size_t k = 0; k < d->rows; k++)
            self->z[k] = self->u[self->partition.members[k]];
    const hbip_groups singles = {(const size_t[]){0, 1}, 1, d->rows};
    hbip_groups_variances(self->groups.starts ? &self->groups : &singles, eta, self->z,
                          self->theta);
}

hbip_status hbip_regression_solve(hbip_regression *self, const hbip_regression_options *options,
                                  hbip_regression_result *result, hbip_error *error)
{
    const size_t unknowns = self->given.matrix.columns;
    hbip_regression_options checked = *options;
    hbip_status status = hbip_check_options(&checked, error);
    if (status != HBIP_OK)
        return status;
    if (checked.cold)
        memset(self->u, 0, unknowns * sizeof *self->u);
    *result = (hbip_regression_result){self->u, unknowns, options->skips_theta ? NULL : self->theta,
                                       .groups = self->groups.runs};
    status = dispatch(self, &checked, result, error);
    if (result->ending == HBIP_STALLED && options->tolerance == 0 && is_acceptable(self, result))
        result->ending = HBIP_SOLVED;
    if (status == HBIP_OK && !isfinite(result->objective))
        status = hbip_fail(error, HBIP_NUMERICAL, "the objective is not a finite number");
    if (status != HBIP_OK)
        memset(self->u, 0, unknowns * sizeof *self->u);
    else if (result->theta)
        find_variances(self, checked.eta);
    return status;
}

const double *hbip_regression_scales(const hbip_regression *self, size_t *groups)
{
    if (!self->groups.starts)
        fill_unit_scales(self);
    *groups = self->groups.runs;
    return self->scales;
}

void hbip_regression_destroy(hbip_regression *self)
{
    if (!self)
        return;
    hbip_solver_destroy(self->solver);
    hbip_inverse_destroy(self->inverse);
    hbip_inverse_destroy(self->prior);
    hbip_operator_destroy(self->problem.model);
    hbip_operator_destroy(self->problem.frame);
    hbip_working_set_destroy(self->working_set);
    hbip_rows_release(&self->analysis);
    hbip_partition_release(&self->partition);
    hbip_proximal_destroy(self->proximal);
    free(self->own_graph.bundles);
    free(self->scales);
    free(self->u);
    free(self->z);
    free(self->theta);
    free(self);
}
