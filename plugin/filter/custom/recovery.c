#include "recovery.h"

#include "lbfgs.h"
#include "memory.h"
#include "split.h"
#include "tuning.h"

#include <omp.h>
#include <stdlib.h>

/* With fewer data to score, the first guess is the better bet. */
enum { FEWEST_SCORED = 50, TUNING_ITERATIONS = 60, MOST_ROUNDS = 8 };
static const double tuning_tolerance = 0.01;
/* Held-out data that are predicted to within this fraction of the noise refute its estimate. */
static const double refuting_misfit = 0.7;
/* The mean eigenvalue of A A', over the largest, from which rows count as orthogonal. */
static const double orthogonal_rows = 0.5;
/* The floor of a start that may not be negative, as a fraction of its root mean square. */
static const double least_start = 0.05;

typedef struct {
    hbip_recovery *job;
    hbip_problem problem;
    hbip_prior_settings prior; /* For L-BFGS. The final solve takes its eta from the job. */
    hbip_volume data;
    float *u;
    const char *stage;
    bool adds_noise; /* To tune. Otherwise data are held out. */
    double misfit;   /* The root mean square of held-out data, over the noise; NaN without any. */
} state;

static bool report(void *context, double fraction)
{
    const state *s = context;
    return hbip_progress(s->job->context, s->stage, fraction) == HBIP_OK;
}

static hbip_monitor begin_stage(state *s, const char *stage)
{
    s->stage = stage;
    return (hbip_monitor){report, s};
}

/* A voxel that started at zero would stay there. */
static void lift(size_t count, float *u)
{
    const hbip_summary summary = hbip_summarise((hbip_volume){u, {{1, 1, count}}});
    const double floor = least_start * fmax(hypot(summary.mean, summary.deviation), 1e-3);
    for (size_t i = 0; i < count; i++)
        u[i] = (float)fmax(u[i], floor);
}

/* From the data that the problem has now, so that none that is held out leaks in. */
static hbip_status start(state *s)
{
    const hbip_data_term *term = &s->problem.data;
    const size_t count = hbip_voxels(s->data.shape);
    const double mean = hbip_summarise((hbip_volume){term->values, s->data.shape}).mean;
    float *y = hbip_allocate(count, sizeof *y);
    if (!y)
        return hbip_out_of_memory(s->job->error);
    for (size_t i = 0; i < count; i++)
        y[i] = (float)(((isfinite(term->values[i]) ? term->values[i] : mean) - term->offset) /
                       term->unit);
    const hbip_status status = hbip_adapter_back_project(s->job->model, y, s->u, s->job->error);
    free(y);
    if (status == HBIP_OK && s->job->used.nonnegative)
        lift(hbip_operator_inputs(s->problem.model), s->u);
    return status;
}

/* Walks from the penalty's values, and leaves the best there and an estimate for them in u. */
static hbip_status walk(state *s, const float *fitted, hbip_data_term score)
{
    const hbip_prior_settings *given = &s->job->used.prior;
    const hbip_tuning tuning = {
        score, isnan(given->lambda), isnan(given->eta),
        .control = {TUNING_ITERATIONS, tuning_tolerance, begin_stage(s, "tuning")}};
    s->problem.data.values = fitted;
    hbip_solver *solver = NULL;
    hbip_status status = start(s);
    if (status == HBIP_OK)
        status = hbip_lbfgs_create(&s->problem, &solver, s->job->error);
    hbip_outcome outcome;
    bool settled = false;
    for (int walks = 0; status == HBIP_OK; walks++) {
        status = hbip_solver_complete(solver, &tuning.control, s->u, &outcome, s->job->error);
        if (status != HBIP_OK || settled || walks == HBIP_MOST_WALKS)
            break;
        status =
            hbip_tune(solver, &s->problem.penalty, &tuning, s->u, walks, &settled, s->job->error);
    }
    hbip_solver_destroy(solver);
    s->problem.data.values = s->data.values;
    return status;
}

static hbip_status tune_by_holding_out(state *s, float *fitted, float *held_out, float *scratch)
{
    memcpy(fitted, s->data.values, hbip_voxels(s->data.shape) * sizeof *fitted);
    const size_t scored =
        hbip_hold_out(s->data.shape, hbip_noise_reach(&s->job->used.camera), fitted, held_out);
    if (scored < FEWEST_SCORED) {
        hbip_notice(s->job->context,
                    "the data are too few to tune on, so lambda and eta are guesses");
        return start(s);
    }
    hbip_data_term score = s->problem.data;
    score.values = held_out;
    double nats = NAN;
    hbip_status status = walk(s, fitted, score);
    if (status == HBIP_OK)
        status = hbip_operator_stream(s->problem.model, s->u, hbip_data_gradient(&score),
                                      HBIP_REPLACE, scratch, &nats, s->job->error);
    s->misfit = sqrt(2 * nats / (double)scored);
    return status;
}

static hbip_status tune_by_adding_noise(state *s, float *fitted, float *scored)
{
    hbip_data_term score = s->problem.data;
    const double growth = hbip_recorrupt(&score, hbip_voxels(s->data.shape), fitted, scored);
    score.likelihood = HBIP_GAUSSIAN;
    score.values = scored;
    const hbip_status status = walk(s, fitted, score);
    if (isnan(s->job->used.prior.lambda))
        s->problem.penalty.lambda /= growth;
    return status;
}

static hbip_status tune(state *s)
{
    const size_t count = hbip_voxels(s->data.shape);
    float *parts = hbip_allocate(2 * count + hbip_operator_inputs(s->problem.model), sizeof *parts);
    if (!parts)
        return hbip_out_of_memory(s->job->error);
    const hbip_status status =
        s->adds_noise ? tune_by_adding_noise(s, parts, parts + count)
                      : tune_by_holding_out(s, parts, parts + count, parts + 2 * count);
    free(parts);
    return status;
}

static hbip_status choose_penalty(state *s)
{
    hbip_prior_settings *given = &s->job->used.prior;
    const bool open = isnan(given->lambda) || (isnan(given->eta) && given->lambda > 0);
    const hbip_status status = open ? tune(s) : start(s);
    if (!isnan(given->eta))
        s->problem.penalty.eta = given->eta;
    *given = s->prior;
    given->lambda = s->problem.penalty.lambda;
    given->eta = s->problem.penalty.eta;
    return status;
}

static hbip_status pose(state *s)
{
    const hbip_recovery_settings *used = &s->job->used;
    hbip_data_term *term = &s->problem.data;
    *term = hbip_noise_likelihood(&used->camera);
    term->values = s->data.values;
    const hbip_summary summary = hbip_summarise(s->data);
    hbip_prior_evidence evidence = {
        .signal = fmax((fabs(summary.mean - term->offset) + summary.deviation) / term->unit, 1e-3),
        .psf_norm = s->job->model->column_norm};
    evidence.noise = term->likelihood == HBIP_GAUSSIAN ? 1 : sqrt(evidence.signal + term->shift);
    s->prior = used->prior;
    hbip_prior_resolve(&s->prior, &evidence);
    hbip_method_smooth(&used->solver, evidence.noise, &s->prior);
    const hbip_status status = hbip_prior_create(&s->prior, &s->problem, s->job->error);
    if (!used->nonnegative)
        s->problem.unknown = HBIP_SIGNED;
    return status;
}

/* Where the rows of A are nearly orthogonal, no datum tells of another, and holding one out would
   score inpainting. Adding noise serves better, if the noise is white and its size is known. */
static bool suits_added_noise(const state *s)
{
    const hbip_adapter *model = s->job->model;
    const hbip_shape reach = hbip_noise_reach(&s->job->used.camera);
    const double row_energy = model->column_norm * model->column_norm *
                              (double)hbip_operator_inputs(&model->base) /
                              (double)model->base.sites;
    return row_energy > orthogonal_rows && reach.z + reach.y + reach.x == 0 &&
           model->base.sites >= FEWEST_SCORED;
}

/* The noise was measured as an image's, so data that do not look like one make it too large. The
   error in predicting held-out data is another upper bound, and each better fit tightens it. */
static hbip_status plan(state *s, bool doubts_noise)
{
    hbip_recovery_settings *used = &s->job->used;
    const hbip_prior_settings given = used->prior;
    s->adds_noise = !doubts_noise && suits_added_noise(s);
    for (int round = 1;; round++) {
        s->misfit = NAN;
        hbip_status status = pose(s);
        if (status == HBIP_OK)
            status = choose_penalty(s);
        if (status != HBIP_OK || !doubts_noise || !(s->misfit > 0) || round == MOST_ROUNDS)
            return status;
        if (s->misfit < refuting_misfit)
            used->camera.read_noise *= s->misfit;
        else if (round == 1 && suits_added_noise(s))
            s->adds_noise = true;
        else
            return HBIP_OK;
        used->prior = given;
        hbip_prior_release(&s->problem);
        s->problem = (hbip_problem){.model = s->problem.model};
    }
}

static hbip_status solve(state *s, hbip_outcome *outcome)
{
    const hbip_solver_settings *method = &s->job->used.solver;
    const hbip_control control = {(size_t)method->iterations, method->tolerance,
                                  begin_stage(s, "solving")};
    hbip_solver *solver = NULL;
    hbip_status status = hbip_method_create(method, &s->problem, &solver, s->job->error);
    if (status == HBIP_OK)
        status = hbip_solver_complete(solver, &control, s->u, outcome, s->job->error);
    hbip_solver_destroy(solver);
    return status;
}

/* Later time points keep the noise of the first. */
static hbip_status find_noise(hbip_recovery *job, hbip_volume data)
{
    hbip_camera *camera = &job->used.camera;
    if (hbip_summarise(data).count == 0)
        return hbip_fail(job->error, HBIP_INVALID,
                         "every pixel of a time point of channel %zu is NaN or infinite",
                         job->channel + 1);
    if (!isnan(camera->gain + camera->offset + camera->read_noise) &&
        camera->gain + camera->read_noise > 0)
        return HBIP_OK;
    const hbip_summary summary = hbip_summarise(data);
    if (summary.deviation == 0)
        return hbip_fail(job->error, HBIP_INVALID,
                         "channel %zu is constant, so its noise is unknown: set read-noise",
                         job->channel + 1);
    /* Even noise does not depend on the offset, and signed data may lie wholly below that. */
    const double offset = camera->offset;
    const bool even = camera->gain == 0 && !isnan(offset);
    if (even)
        camera->offset = NAN;
    const hbip_status status = hbip_noise_resolve(camera, data, summary, data, job->error);
    if (even)
        camera->offset = offset;
    return status;
}

hbip_status hbip_recover(hbip_recovery *job, size_t frame, hbip_volume data, float *u)
{
    const double began = omp_get_wtime();
    state s = {.job = job, .problem.model = &job->model->base, .data = data, .u = u};
    hbip_outcome outcome = {0};
    const bool doubts_noise = job->used.camera.gain == 0 && isnan(job->used.camera.read_noise);
    hbip_status status = find_noise(job, data);
    if (status == HBIP_OK)
        status = plan(&s, doubts_noise);
    if (status == HBIP_OK)
        status = solve(&s, &outcome);
    hbip_prior_release(&s.problem);
    if (status != HBIP_OK)
        return status;
    const double unit = s.problem.data.unit / job->model->norm;
    for (size_t i = 0; i < hbip_operator_inputs(s.problem.model); i++)
        u[i] = (float)(unit * u[i]);
    hbip_record_outcome(job->context, job->channel, frame, &outcome, omp_get_wtime() - began);
    return hbip_progress(job->context, s.stage, 1);
}
