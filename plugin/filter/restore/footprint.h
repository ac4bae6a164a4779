/* The most memory that restoring holds at once, in bytes. */
#ifndef HBIP_RESTORE_FOOTPRINT_H
#define HBIP_RESTORE_FOOTPRINT_H

#include "channel.h"

typedef struct {
    const hbip_restore_settings *settings;
    hbip_shape psf;  /* All 0 without a blur. */
    size_t channels; /* That are solved together. */
} hbip_workload;

/* Of solving volumes of that size, with their input and output. */
double hbip_solving_bytes(const hbip_workload *load, hbip_shape size);

/* Of planning a channel of that size from its sample, with the sample. */
double hbip_planning_bytes(const hbip_workload *load, hbip_shape field);

/* Of a run on the whole image, whatever its PSF turns out to be. */
double hbip_whole_run_bytes(const hbip_restore_settings *settings, bool blurred,
                            const hbip_geometry *geometry);

#endif
