#include "pace.h"

/* Within this multiple of the tolerance, a tile keeps the common pace. */
static const double leeway = 3;

static const char pace_key[] = "each-tile";
static const hbip_parameter pace_fields[] = {
    {"iterations", HBIP_INTEGER, 0, .minimum = 0, .maximum = 1e6}, {0}};

hbip_status hbip_pace_find(hbip_channel *c, hbip_volume crop)
{
    const hbip_restore_job *job = c->job;
    /* The others converge closely, or couple the channels. */
    if (!job->blurred || c->used.solver.solver != HBIP_LBFGS ||
        hbip_joins_channels(job->settings, job->field))
        return HBIP_OK;
    hbip_restoration restoration = {0};
    hbip_outcome outcome = {0};
    hbip_status status = hbip_channel_start(c, c->brightest, crop, &restoration);
    const hbip_control control = hbip_channel_control(c, c->brightest);
    if (status == HBIP_OK)
        status = hbip_restoration_solve(&restoration, 0, &control, &outcome, job->error);
    hbip_restoration_release(&restoration);
    const int iterations = (int)outcome.iterations;
    if (status == HBIP_OK && outcome.stop == HBIP_CONVERGED)
        hbip_record_fields(job->context, c->index, pace_key, pace_fields, &iterations);
    return status;
}

hbip_status hbip_pace_solve(const hbip_channel *c, hbip_control control,
                            hbip_restoration *restoration, hbip_outcome *outcome)
{
    const hbip_restore_job *job = c->job;
    int iterations = 0;
    bool paced = false;
    const hbip_status status = job->tile ? hbip_saved_fields(job->context, c->index, pace_key,
                                                             pace_fields, &iterations, &paced)
                                         : HBIP_OK;
    if (status != HBIP_OK)
        return status;
    control.tolerance *= paced ? leeway : 1;
    return hbip_restoration_solve(restoration, (size_t)iterations, &control, outcome, job->error);
}
