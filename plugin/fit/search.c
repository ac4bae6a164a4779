/* lambda by trial solves. */
#include "context.h"
#include "fold.h"
#include "memory.h"
#include "products.h"
#include "session.h"

#include <stdlib.h>

enum { STEPS_A_DECADE = 4, MOST_STEPS = 8 * STEPS_A_DECADE + 1, MOST_TRIALS = 24 };
enum { USUAL_FOLDS = 5, ENOUGH_ROWS = 2000 };

/* |A'y| / n at its largest, over the weight of a row. It is exact for the LASSO of a normalised A.
 */
static hbip_status guess_largest(const hbip_fit_session *fit, double *lambda)
{
    const hbip_regression_problem *problem = &fit->model.problem;
    double *product = hbip_allocate(fit->model.unknowns, sizeof *product);
    if (!product)
        return hbip_out_of_memory(fit->error);
    const hbip_matrix matrix = hbip_matrix_sized(problem->matrix, problem->data_count);
    const hbip_status status =
        hbip_matrix_multiply(&matrix, true, problem->data, product, fit->error);
    double largest = 0;
    for (size_t j = 0; !status && j < fit->model.unknowns; j++)
        largest = fmax(largest, fabs(product[j]));
    free(product);
    *lambda = largest > 0 ? largest / (double)problem->data_count / fit->row_weight : 1;
    return status;
}

/* Whether the penalty is no part of the objective at this lambda. */
static hbip_status is_flat(hbip_fit_session *fit, double lambda, bool *flat)
{
    const hbip_regression_options options = {.lambda = lambda, .tolerance = 1e-8};
    hbip_regression_result result = {0};
    hbip_status status = hbip_progress(fit->context, "finding the largest lambda", 0);
    if (!status)
        status = hbip_regression_solve(fit->regression, &options, &result, fit->error);
    double penalty = 0;
    for (size_t j = 0; !status && j < result.groups; j++)
        penalty += lambda * M_SQRT2 * result.theta[j];
    *flat = penalty <= 1e-6 * result.objective;
    return status;
}

hbip_status hbip_fit_largest_lambda(hbip_fit_session *fit, double *lambda)
{
    bool began_flat = false;
    hbip_status status = guess_largest(fit, lambda);
    if (!status)
        status = is_flat(fit, *lambda, &began_flat);
    const double guess = *lambda, factor = pow(10, began_flat ? -0.5 : 0.5);
    for (int trial = 0; !status && trial < MOST_TRIALS; trial++) {
        bool flat = false;
        status = is_flat(fit, *lambda * factor, &flat);
        if (flat || !began_flat)
            *lambda *= factor;
        if (flat != began_flat)
            return status;
    }
    *lambda = guess; /* Every lambda gives the same answer, as when y is constant. */
    return status;
}

/* The held-out loss at falling lambdas, summed over the folds so far. Each fold narrows the steps
   that the next one tries. */
typedef struct {
    double largest, loss[MOST_STEPS];
    int first, end, best;
    size_t folds, rows;
} curve;

static double lambda_at(const curve *c, int step)
{
    return c->largest * pow(10, -(double)step / STEPS_A_DECADE);
}

/* Small lambdas are the costly ones, so stop a decade past the best. Near the top, where little is
   fitted and the curve is flat, go further before giving up. */
static bool is_past_best(const curve *c, int step)
{
    const bool gained = c->loss[c->best] < 0.99 * c->loss[c->first];
    return step - c->best >= (gained ? 1 : 2) * STEPS_A_DECADE;
}

static hbip_status descend(hbip_fit_session *fit, hbip_fold *fold, hbip_regression *regression,
                           curve *c)
{
    const hbip_list *eta = fit->used.eta;
    hbip_regression_options options = {
        .eta = eta ? eta->values[eta->count - 1] : 0, .tolerance = 1e-4, .skips_theta = true};
    hbip_status status = HBIP_OK;
    c->best = c->first;
    for (int step = c->first; !status && step < c->end; step++) {
        options.lambda = lambda_at(c, step);
        hbip_regression_result result;
        double loss = 0;
        status = hbip_progress(fit->context, "cross-validating",
                               ((double)fold->index + (double)step / c->end) / (double)fold->count);
        if (!status)
            status = hbip_regression_solve(regression, &options, &result, fit->error);
        if (!status)
            status = hbip_fold_loss(fold, result.u, &loss, fit->error);
        c->loss[step] += loss;
        if (c->loss[step] < 0.999 * c->loss[c->best])
            c->best = step;
        if (is_past_best(c, step))
            c->end = step + 1;
    }
    if (c->first < c->best - STEPS_A_DECADE)
        c->first = c->best - STEPS_A_DECADE;
    c->rows += fold->held_out;
    return status;
}

/* One fold exists at a time, so memory does not grow with their number. */
static hbip_status add_fold(hbip_fit_session *fit, size_t index, curve *c)
{
    hbip_fold fold;
    hbip_regression *regression = NULL;
    hbip_status status = hbip_fold_create(&fit->model.problem, index, c->folds, &fold, fit->error);
    if (!status)
        status = hbip_regression_create(&fold.problem, &regression, fit->error);
    if (!status)
        status = descend(fit, &fold, regression, c);
    hbip_regression_destroy(regression);
    hbip_fold_release(&fold);
    return status;
}

static void report_curve(hbip_fit_session *fit, const curve *c)
{
    json_t *points = json_array();
    for (int step = c->first; step < c->end; step++) {
        json_t *point = json_pack("{s:f, s:f}", "lambda", lambda_at(c, step), "mean-squared-error",
                                  c->loss[step] / (double)c->rows);
        fit->context->incomplete |= json_array_append_new(points, point) != 0;
    }
    hbip_record_json(fit->context, "cross-validation", points);
    if (c->best == 0)
        hbip_notice(fit->context,
                    "cross-validation found nothing that predicts y better than D u = 0");
    else if (c->best == c->end - 1)
        hbip_notice(fit->context,
                    "the smallest lambda tried was the best, so a smaller one may be better still");
}

hbip_status hbip_fit_cross_validate(hbip_fit_session *fit, double largest, double *lambda)
{
    const bool automatic = fit->used.folds == HBIP_UNSET;
    const size_t folds = automatic ? USUAL_FOLDS : (size_t)fit->used.folds;
    const size_t rows = fit->model.problem.data_count;
    if (fit->model.problem.matrix.layout == HBIP_IDENTITY &&
        hbip_penalty_is_separable(fit->used.penalty))
        return hbip_fail(fit->error, HBIP_INVALID,
                         "where A and D are both the identity no row predicts another, so "
                         "cross-validation cannot choose lambda: use the rule noise");
    if (rows < folds)
        return hbip_fail(fit->error, HBIP_INVALID,
                         "%zu rows are too few for %zu folds: give lambda", rows, folds);
    curve c = {.largest = largest, .end = MOST_STEPS, .folds = folds};
    hbip_status status = HBIP_OK;
    for (size_t index = 0; !status && index < folds && !(automatic && c.rows >= ENOUGH_ROWS);
         index++)
        status = add_fold(fit, index, &c);
    if (!status)
        report_curve(fit, &c);
    *lambda = lambda_at(&c, c.best);
    return status;
}
