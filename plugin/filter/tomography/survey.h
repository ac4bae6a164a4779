/* Planning a reconstruction from a few rows of the scan. */
#ifndef HBIP_SURVEY_H
#define HBIP_SURVEY_H

#include "inversion.h"
#include "rays.h"

/* One channel's reconstruction. */
typedef struct {
    hbip_tomography_settings used; /* Planning replaces auto in it. */
    hbip_ray_source source;
    hbip_scan_plan plan;
    bool sample_is_dead; /* The survey saw no ray that has any weight. */
    const char *stage;
    hbip_context *context;
    hbip_error *error;
} hbip_scan_job;

/* Reports progress under the job's stage. */
hbip_monitor hbip_scan_monitor(hbip_scan_job *job, const char *stage);

/* As hbip_read_rays for adjacent rows, and removes stripes if that is wanted. */
hbip_status hbip_read_clean_rays(const hbip_scan_job *job, size_t first_row, size_t rows,
                                 hbip_sinogram *result, hbip_error *error);

/* Makes the plan. It does not depend on which slices are asked for. `angles` must outlive it. */
hbip_status hbip_survey_scan(hbip_scan_job *job, const double *angles, double z_aspect);

/* About what that allocates, with the ray source. */
double hbip_survey_bytes(const hbip_acquisition *layout, const hbip_tomography_settings *settings);

/* Makes the same plan from the settings that a survey has resolved, and its typical ray. It reads
   nothing. */
hbip_status hbip_resume_scan(hbip_scan_job *job, const double *angles, double typical);

#endif
