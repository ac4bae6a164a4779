#include "channel.h"

#include "pace.h"
#include "self_tuning.h"
#include "start.h"
#include "sweep/sweep.h"
#include "theta.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* A tile holds one time point, and often one channel. */
static size_t time_point(const hbip_channel *c, size_t frame)
{
    return c->job->tile ? c->job->tile->read.frame : frame;
}

static float *output_of(const hbip_channel *c, size_t frame)
{
    const hbip_image *output = c->job->output;
    return hbip_image_volume(output, frame, c->index % output->geometry.channels);
}

static bool report_progress(void *context, double fraction)
{
    const hbip_channel *c = context;
    return hbip_progress(c->job->context, c->stage, fraction) == HBIP_OK;
}

static hbip_monitor begin_stage(hbip_channel *c, const char *verb, size_t frame)
{
    const hbip_geometry *g = c->job->field;
    int length = snprintf(c->stage, sizeof c->stage, "%s", verb);
    if (g->channels > 1)
        length += snprintf(c->stage + length, sizeof c->stage - (size_t)length, " channel %zu/%zu",
                           c->index + 1, g->channels);
    if (g->frames > 1)
        (void)snprintf(c->stage + length, sizeof c->stage - (size_t)length, " time %zu/%zu",
                       time_point(c, frame) + 1, g->frames);
    return (hbip_monitor){report_progress, c};
}

static hbip_prior_evidence evidence_of(const hbip_channel *c, hbip_summary summary)
{
    const hbip_data_term *data = &c->plan.data;
    const hbip_geometry *g = c->job->field;
    hbip_prior_evidence evidence = {.z_aspect =
                                        g->pixel_width > 0 ? g->z_step / g->pixel_width : 0};
    const double above = fmax(summary.mean - data->offset, 0) + summary.deviation;
    evidence.signal = above > 0 ? above / data->unit : 1;
    evidence.noise = data->likelihood == HBIP_GAUSSIAN ? 1 : sqrt(evidence.signal + data->shift);
    evidence.psf_norm = hbip_blur_norm(&c->plan);
    return evidence;
}

/* A wide blur starts from coarser solves, which leave little to do that shows. Other solves start
   far off, and their iterations are cheaper. */
static void resolve_tolerance(hbip_channel *c)
{
    const double usual = !c->plan.psf.values ? 0.01 : hbip_has_wide_blur(&c->plan) ? 0.12 : 0.05;
    if (isnan(c->used.solver.tolerance))
        c->used.solver.tolerance = usual;
}

hbip_status hbip_channel_plan(hbip_channel *c, hbip_summary summary, hbip_volume brightest)
{
    const hbip_restore_job *job = c->job;
    hbip_status status = HBIP_OK;
    c->plan.data = hbip_noise_likelihood(&c->used.camera);
    const hbip_prior_evidence evidence = evidence_of(c, summary);
    hbip_prior_resolve(&c->plan.prior, &evidence);
    resolve_tolerance(c);
    hbip_method_smooth(&c->used.solver, evidence.noise, &c->plan.prior);
    const hbip_tuning_request request = {
        isnan(c->used.prior.lambda), isnan(c->used.prior.eta) && c->plan.prior.lambda > 0,
        hbip_noise_reach(&c->used.camera), begin_stage(c, "tuning", c->brightest)};
    if (request.choose_lambda || request.choose_eta)
        status = hbip_sweep_wanted(job) ? hbip_sweep(c, &request, brightest)
                                        : hbip_tune_plan(&c->plan, &request, brightest, job->error);
    const hbip_prior_settings given = c->used.prior;
    c->used.prior = c->plan.prior;
    c->used.prior.groups = given.groups;
    if (!isnan(given.eta))
        c->used.prior.eta = given.eta;
    return status;
}

hbip_status hbip_channel_start(hbip_channel *c, size_t frame, hbip_volume volume,
                               hbip_restoration *restoration)
{
    const hbip_status status =
        hbip_restoration_create(restoration, &c->plan, volume, c->job->error);
    if (status != HBIP_OK)
        return status;
    return hbip_start(restoration, &c->plan, begin_stage(c, "starting", frame), c->job->error);
}

hbip_control hbip_channel_control(hbip_channel *c, size_t frame)
{
    resolve_tolerance(c);
    return (hbip_control){(size_t)c->used.solver.iterations, c->used.solver.tolerance,
                          begin_stage(c, "solving", frame)};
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

void hbip_channel_deliver(const hbip_channel *c, size_t frame, hbip_restoration *restoration,
                          const hbip_outcome *outcome, double began)
{
    const hbip_restore_job *job = c->job;
    /* What the output keeps of the offset. */
    const double baseline = isnan(job->settings->camera.offset) ? c->plan.data.offset : 0;
    hbip_restoration_finish(restoration, baseline, output_of(c, frame));
    hbip_record_outcome(job->context, c->index, time_point(c, frame), outcome,
                        omp_get_wtime() - began);
}

/* It starts afresh, not from the tuning's estimate, so that the report alone gives the same pixels.
 */
static hbip_status solve(hbip_channel *c, size_t frame, hbip_volume volume,
                         hbip_restoration *restoration)
{
    const hbip_restore_job *job = c->job;
    hbip_problem *problem = &restoration->problem;
    const double began = omp_get_wtime();
    hbip_status status = hbip_channel_start(c, frame, volume, restoration);
    if (status == HBIP_OK && c->used.solver.solver != HBIP_LBFGS) {
        hbip_restoration_drop_solver(restoration);
        problem->penalty.eta = c->used.prior.eta;
        status = hbip_method_create(&c->used.solver, problem, &restoration->solver, job->error);
    }
    const hbip_control control = hbip_channel_control(c, frame);
    hbip_outcome outcome = {0};
    if (status == HBIP_OK)
        status = hbip_pace_solve(c, control, restoration, &outcome);
    hbip_restoration_drop_solver(restoration);
    if (status == HBIP_OK && c->used.theta)
        status = hbip_theta_store(
            &(hbip_theta_target){c->used.theta, job->output->geometry, frame, c->index}, problem,
            restoration->u, &restoration->window, job->error);
    if (status != HBIP_OK)
        return status;
    hbip_channel_deliver(c, frame, restoration, &outcome, began);
    return hbip_progress(job->context, c->stage, 1);
}

static double without_offset(const hbip_channel *c, double level)
{
    const double offset = c->job->settings->camera.offset;
    return isnan(offset) ? level : fmax(level - offset, 0);
}

void hbip_channel_pass_constant(const hbip_channel *c, size_t frame, hbip_summary summary)
{
    const hbip_restore_job *job = c->job;
    const double level = without_offset(c, summary.mean);
    float *output = output_of(c, frame);
    for (size_t i = 0; i < hbip_voxels(hbip_volume_shape(&job->output->geometry)); i++)
        output[i] = summary.count ? (float)level : NAN;
    if (summary.count == 0 && job->tile)
        hbip_notice(job->context, "tiles without any data stay NaN");
    else if (summary.count == 0)
        hbip_notice(job->context, "channel %zu has no data at time point %zu, and stays NaN there",
                    c->index + 1, frame + 1);
}

void hbip_channel_keep_padding(const hbip_channel *c, size_t frame, const hbip_observation *seen)
{
    const hbip_restore_job *job = c->job;
    if (isnan(seen->padding))
        return;
    hbip_restore_padding(seen, hbip_volume_of(job->input, frame, c->index),
                         (float)without_offset(c, seen->padding), output_of(c, frame));
    hbip_notice(job->context, "regions of the value %g were taken as padding, and left as they are",
                seen->padding);
}

static hbip_status restore_frame(hbip_channel *c, size_t frame)
{
    hbip_observation seen;
    hbip_status status = hbip_channel_observe(c, frame, &seen);
    if (status != HBIP_OK)
        return status;
    const hbip_summary summary = hbip_summarise(seen.volume);
    hbip_restoration restoration = {0};
    if (summary.deviation == 0)
        hbip_channel_pass_constant(c, frame, summary);
    else if (frame == c->brightest)
        status = hbip_channel_plan(c, summary, seen.volume);
    if (status == HBIP_OK && summary.deviation > 0)
        status = solve(c, frame, seen.volume, &restoration);
    if (status == HBIP_OK)
        hbip_channel_keep_padding(c, frame, &seen);
    hbip_restoration_release(&restoration);
    free(seen.copy);
    return status;
}

hbip_status hbip_restore_channel(const hbip_restore_job *job, size_t index)
{
    hbip_channel c;
    hbip_status status = hbip_channel_open(&c, job, index);
    const size_t frames = job->input->geometry.frames;
    for (size_t i = 0; i < frames && status == HBIP_OK; i++)
        status = restore_frame(&c, (c.brightest + i) % frames);
    hbip_channel_close(&c, status);
    return status;
}
