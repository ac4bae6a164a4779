/* A fit from start to end: the model, the choice of lambda, the path and its report. */
#include "context.h"
#include "memory.h"
#include "session.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 10000 };

hbip_status hbip_fit_create(hbip_filter **fit, hbip_error *error)
{
    return hbip_filter_from_kind(&hbip_fit_kind, fit, error);
}

void hbip_fit_release(hbip_fit_result *result)
{
    free(result->u);
    free(result->theta);
    free(result->path);
    *result = (hbip_fit_result){0};
}

static size_t length_of(const hbip_list *list)
{
    return list ? list->count : 1;
}

static bool falls(const hbip_list *list)
{
    for (size_t i = 1; i < length_of(list); i++)
        if (list->values[i] >= list->values[i - 1])
            return false;
    return true;
}

static hbip_status check_settings(const hbip_fit_settings *s, hbip_error *error)
{
    const char *flaw = NULL;
    if (!falls(s->lambda) || !falls(s->eta))
        flaw = "the values of a path over lambda or eta must fall; the decimal mark is a point";
    else if (s->lambda && s->rule != HBIP_UNSET)
        flaw = "give lambda or a rule for it, not both";
    else if (length_of(s->lambda) > 1 && s->steps > 1)
        flaw = "give several lambdas or steps, not both";
    else if (s->morozov && s->solver == HBIP_FIT_NEWTON)
        flaw = "morozov is a stop for the solver ias, not for newton";
    if (flaw)
        return hbip_fail(error, HBIP_INVALID, "%s", flaw);
    if (length_of(s->lambda) * (size_t)s->steps * length_of(s->eta) > LONGEST_PATH)
        return hbip_fail(error, HBIP_INVALID, "a path has at most %d solves", LONGEST_PATH);
    return HBIP_OK;
}

static hbip_status check_truth(const hbip_fit_session *fit)
{
    const hbip_fit_input *input = fit->input;
    if (input->truth && input->truth_count != fit->model.unknowns)
        return hbip_fail(fit->error, HBIP_INVALID,
                         "the truth has %zu values, but there are %zu unknowns", input->truth_count,
                         fit->model.unknowns);
    for (size_t j = 0; input->truth && j < input->truth_count; j++)
        if (!isfinite(input->truth[j]))
            return hbip_fail(fit->error, HBIP_INVALID, "value %zu of the truth is NaN or infinite",
                             j + 1);
    return HBIP_OK;
}

static hbip_status set_up(hbip_fit_session *fit)
{
    hbip_fit_settings *s = &fit->used;
    const bool open_scale = s->scale == HBIP_UNSET;
    fit->named_lasso = s->penalty != HBIP_UNSET && !hbip_penalty_is_wavelet(s->penalty);
    hbip_status status = check_settings(s, fit->error);
    if (s->morozov)
        s->solver = HBIP_FIT_IAS;
    s->theory |= fit->input->truth != NULL;
    if (!status)
        status = hbip_fit_model_create(fit->input, s, &fit->model, fit->error);
    if (!status)
        status = check_truth(fit);
    if (!status)
        status = hbip_regression_create(&fit->model.problem, &fit->regression, fit->error);
    if (!status)
        status = hbip_fit_measure(fit);
    if (!status && open_scale && s->scale == HBIP_SCALE_SENSITIVITY && s->lambda)
        hbip_notice(fit->context, "lambda applies to coefficients scaled by their sensitivity; the "
                                  "scale none turns that off");
    return !status && s->morozov ? hbip_fit_find_noise(fit) : status;
}

/* The values of lambda: the user's list, or steps from `first` to `last`. */
typedef struct {
    const hbip_list *listed;
    size_t count;
    double first, last;
} lambda_path;

static double lambda_at(const lambda_path *path, size_t step)
{
    if (path->listed)
        return path->listed->values[step];
    if (step + 1 == path->count)
        return path->last;
    return path->first * pow(path->last / path->first, (double)step / (double)(path->count - 1));
}

static int default_rule(const hbip_fit_session *fit)
{
    const bool noise_is_known =
        !isnan(fit->used.noise) || fit->model.problem.matrix.layout == HBIP_IDENTITY;
    return noise_is_known && hbip_penalty_is_separable(fit->used.penalty) ? HBIP_RULE_NOISE
                                                                          : HBIP_RULE_CV;
}

static hbip_status choose_lambdas(hbip_fit_session *fit, lambda_path *path)
{
    hbip_fit_settings *s = &fit->used;
    if (s->lambda && s->steps == 1) {
        *path = (lambda_path){s->lambda, .count = s->lambda->count};
        return HBIP_OK;
    }
    *path = (lambda_path){.count = (size_t)s->steps, .last = s->lambda ? s->lambda->values[0] : 0};
    if (!s->lambda && s->rule == HBIP_UNSET)
        s->rule = default_rule(fit);
    const bool validates = s->rule == HBIP_RULE_CV;
    hbip_status status =
        validates || s->steps > 1 ? hbip_fit_largest_lambda(fit, &path->first) : HBIP_OK;
    if (!status && !s->lambda) {
        status = validates ? hbip_fit_cross_validate(fit, path->first, &path->last)
                           : hbip_fit_lambda_by_rule(fit, &path->last);
        if (!status)
            hbip_notice(fit->context, "lambda is %.4g, %s", path->last,
                        validates ? "by cross-validation" : "from the noise");
    }
    path->first = fmax(path->first, path->last);
    return status;
}

/* Where a solve stands on the path. */
typedef struct {
    hbip_context *context;
    size_t step, steps;
} position;

static bool show_progress(void *context, double fraction)
{
    const position *at = context;
    return hbip_progress(at->context, "solving",
                         ((double)at->step + fraction) / (double)at->steps) == HBIP_OK;
}

static hbip_regression_options solver_options(const hbip_fit_settings *s, position *at)
{
    static const hbip_method methods[] = {
        [HBIP_FIT_IAS] = HBIP_METHOD_IAS, [HBIP_FIT_NEWTON] = HBIP_METHOD_NEWTON};
    return (hbip_regression_options){
        .method = s->solver == HBIP_UNSET ? HBIP_METHOD_AUTO : methods[s->solver],
        .tolerance = isnan(s->tolerance) ? 0 : s->tolerance,
        .max_iterations = s->iterations == HBIP_UNSET ? 0 : (size_t)s->iterations,
        .morozov = s->morozov ? s->noise : 0,
        .progress = show_progress,
        .context = at};
}

static void report_solve(hbip_context *context, const hbip_regression_options *options,
                         const hbip_regression_result *solved, double seconds)
{
    static const char *const stops[] = {[HBIP_SOLVED] = "converged",
                                        [HBIP_STALLED] = "stalled",
                                        [HBIP_EXHAUSTED] = "iteration limit",
                                        [HBIP_ABANDONED] = "cancelled"};
    json_t *record =
        json_pack("{s:f, s:f, s:s, s:I, s:s, s:o?, s:o?, s:f}", "lambda", options->lambda, "eta",
                  options->eta, "method", solved->method, "iterations",
                  (json_int_t)solved->iterations, "stop", stops[solved->ending], "objective",
                  json_real(solved->objective), "gap", json_real(solved->gap), "seconds", seconds);
    context->incomplete |= json_array_append_new(context->solves, record) != 0;
    const double gap = solved->gap / solved->objective;
    if (solved->ending == HBIP_EXHAUSTED || (solved->ending == HBIP_STALLED && gap > 1e-9))
        hbip_notice(context,
                    "the solve at lambda %.4g has not converged (%s after %zu iterations): the "
                    "duality gap is %.1e of the objective",
                    options->lambda, stops[solved->ending], solved->iterations, gap);
}

static double *copy_of(const double *values, size_t count)
{
    double *copy = hbip_allocate(count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static hbip_status conclude(hbip_fit_session *fit, const hbip_regression_options *options,
                            const hbip_regression_result *solved, hbip_fit_result *result)
{
    result->u = copy_of(solved->u, result->unknowns);
    result->theta = solved->theta ? copy_of(solved->theta, result->groups) : NULL;
    if (!result->u || (solved->theta && !result->theta))
        return hbip_out_of_memory(fit->error);
    const hbip_status status =
        fit->used.theory ? hbip_fit_assess(fit, options, result->u) : HBIP_OK;
    fit->used.iterations = (int)solved->iterations;
    hbip_record_settings(fit->context, 0, &fit->used);
    hbip_record_number(fit->context, 0, "lambda", options->lambda);
    hbip_record_number(fit->context, 0, "eta", options->eta);
    hbip_record_number(fit->context, 0, "objective", solved->objective);
    hbip_record_number(fit->context, 0, "gap", solved->gap);
    if (result->steps > 1)
        hbip_notice(fit->context,
                    "the result is the last of a path of %zu solves, at lambda %.4g and eta %.4g",
                    result->steps, options->lambda, options->eta);
    return status;
}

/* Every lambda at each eta in turn. */
static hbip_status follow(hbip_fit_session *fit, const lambda_path *path, hbip_fit_result *result)
{
    const hbip_list *etas = fit->used.eta;
    position at = {fit->context, 0, path->count * length_of(etas)};
    const size_t d = fit->model.unknowns;
    *result = (hbip_fit_result){.unknowns = d, .groups = fit->groups, .steps = at.steps};
    if (fit->input->keeps_path)
        result->path = hbip_allocate(at.steps * d, sizeof *result->path);
    if (fit->input->keeps_path && !result->path)
        return hbip_out_of_memory(fit->error);
    hbip_regression_options options = solver_options(&fit->used, &at);
    hbip_regression_result solved;
    do {
        options.lambda = lambda_at(path, at.step % path->count);
        options.eta =
            etas ? etas->values[at.step / path->count] : hbip_fit_default_eta(fit, options.lambda);
        options.skips_theta = fit->input->skips_theta || at.step + 1 < at.steps;
        const double began = omp_get_wtime();
        const hbip_status status =
            hbip_regression_solve(fit->regression, &options, &solved, fit->error);
        if (status || !show_progress(&at, 1))
            return status ? status : HBIP_CANCELLED;
        report_solve(fit->context, &options, &solved, omp_get_wtime() - began);
        if (result->path)
            memcpy(result->path + at.step * d, solved.u, d * sizeof *solved.u);
    } while (++at.step < at.steps);
    return conclude(fit, &options, &solved, result);
}

typedef struct {
    const hbip_fit_input *input;
    hbip_fit_result *result;
} request;

static hbip_status run(const void *settings, void *user, hbip_context *context, hbip_error *error)
{
    const request *job = user;
    const double began = omp_get_wtime();
    hbip_fit_session fit = {job->input, *(const hbip_fit_settings *)settings, .context = context,
                            .error = error};
    lambda_path path;
    hbip_status status = set_up(&fit);
    if (!status)
        status = choose_lambdas(&fit, &path);
    if (!status)
        status = follow(&fit, &path, job->result);
    hbip_record_number(context, 0, "seconds", omp_get_wtime() - began);
    hbip_regression_destroy(fit.regression);
    hbip_fit_model_release(&fit.model);
    return status;
}

hbip_status hbip_fit_run(hbip_filter *fit, const hbip_fit_input *input, hbip_fit_result *result,
                         hbip_error *error)
{
    *result = (hbip_fit_result){0};
    if (fit->kind != &hbip_fit_kind)
        return hbip_fail(error, HBIP_INVALID, "this filter was not made by hbip_fit_create");
    const hbip_status status = hbip_filter_execute(fit, 1, run, &(request){input, result}, error);
    if (status)
        hbip_fit_release(result);
    return status;
}
