/* Picks a method for each solve, and sets up what it needs when it is first picked. */
#include "hbip/solve.h"

#include "analysis.h"
#include "checks.h"
#include "conjugate_gradients.h"
#include "graph/graph.h"
#include "memory.h"
#include "working_set.h"

#include <stdlib.h>

/* The default caps, for methods that converge quadratically and linearly. */
enum { FEW_ITERATIONS = 500, MANY_ITERATIONS = 100000 };

/* Where rounding stops a solve, the default tolerance accepts a gap of this fraction of the
   objective or, since the minimum may be 0, of that fraction of the objective at u = 0. */
static const double acceptable_gap = 1e-10, vanishing_gap = 1e-15;

struct hbip_regression {
    hbip_regression_problem given;
    hbip_partition partition;
    hbip_groups groups;
    hbip_rows analysis; /* B; see analysis.h. Empty while a D = I has no need of it. */
    double *scales, *u, *z, *theta;

    hbip_separable_problem separable; /* Has no groups unless D = I and C = I. */
    hbip_working_set *working_set;
    hbip_graph graph;

    hbip_problem problem;
    hbip_matrix_inverse *inverse, *prior;
    hbip_newton_settings settings;
    hbip_solver *solver;
};

static hbip_status build_analysis(hbip_regression *self, hbip_error *error)
{
    const hbip_regression_problem *p = &self->given;
    if (self->analysis.starts)
        return HBIP_OK;
    const hbip_status status =
        hbip_analysis_create(&p->analysis, &self->partition, &p->covariance,
                             p->scale == HBIP_SCALE_SENSITIVITY ? &p->matrix : NULL, self->scales,
                             &self->analysis, error);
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
    const bool plain_a = p->matrix.layout == HBIP_IDENTITY;
    const bool plain_d = p->analysis.layout == HBIP_IDENTITY;
    if (plain_d && p->covariance.layout == HBIP_IDENTITY && hbip_matrix_entries(&p->matrix) > 0)
        self->separable = (hbip_separable_problem){
            p->matrix,          p->data,      partition->count, partition->starts,
            partition->members, self->scales, p->nonnegative};
    if (self->separable.groups > 0 && p->scale == HBIP_SCALE_NONE)
        return HBIP_OK;
    hbip_status status = build_analysis(self, error);
    if (status == HBIP_OK && plain_a && partition->count == p->analysis.rows)
        status = hbip_graph_of(&self->analysis, &self->graph, error);
    if (status != HBIP_OK || plain_a || plain_d)
        return status;
    status = build_equations(self, error);
    return status == HBIP_OK
               ? hbip_check_uniqueness(&self->problem, &self->groups, self->inverse, error)
               : status;
}

static hbip_status set_up(hbip_regression *self, hbip_error *error)
{
    hbip_regression_problem *p = &self->given;
    hbip_status status = hbip_check_problem(p, error);
    if (status == HBIP_OK)
        status = hbip_partition_create(p->analysis.rows, p->groups, &self->partition, error);
    if (status != HBIP_OK)
        return status;
    const size_t groups = self->partition.count;
    self->groups = (hbip_groups){self->partition.starts, groups, 1};
    self->scales = hbip_allocate(groups, sizeof(double));
    self->theta = hbip_allocate(groups, sizeof(double));
    self->z = hbip_allocate(p->analysis.rows, sizeof(double));
    self->u = hbip_allocate_zeroed(p->matrix.columns, sizeof(double));
    if (!self->scales || !self->theta || !self->z || !self->u)
        return hbip_out_of_memory(error);
    for (size_t j = 0; j < groups; j++)
        self->scales[j] = 1;
    return study_structure(self, error);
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
        status = hbip_inverse_diagonal_create(a, &self->analysis, HBIP_INVERSE_PRIOR, &self->prior,
                                              error);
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
    /* With Morozov's stop nothing need converge, so the cap must come soon. */
    const size_t cap = options->method == HBIP_METHOD_IAS && options->morozov == 0 ? MANY_ITERATIONS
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

static hbip_status dispatch(hbip_regression *self, const hbip_regression_options *options,
                            hbip_regression_result *result, hbip_error *error)
{
    const bool free_choice = options->method == HBIP_METHOD_AUTO;
    if (free_choice && self->graph.edges && options->eta == 0)
        return hbip_graph_solve(&self->graph, self->given.data, self->given.nonnegative, options,
                                self->u, result, error);
    if (!free_choice || self->separable.groups == 0 ||
        !hbip_working_set_applies(&self->separable, options))
        return solve_generally(self, options, result, error);
    hbip_regression_options capped = *options;
    capped.max_iterations = options->max_iterations ? options->max_iterations : MANY_ITERATIONS;
    hbip_status status = HBIP_OK;
    if (!self->working_set)
        status = hbip_working_set_create(&self->separable, &self->working_set, error);
    return status == HBIP_OK
               ? hbip_working_set_solve(self->working_set, &capped, self->u, result, error)
               : status;
}

static void find_variances(hbip_regression *self, double eta)
{
    const hbip_matrix transposed = hbip_rows_transposed(&self->analysis);
    if (self->analysis.starts)
        hbip_matrix_multiply(&transposed, true, self->u, self->z, NULL);
    else
        for (size_t k = 0; k < self->given.analysis.rows; k++)
            self->z[k] = self->u[self->partition.members[k]];
    hbip_groups_variances(&self->groups, eta, self->z, self->theta);
}

static bool is_acceptable(const hbip_regression *self, const hbip_regression_result *result)
{
    const size_t n = self->given.data_count;
    const double at_zero = hbip_dot(n, self->given.data, self->given.data) / (2 * (double)n);
    return result->gap <= fmax(acceptable_gap * result->objective, vanishing_gap * at_zero);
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
    *result = (hbip_regression_result){self->u, unknowns, self->theta, .groups = self->groups.runs};
    status = dispatch(self, &checked, result, error);
    if (result->ending == HBIP_STALLED && options->tolerance == 0 && is_acceptable(self, result))
        result->ending = HBIP_SOLVED;
    if (status == HBIP_OK)
        find_variances(self, checked.eta);
    else
        memset(self->u, 0, unknowns * sizeof *self->u);
    return status;
}

const double *hbip_regression_scales(const hbip_regression *self, size_t *groups)
{
    *groups = self->partition.count;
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
    free(self->graph.edges);
    free(self->scales);
    free(self->u);
    free(self->z);
    free(self->theta);
    free(self);
}
