#include "channel.h"

#include "self_tuning.h"
#include "start.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const solvers[] = {"lbfgs", NULL};

const hbip_parameter hbip_solver_parameters[] = {
    {"solver", HBIP_CHOICE, offsetof(hbip_solver_settings, solver), .default_text = "auto",
     .choices = solvers, .help = "The method. Auto takes the fastest for the problem."},
    {"iterations", HBIP_INTEGER, offsetof(hbip_solver_settings, iterations), .default_text = "500",
     .minimum = 1, .maximum = 1e6,
     .help = "A cap on the iterations of the final solve, which stops by itself when it has "
             "converged."},
    {"tolerance", HBIP_NUMBER, offsetof(hbip_solver_settings, tolerance), .default_text = "0.15",
     .minimum = 0, .maximum = 1,
     .help = "The solve has converged when the objective can fall by no more than this fraction of "
             "the prior's term, or of 0.01 nats a pixel if that is less."},
    {0}};

typedef struct {
    const hbip_restore_job *job;
    size_t index;
    hbip_restore_settings used;
    hbip_plan plan;
    size_t brightest, dimmest, missing;
    char stage[96];
} channel;

static bool report_progress(void *context, double fraction)
{
    const channel *c = context;
    return hbip_progress(c->job->context, c->stage, fraction) == HBIP_OK;
}

static hbip_monitor begin_stage(channel *c, const char *verb, size_t frame)
{
    const hbip_geometry *g = &c->job->input->geometry;
    int length = snprintf(c->stage, sizeof c->stage, "%s", verb);
    if (g->channels > 1)
        length += snprintf(c->stage + length, sizeof c->stage - (size_t)length, " channel %zu/%zu",
                           c->index + 1, g->channels);
    if (g->frames > 1)
        (void)snprintf(c->stage + length, sizeof c->stage - (size_t)length, " time %zu/%zu",
                       frame + 1, g->frames);
    return (hbip_monitor){report_progress, c};
}

static hbip_status observe(const channel *c, size_t frame, hbip_observation *observation)
{
    return hbip_observe(c->job->input, c->used.input.mask, frame, c->index, observation,
                        c->job->error);
}

/* Finds the time points to plan from, and counts what is missing. */
static hbip_status survey(channel *c)
{
    double most = -1;
    double least = INFINITY;
    for (size_t frame = 0; frame < c->job->input->geometry.frames; frame++) {
        hbip_observation seen;
        const hbip_status status = observe(c, frame, &seen);
        if (status != HBIP_OK)
            return status;
        const hbip_summary summary = hbip_summarise(seen.volume);
        free(seen.copy);
        c->missing += hbip_voxels(seen.volume.shape) - summary.count;
        if (summary.deviation > most) {
            most = summary.deviation;
            c->brightest = frame;
        }
        if (summary.deviation > 0 && summary.mean < least) {
            least = summary.mean;
            c->dimmest = frame;
        }
    }
    const hbip_geometry *g = &c->job->input->geometry;
    if (c->missing == hbip_pixel_count(g) / g->channels)
        return hbip_fail(c->job->error, HBIP_INVALID,
                         "every pixel of channel %zu is NaN, infinite or masked", c->index + 1);
    return HBIP_OK;
}

static hbip_prior_evidence evidence_of(const channel *c, hbip_volume volume)
{
    const hbip_data_term *data = &c->plan.data;
    const hbip_geometry *g = &c->job->output->geometry;
    const hbip_summary summary = hbip_summarise(volume);
    hbip_prior_evidence evidence = {.z_aspect =
                                        g->pixel_width > 0 ? g->z_step / g->pixel_width : 0};
    const double above = fmax(summary.mean - data->offset, 0) + summary.deviation;
    evidence.signal = above > 0 ? above / data->unit : 1;
    evidence.noise = data->likelihood == HBIP_GAUSSIAN ? 1 : sqrt(evidence.signal + data->shift);
    const hbip_psf *psf = &c->plan.psf;
    double squares = psf->values ? 0 : 1;
    for (size_t i = 0; psf->values && i < hbip_voxels(psf->shape); i++)
        squares += (double)psf->values[i] * psf->values[i];
    evidence.psf_norm = sqrt(squares);
    return evidence;
}

static hbip_status make_plan(channel *c, hbip_volume brightest, hbip_restoration *warm)
{
    const hbip_restore_job *job = c->job;
    hbip_observation dimmest = {.volume = brightest};
    hbip_status status = c->dimmest == c->brightest ? HBIP_OK : observe(c, c->dimmest, &dimmest);
    if (status == HBIP_OK)
        status = hbip_noise_resolve(&c->used.camera, brightest, dimmest.volume, job->error);
    free(dimmest.copy);
    if (status == HBIP_OK && job->blurred)
        status = hbip_blur_resolve(&c->used.blur, &job->output->geometry, brightest, c->index,
                                   &c->plan.psf, job->context, job->error);
    if (status != HBIP_OK)
        return status;

    c->plan.data = hbip_noise_likelihood(&c->used.camera);
    const hbip_prior_evidence evidence = evidence_of(c, brightest);
    hbip_prior_resolve(&c->plan.prior, &evidence);
    const hbip_tuning_request request = {
        isnan(c->used.prior.lambda), isnan(c->used.prior.eta) && c->plan.prior.lambda > 0,
        hbip_noise_reach(&c->used.camera), begin_stage(c, "tuning", c->brightest)};
    if (request.choose_lambda || request.choose_eta)
        status = hbip_tune_plan(&c->plan, &request, brightest, warm, job->error);
    /* Equal time points must give equal results, so none gets a head start. */
    if (job->input->geometry.frames > 1)
        hbip_restoration_release(warm);
    return status;
}

/* What the output keeps of the offset. */
static double baseline_of(const channel *c)
{
    return isnan(c->job->settings->camera.offset) ? c->plan.data.offset : 0;
}

void hbip_record_outcome(hbip_context *context, size_t index, size_t frame,
                         const hbip_outcome *outcome, double seconds)
{
    const bool limited = outcome->stop == HBIP_ITERATION_LIMIT;
    if (limited)
        hbip_notice(context, "stopped at the limit of %zu iterations, before it had converged",
                    outcome->iterations);
    hbip_record_solve(context, &(hbip_solve_record){index, frame, outcome->iterations,
                                                    limited ? "iteration limit" : "converged",
                                                    hbip_total(outcome->value), seconds});
}

/* `restoration` is empty, or ready for this volume. */
static hbip_status solve(channel *c, size_t frame, hbip_volume volume,
                         hbip_restoration *restoration)
{
    const hbip_restore_job *job = c->job;
    const double began = omp_get_wtime();
    hbip_status status = HBIP_OK;
    if (!restoration->solver) {
        status = hbip_restoration_create(restoration, &c->plan, volume, job->error);
        if (status == HBIP_OK)
            status =
                hbip_start(restoration, &c->plan, begin_stage(c, "starting", frame), job->error);
    }
    const hbip_control control = {(size_t)c->used.solver.iterations, c->used.solver.tolerance,
                                  begin_stage(c, "solving", frame)};
    hbip_outcome outcome = {0};
    if (status == HBIP_OK)
        status = hbip_solver_complete(restoration->solver, &control, restoration->u, &outcome,
                                      job->error);
    if (status != HBIP_OK)
        return status;
    hbip_restoration_finish(restoration, baseline_of(c),
                            hbip_image_volume(job->output, frame, c->index));
    hbip_record_outcome(job->context, c->index, frame, &outcome, omp_get_wtime() - began);
    return hbip_progress(job->context, c->stage, 1);
}

static double without_offset(const channel *c, double level)
{
    const double offset = c->job->settings->camera.offset;
    return isnan(offset) ? level : fmax(level - offset, 0);
}

/* A constant volume is its own restoration, and one without data has none. */
static void pass_constant(const channel *c, size_t frame, hbip_summary summary)
{
    const hbip_restore_job *job = c->job;
    const double level = without_offset(c, summary.mean);
    float *output = hbip_image_volume(job->output, frame, c->index);
    for (size_t i = 0; i < hbip_voxels(hbip_volume_shape(&job->output->geometry)); i++)
        output[i] = summary.count ? (float)level : NAN;
    if (summary.count == 0)
        hbip_notice(job->context, "channel %zu has no data at time point %zu, and stays NaN there",
                    c->index + 1, frame + 1);
}

/* Padding is solved for as missing, but nobody asked to have it filled. */
static void keep_padding(const channel *c, size_t frame, const hbip_observation *seen)
{
    const hbip_restore_job *job = c->job;
    hbip_restore_padding(seen, hbip_volume_of(job->input, frame, c->index),
                         (float)without_offset(c, seen->padding),
                         hbip_image_volume(job->output, frame, c->index));
    hbip_notice(job->context, "regions of the value %g were taken as padding, and left as they are",
                seen->padding);
}

static hbip_status restore_frame(channel *c, size_t frame)
{
    hbip_observation seen;
    hbip_status status = observe(c, frame, &seen);
    if (status != HBIP_OK)
        return status;
    const hbip_summary summary = hbip_summarise(seen.volume);
    hbip_restoration restoration = {0};
    if (summary.deviation == 0)
        pass_constant(c, frame, summary);
    else if (frame == c->brightest)
        status = make_plan(c, seen.volume, &restoration);
    if (status == HBIP_OK && summary.deviation > 0)
        status = solve(c, frame, seen.volume, &restoration);
    if (status == HBIP_OK && !isnan(seen.padding))
        keep_padding(c, frame, &seen);
    hbip_restoration_release(&restoration);
    free(seen.copy);
    return status;
}

static void record(channel *c)
{
    hbip_context *context = c->job->context;
    const hbip_geometry *g = &c->job->output->geometry;
    c->used.prior = c->plan.prior;
    c->used.solver.solver = 0;
    c->used.input.pixel_size = g->pixel_width > 0 ? g->pixel_width : NAN;
    c->used.input.z_step = g->z_step > 0 ? g->z_step : NAN;
    hbip_record_settings(context, c->index, &c->used);
    const double *correlation = c->used.camera.correlation;
    hbip_record_number(context, c->index, "noise-correlation",
                       fmax(correlation[HBIP_Z], fmax(correlation[HBIP_Y], correlation[HBIP_X])));
    hbip_record_number(context, c->index, "missing-pixels", (double)c->missing);
}

hbip_status hbip_restore_channel(const hbip_restore_job *job, size_t index)
{
    channel c = {
        .job = job, .index = index, .used = *job->settings, .plan.prior = job->settings->prior};
    hbip_status status = survey(&c);
    const size_t frames = job->input->geometry.frames;
    for (size_t i = 0; i < frames && status == HBIP_OK; i++)
        status = restore_frame(&c, (c.brightest + i) % frames);
    if (status == HBIP_OK)
        record(&c);
    hbip_psf_free(&c.plan.psf);
    return status;
}
