/* The scans in one input: what their channels and time points share. */
#ifndef HBIP_SERIES_H
#define HBIP_SERIES_H

#include "survey.h"

typedef struct {
    const hbip_tomography_settings *settings;
    const hbip_source *input;
    hbip_context *context;
    hbip_error *error;
    hbip_acquisition layout;
    hbip_geometry output;
    size_t *views; /* As hbip_sort_views gives them. */
    double *angles;
} hbip_scan_series;

/* Fills in the rest of `self` from its first four fields. It reads no pixels. On failure too, close
   it. */
hbip_status hbip_series_open(hbip_scan_series *self);
void hbip_series_close(hbip_scan_series *self);

/* With the values of loaded settings, but with no plan, and a ray source that is not open. */
hbip_scan_job hbip_series_job(const hbip_scan_series *self, size_t channel);

/* Plans a channel from its first time point, and records its settings. On failure too, close the
   job's ray source. */
hbip_status hbip_series_survey(const hbip_scan_series *self, size_t channel, hbip_scan_job *job);

#endif
