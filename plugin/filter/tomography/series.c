#include "series.h"

#include "memory.h"

#include <stdlib.h>

/* Where the views leave a wedge of directions out, only the prior fills it, and it does so at
   little gain to the objective. */
static const double usual_tolerance = 0.06, wedge_tolerance = 0.01;
enum { WEDGES = 12 };

static bool misses_a_wedge(const hbip_scan *scan)
{
    unsigned seen = 0;
    for (size_t view = 0; view < scan->views; view++)
        seen |= 1U << (unsigned)((scan->angles[view] - scan->angles[0]) * WEDGES / M_PI) % WEDGES;
    return seen != (1U << WEDGES) - 1;
}

hbip_status hbip_series_open(hbip_scan_series *self)
{
    const hbip_geometry *input = &self->input->geometry;
    const hbip_status status =
        hbip_acquisition_read(self->settings, input, &self->layout, self->error);
    if (status != HBIP_OK)
        return status;
    self->output = hbip_acquisition_output(&self->layout, self->settings, input);
    self->views = hbip_allocate(self->layout.views, sizeof *self->views);
    self->angles = hbip_allocate(self->layout.views, sizeof *self->angles);
    if (!self->views || !self->angles)
        return hbip_out_of_memory(self->error);
    return hbip_sort_views(&self->settings->scan, self->views, self->angles, self->error);
}

void hbip_series_close(hbip_scan_series *self)
{
    free(self->views);
    free(self->angles);
}

hbip_scan_job hbip_series_job(const hbip_scan_series *self, size_t channel)
{
    hbip_scan_job job = {.used = *self->settings,
                         .source = {&self->layout, self->views, self->input, .channel = channel},
                         .context = self->context,
                         .error = self->error};
    (void)hbip_apply_saved(self->context, channel, &job.used);
    return job;
}

hbip_status hbip_series_survey(const hbip_scan_series *self, size_t channel, hbip_scan_job *job)
{
    const hbip_geometry *g = &self->output;
    *job = hbip_series_job(self, channel);
    /* The axis belongs to one scan. */
    job->used.scan.center = self->settings->scan.center;
    hbip_status status =
        hbip_ray_source_open(&job->source, &job->used.rays, self->context, self->error);
    if (status == HBIP_OK)
        status = hbip_survey_scan(job, self->angles,
                                  g->pixel_width > 0 ? g->z_step / g->pixel_width : 0);
    if (status != HBIP_OK)
        return status;
    job->used.volume.size = (int)self->layout.size;
    job->used.solver.solver = 0;
    if (isnan(job->used.solver.tolerance))
        job->used.solver.tolerance =
            misses_a_wedge(&job->plan.scan) ? wedge_tolerance : usual_tolerance;
    hbip_record_settings(self->context, channel, &job->used);
    return HBIP_OK;
}
