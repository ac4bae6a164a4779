/* The time points of one channel, with masked pixels and padding made missing. */
#ifndef HBIP_OBSERVATION_H
#define HBIP_OBSERVATION_H

#include "kind.h"
#include "volume.h"

typedef struct {
    const hbip_image *mask;
    double pixel_size, z_step;
} hbip_input_settings;

extern const hbip_parameter hbip_input_parameters[];

/* Refuses a mask that does not fit, and applies the given voxel size. */
hbip_status hbip_input_geometry(const hbip_input_settings *settings, hbip_geometry *geometry,
                                hbip_error *error);

typedef struct {
    hbip_volume volume;
    float *copy;   /* Owns the volume's values where they differ from the input. Free it. */
    float padding; /* The value of the pixels that are padding, or NaN. */
} hbip_observation;

/* Hides what the mask marks, if there is one. */
hbip_status hbip_observe(const hbip_image *input, const hbip_image *mask, size_t frame,
                         size_t channel, hbip_observation *observation, hbip_error *error);

/* Looks for padding, and hides it. A failure leaves nothing to free. */
hbip_status hbip_hide_padding(hbip_observation *observation, hbip_error *error);

/* Writes `level` to the pixels of `output` that are padding in `input`. */
void hbip_restore_padding(const hbip_observation *observation, hbip_volume input, float level,
                          float *output);

#endif
