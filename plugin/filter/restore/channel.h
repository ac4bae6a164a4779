/* Restoring one channel: one plan, then a solve for each time point. */
#ifndef HBIP_CHANNEL_H
#define HBIP_CHANNEL_H

#include "blur.h"
#include "noise.h"
#include "observation.h"
#include "prior.h"
#include "solver.h"

typedef struct {
    int solver, iterations;
    double tolerance;
} hbip_solver_settings;

extern const hbip_parameter hbip_solver_parameters[];

/* Reports a finished solve of channel `index`, with a notice if it did not converge. */
void hbip_record_outcome(hbip_context *context, size_t index, size_t frame,
                         const hbip_outcome *outcome, double seconds);

typedef struct {
    hbip_blur_settings blur;
    hbip_input_settings input;
    hbip_camera camera;
    hbip_prior_settings prior;
    hbip_solver_settings solver;
} hbip_restore_settings;

typedef struct {
    const hbip_restore_settings *settings;
    bool blurred; /* Otherwise settings->blur is not read. */
    const hbip_image *input;
    hbip_image *output;
    hbip_context *context;
    hbip_error *error;
} hbip_restore_job;

hbip_status hbip_restore_channel(const hbip_restore_job *job, size_t index);

#endif
