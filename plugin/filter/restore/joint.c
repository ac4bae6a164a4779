#include "joint.h"

#include "coupling.h"
#include "memory.h"
#include "theta.h"

#include <omp.h>
#include <stdlib.h>

typedef struct {
    hbip_channel *channel;
    hbip_observation seen; /* Its restoration borrows this. */
} member;

typedef struct {
    const hbip_restore_job *job;
    hbip_channel *channels;
    /* The channels that are not constant at the current time point. */
    member *members;
    hbip_restoration *parts;
    size_t count;
} ensemble;

static hbip_status plan(hbip_channel *c)
{
    hbip_observation seen;
    hbip_status status = hbip_channel_observe(c, c->brightest, &seen);
    if (status != HBIP_OK)
        return status;
    const hbip_summary summary = hbip_summarise(seen.volume);
    if (summary.deviation > 0)
        status = hbip_channel_plan(c, summary, seen.volume);
    free(seen.copy);
    return status;
}

static hbip_status pad(hbip_psf *psf, hbip_shape shape, hbip_error *error)
{
    const hbip_shape own = psf->shape;
    const hbip_window window = hbip_framed_window(
        own, (hbip_shape){{(shape.z - own.z) / 2, (shape.y - own.y) / 2, (shape.x - own.x) / 2}});
    float *values = hbip_allocate_zeroed(hbip_voxels(shape), sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    for (size_t row = 0; row < own.z * own.y; row++)
        memcpy(values + hbip_window_row(&window, row / own.y, row % own.y),
               psf->values + row * own.x, own.x * sizeof *values);
    hbip_psf_free(psf);
    *psf = (hbip_psf){shape, values};
    return HBIP_OK;
}

/* PSFs of one shape give the channels one grid. */
static hbip_status align_grids(hbip_channel *channels, size_t count, hbip_error *error)
{
    hbip_shape shape = {{1, 1, 1}};
    for (size_t c = 0; c < count; c++)
        for (int axis = 0; axis < HBIP_AXES; axis++)
            shape.along[axis] =
                hbip_larger(shape.along[axis], channels[c].plan.psf.shape.along[axis]);
    hbip_status status = HBIP_OK;
    for (size_t c = 0; c < count && status == HBIP_OK; c++)
        if (channels[c].plan.psf.values)
            status = pad(&channels[c].plan.psf, shape, error);
    return status;
}

/* Solves the channel alone, which its own preconditioner makes quick, and adds it to the members.
 */
static hbip_status enrol(ensemble *e, hbip_channel *c, size_t frame)
{
    hbip_observation seen;
    hbip_status status = hbip_channel_observe(c, frame, &seen);
    if (status != HBIP_OK)
        return status;
    const hbip_summary summary = hbip_summarise(seen.volume);
    if (summary.deviation == 0) {
        hbip_channel_pass_constant(c, frame, summary);
        hbip_channel_keep_padding(c, frame, &seen);
        free(seen.copy);
        return HBIP_OK;
    }
    e->members[e->count] = (member){c, seen};
    hbip_restoration *part = &e->parts[e->count++];
    status = hbip_channel_start(c, frame, seen.volume, part);
    const hbip_control control = hbip_channel_control(c, frame);
    hbip_outcome outcome;
    if (status == HBIP_OK)
        status = hbip_solver_complete(part->solver, &control, part->u, &outcome, e->job->error);
    hbip_restoration_drop_solver(part);
    part->problem.penalty.eta = c->used.prior.eta;
    return status;
}

static hbip_status solve_coupled(ensemble *e, size_t frame, hbip_coupling *coupling,
                                 hbip_outcome *outcome)
{
    const hbip_restore_job *job = e->job;
    hbip_channel *last = e->members[e->count - 1].channel;
    hbip_solver *solver = NULL;
    hbip_status status =
        hbip_method_create(&last->used.solver, &coupling->problem, &solver, job->error);
    const hbip_control control = hbip_channel_control(last, frame);
    if (status == HBIP_OK)
        status = hbip_solver_complete(solver, &control, coupling->u, outcome, job->error);
    hbip_solver_destroy(solver);
    if (status == HBIP_OK && job->settings->theta) {
        hbip_theta_target target = {job->settings->theta, job->output->geometry, frame, 0};
        target.geometry.channels = 1;
        status = hbip_theta_store(&target, &coupling->problem, coupling->u, &e->parts[0].window,
                                  job->error);
    }
    return status == HBIP_OK ? hbip_progress(job->context, last->stage, 1) : status;
}

static hbip_status solve_members(ensemble *e, size_t frame, double began)
{
    hbip_coupling coupling;
    hbip_outcome outcome;
    hbip_status status = hbip_coupling_create(&coupling, e->parts, e->count, e->job->error);
    if (status == HBIP_OK)
        status = solve_coupled(e, frame, &coupling, &outcome);
    const size_t voxels = hbip_voxels(e->parts[0].window.outer);
    for (size_t m = 0; m < e->count && status == HBIP_OK; m++)
        memcpy(e->parts[m].u, coupling.u + m * voxels, voxels * sizeof(float));
    hbip_coupling_release(&coupling);
    for (size_t m = 0; m < e->count && status == HBIP_OK; m++)
        hbip_channel_deliver(e->members[m].channel, frame, &e->parts[m], &outcome, began);
    return status;
}

static hbip_status restore_time_point(ensemble *e, size_t frame)
{
    const double began = omp_get_wtime();
    hbip_status status = HBIP_OK;
    e->count = 0;
    for (size_t c = 0; c < e->job->input->geometry.channels && status == HBIP_OK; c++)
        status = enrol(e, &e->channels[c], frame);
    if (status == HBIP_OK && e->count > 0)
        status = solve_members(e, frame, began);
    for (size_t m = 0; m < e->count; m++) {
        hbip_restoration_release(&e->parts[m]);
        if (status == HBIP_OK)
            hbip_channel_keep_padding(e->members[m].channel, frame, &e->members[m].seen);
        free(e->members[m].seen.copy);
    }
    return status;
}

static hbip_status restore_all(ensemble *e)
{
    const hbip_geometry *g = &e->job->input->geometry;
    hbip_status status = HBIP_OK;
    size_t opened = 0;
    for (; opened < g->channels && status == HBIP_OK; opened++) {
        status = hbip_channel_open(&e->channels[opened], e->job, opened);
        if (status == HBIP_OK)
            status = plan(&e->channels[opened]);
    }
    if (status == HBIP_OK)
        status = align_grids(e->channels, opened, e->job->error);
    for (size_t frame = 0; frame < g->frames && status == HBIP_OK; frame++)
        status = restore_time_point(e, frame);
    for (size_t c = 0; c < opened; c++)
        hbip_channel_close(&e->channels[c], status);
    return status;
}

hbip_status hbip_restore_jointly(const hbip_restore_job *job)
{
    const size_t channels = job->input->geometry.channels;
    ensemble e = {.job = job,
                  .channels = calloc(channels, sizeof *e.channels),
                  .members = calloc(channels, sizeof *e.members),
                  .parts = calloc(channels, sizeof *e.parts)};
    const hbip_status status =
        e.channels && e.members && e.parts ? restore_all(&e) : hbip_out_of_memory(job->error);
    free(e.channels);
    free(e.members);
    free(e.parts);
    return status;
}
