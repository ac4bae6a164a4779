/* lambda and eta by formula. */
#include "analysis.h"
#include "conjugate_gradients.h"
#include "graph.h"
#include "hbip/theory.h"
#include "memory.h"
#include "quantile.h"
#include "session.h"
#include "shape.h"

#include <stdlib.h>

enum { MANY_UNKNOWNS = 2000 };

/* The root of the mean squared norm of a row. */
static hbip_status typical_row(const hbip_matrix *matrix, double *norm, hbip_error *error)
{
    *norm = 1;
    if (matrix->layout == HBIP_IDENTITY)
        return HBIP_OK;
    const hbip_graph *grid = hbip_matrix_graph(matrix);
    if (grid) {
        const double grounded = (double)grid->nodes * grid->ground * grid->ground;
        *norm = sqrt((grounded + 2 * (double)grid->edges) / (double)matrix->rows);
        return HBIP_OK;
    }
    double *squares = hbip_allocate(matrix->columns, sizeof *squares), sum = 0;
    const hbip_status status =
        squares ? hbip_matrix_column_squares(matrix, squares, error) : hbip_out_of_memory(error);
    for (size_t j = 0; !status && j < matrix->columns; j++)
        sum += squares[j];
    free(squares);
    *norm = sqrt(sum / (double)matrix->rows);
    return status;
}

hbip_status hbip_fit_measure(hbip_fit_session *fit)
{
    const hbip_regression_problem *problem = &fit->model.problem;
    fit->groups = fit->model.coefficients;
    double scale = 1, a = 1, d = 1, c = 1;
    if (problem->groups || problem->scale != HBIP_SCALE_NONE) {
        const double *scales = hbip_regression_scales(fit->regression, &fit->groups);
        scale = hbip_dot(fit->groups, scales, scales) / (double)fit->groups;
    }
    hbip_status status = typical_row(&problem->matrix, &a, fit->error);
    if (!status)
        status = typical_row(&problem->analysis, &d, fit->error);
    if (!status)
        status = typical_row(&problem->covariance, &c, fit->error);
    const double weight = d * sqrt(scale / c);
    fit->column_norm = a > 0 ? a / sqrt((double)fit->model.unknowns) : 1;
    fit->row_weight = weight > 0 ? weight : 1;
    return status;
}

double hbip_fit_default_eta(const hbip_fit_session *fit, double lambda)
{
    /* 0 is small enough too, and lets working sets pass over most of a large problem. */
    const bool large = fit->model.unknowns > MANY_UNKNOWNS && fit->used.solver == HBIP_UNSET &&
                       hbip_penalty_is_separable(fit->used.penalty);
    if (large || (fit->named_lasso && fit->used.solver != HBIP_FIT_IAS))
        return 0;
    /* The paper's A is normalised. In general lambda shrinks a coefficient by this much. */
    const double shrinkage = lambda * pow(fit->row_weight / fit->column_norm, 2);
    return hbip_small_eta(fit->groups, shrinkage);
}

/* The median of the differences between neighbours ignores a few spikes and jumps. */
static hbip_status estimate_noise(hbip_fit_session *fit)
{
    const double normal_quartile = 0.6744897501960817;
    const double *y = fit->model.problem.data;
    const size_t count = fit->model.problem.data_count - 1;
    double *steps = hbip_allocate_zeroed(count + 1, sizeof *steps);
    if (!steps)
        return hbip_out_of_memory(fit->error);
    for (size_t i = 0; i < count; i++)
        steps[i] = fabs(y[i + 1] - y[i]);
    fit->used.noise =
        hbip_quantile(steps, hbip_larger(count, 1), 0.5) / (M_SQRT2 * normal_quartile);
    free(steps);
    if (fit->used.noise == 0)
        return hbip_fail(fit->error, HBIP_INVALID,
                         "y shows no noise to estimate: give the noise or lambda");
    hbip_notice(fit->context, "the noise was estimated from y: %.4g", fit->used.noise);
    return HBIP_OK;
}

hbip_status hbip_fit_find_noise(hbip_fit_session *fit)
{
    if (!isnan(fit->used.noise))
        return HBIP_OK;
    if (fit->model.problem.matrix.layout == HBIP_IDENTITY)
        return estimate_noise(fit);
    fit->used.noise = 1;
    hbip_notice(fit->context, "assuming noise of standard deviation 1, as the paper does");
    return HBIP_OK;
}

hbip_status hbip_fit_noise_level(const hbip_fit_session *fit, double *level, bool *grouped)
{
    const hbip_regression_problem *problem = &fit->model.problem;
    hbip_partition groups;
    const hbip_status status =
        hbip_partition_create(fit->model.coefficients, problem->groups, &groups, fit->error);
    size_t largest = 1;
    for (size_t j = 0; !status && j < groups.count; j++)
        largest = hbip_larger(largest, groups.starts[j + 1] - groups.starts[j]);
    hbip_partition_release(&groups);
    *grouped = largest > 1;
    const double choices = sqrt(log((double)hbip_larger(fit->groups, 2)));
    *level = (choices + (*grouped ? sqrt((double)largest) : 0)) / sqrt((double)problem->data_count);
    return status;
}

/* The rules are for a normalised A. Without the scale, the most sensitive group sets lambda. */
static hbip_status largest_sensitivity(const hbip_fit_session *fit, double *largest)
{
    hbip_regression_problem problem = fit->model.problem;
    problem.scale = HBIP_SCALE_SENSITIVITY;
    hbip_regression *scaled = NULL;
    const hbip_status status = hbip_regression_create(&problem, &scaled, fit->error);
    size_t groups = 0;
    const double *scales = status ? NULL : hbip_regression_scales(scaled, &groups);
    *largest = 0;
    for (size_t j = 0; j < groups; j++)
        *largest = fmax(*largest, scales[j]);
    hbip_regression_destroy(scaled);
    return status;
}

hbip_status hbip_fit_lambda_by_rule(hbip_fit_session *fit, double *lambda)
{
    double level = 0, sensitivity = 1;
    bool grouped = false;
    hbip_status status = hbip_fit_find_noise(fit);
    if (!status)
        status = hbip_fit_noise_level(fit, &level, &grouped);
    if (!status && fit->used.scale == HBIP_SCALE_NONE)
        status = largest_sensitivity(fit, &sensitivity);
    if (status)
        return status;
    /* The smaller constants put lambda near the largest correlation of the noise with a group. */
    const double near_noise = grouped ? 1 : 1.5;
    *lambda = (fit->used.rule == HBIP_RULE_PAPER ? 4 : near_noise) * fit->used.noise * level *
              sensitivity;
    if (!hbip_penalty_is_separable(fit->used.penalty) &&
        !hbip_penalty_is_wavelet(fit->used.penalty))
        hbip_notice(fit->context,
                    "this rule is derived for a D that is a tight frame; the rule cv suits any");
    return HBIP_OK;
}
