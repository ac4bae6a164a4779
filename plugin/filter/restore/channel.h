/* Restoring one channel: one plan, then a solve for each time point. */
#ifndef HBIP_CHANNEL_H
#define HBIP_CHANNEL_H

#include "blur.h"
#include "defects.h"
#include "hbip/tiles.h"
#include "method.h"
#include "noise.h"
#include "observation.h"
#include "restoration.h"
#include "sweep/options.h"

/* Reports a finished solve of channel `index`, with a notice if it did not converge. */
void hbip_record_outcome(hbip_context *context, size_t index, size_t frame,
                         const hbip_outcome *outcome, double seconds);

typedef struct {
    hbip_blur_settings blur;
    hbip_defect_settings defects;
    hbip_input_settings input;
    hbip_camera camera;
    hbip_prior_settings prior;
    hbip_solver_settings solver;
    hbip_image *theta;
    double memory;
    hbip_sweep_settings sweep;
} hbip_restore_settings;

static inline bool hbip_joins_channels(const hbip_restore_settings *settings,
                                       const hbip_geometry *geometry)
{
    return settings->prior.groups == HBIP_GROUP_CHANNELS && geometry->channels > 1;
}

typedef struct {
    const hbip_restore_settings *settings;
    bool blurred; /* Otherwise blur and defects are not read. */
    const hbip_image *input;
    hbip_image *output;
    hbip_context *context;
    hbip_error *error;
    const hbip_geometry *field; /* Of the whole output. */
    bool is_part;          /* The images are a sample or a tile of that, with the mask applied. */
    const hbip_tile *tile; /* Else NULL. A tile takes its values from the plan. */
} hbip_restore_job;

hbip_status hbip_restore_channel(const hbip_restore_job *job, size_t index);

/* Its steps, for restoring channels together or in tiles
   ------------------------------------------------------ */

typedef struct {
    const hbip_restore_job *job;
    size_t index;
    hbip_restore_settings used;
    hbip_plan plan; /* For L-BFGS. The final solve takes its eta from `used`. */
    hbip_defects defects;
    bool from_settings;
    size_t brightest, dimmest, missing;
    char stage[96];
} hbip_channel;

/* Finds the camera, the PSF and the bad pixels. On failure too, close it. Closing with HBIP_OK
 * reports the values used. */
hbip_status hbip_channel_open(hbip_channel *c, const hbip_restore_job *job, size_t index);
void hbip_channel_close(hbip_channel *c, hbip_status status);

/* The steps of hbip_channel_open, in their order. */
hbip_status hbip_channel_prepare(hbip_channel *c, const hbip_restore_job *job, size_t index);
void hbip_channel_find_saturation(hbip_channel *c);
hbip_status hbip_channel_check_present(const hbip_channel *c);
hbip_status hbip_channel_find_camera(hbip_channel *c, hbip_volume brightest, hbip_volume dimmest);
hbip_status hbip_channel_find_blur(hbip_channel *c, hbip_observation *brightest);

hbip_status hbip_channel_observe(const hbip_channel *c, size_t frame,
                                 hbip_observation *observation);

/* From the brightest time point, which must not be constant: its summary, and all or a crop of it.
 */
hbip_status hbip_channel_plan(hbip_channel *c, hbip_summary summary, hbip_volume brightest);

/* Creates the restoration, with a first estimate. On failure too, release it. */
hbip_status hbip_channel_start(hbip_channel *c, size_t frame, hbip_volume volume,
                               hbip_restoration *restoration);

/* For the final solve. It begins that stage. */
hbip_control hbip_channel_control(hbip_channel *c, size_t frame);

/* Finishes the restoration into the output, and reports a solve that began at that wall time. */
void hbip_channel_deliver(const hbip_channel *c, size_t frame, hbip_restoration *restoration,
                          const hbip_outcome *outcome, double began);

/* A constant volume is its own restoration, and one without data has none. */
void hbip_channel_pass_constant(const hbip_channel *c, size_t frame, hbip_summary summary);

/* Puts back any padding, once the output is written. It is solved for as missing, but nobody asked
   to have it filled. */
void hbip_channel_keep_padding(const hbip_channel *c, size_t frame, const hbip_observation *seen);

#endif
