/* Tomography: each channel gets one plan, and each of its time points is reconstructed by it. */
#include "memory.h"
#include "resources.h"
#include "slabs.h"

#include <stdlib.h>

static const hbip_section sections[] = {
    {"Scan", hbip_scan_parameters, offsetof(hbip_tomography_settings, scan)},
    {"Projections", hbip_ray_parameters, offsetof(hbip_tomography_settings, rays)},
    {"Slices", hbip_slice_parameters, offsetof(hbip_tomography_settings, volume)},
    {"Prior", hbip_prior_parameters, offsetof(hbip_tomography_settings, prior)},
    {"Solver", hbip_solver_parameters, offsetof(hbip_tomography_settings, solver)},
    {"Memory", hbip_memory_parameters, offsetof(hbip_tomography_settings, memory)},
    {0}};

static const hbip_override defaults[] = {{"prior-on", "intensity"}, {"tolerance", "0.06"}, {0}};

static hbip_status output_geometry(const void *settings, hbip_geometry *geometry, hbip_error *error)
{
    hbip_acquisition layout;
    const hbip_status status = hbip_acquisition_read(settings, geometry, &layout, error);
    if (status == HBIP_OK)
        *geometry = hbip_acquisition_output(&layout, settings, geometry);
    return status;
}

static hbip_status account_for_dead_rays(const hbip_scan_job *job, size_t dead)
{
    const hbip_acquisition *a = job->source.layout;
    const size_t all = a->frames * a->views * a->slices * a->detectors;
    if (dead == all)
        return hbip_fail(job->error, HBIP_INVALID,
                         "every ray is NaN, infinite, or at or below the dark level");
    if (dead > 0)
        hbip_notice(job->context,
                    "%zu of %zu rays are NaN, infinite, at or below the dark level or from "
                    "defective pixels, and get no weight",
                    dead, all);
    hbip_record_number(job->context, job->channel, "dead-rays", (double)dead);
    return HBIP_OK;
}

static void record_settings(hbip_scan_job *job)
{
    const hbip_acquisition *a = job->source.layout;
    job->used.volume.size = (int)a->size;
    job->used.solver.solver = 0;
    hbip_record_settings(job->context, job->channel, &job->used);
}

static hbip_status reconstruct_channel(hbip_scan_job *job, const double *angles,
                                       const hbip_image *input, hbip_image *output)
{
    const hbip_geometry *g = &output->geometry;
    job->source.pixels = hbip_image_volume(input, 0, job->channel);
    hbip_status status =
        hbip_ray_source_open(&job->source, &job->used.rays, job->channel, job->context, job->error);
    if (status == HBIP_OK)
        status = hbip_survey_scan(job, angles, g->pixel_width > 0 ? g->z_step / g->pixel_width : 0);
    size_t dead = 0;
    for (size_t frame = 0; frame < g->frames && status == HBIP_OK; frame++) {
        job->source.pixels = hbip_image_volume(input, frame, job->channel);
        status = hbip_reconstruct_slabs(job, frame, hbip_image_volume(output, frame, job->channel),
                                        &dead);
    }
    if (status == HBIP_OK)
        status = account_for_dead_rays(job, dead);
    if (status == HBIP_OK)
        record_settings(job);
    hbip_ray_source_close(&job->source);
    return status;
}

static hbip_status reconstruct(const void *options, const hbip_image *input, hbip_image *output,
                               hbip_context *context, hbip_error *error)
{
    const hbip_tomography_settings *settings = options;
    hbip_acquisition layout;
    hbip_status status = hbip_acquisition_read(settings, &input->geometry, &layout, error);
    if (status != HBIP_OK)
        return status;
    size_t *views = hbip_allocate(layout.views, sizeof *views);
    double *angles = hbip_allocate(layout.views, sizeof *angles);
    status = views && angles ? hbip_sort_views(&settings->scan, views, angles, error)
                             : hbip_out_of_memory(error);
    for (size_t channel = 0; channel < layout.channels && status == HBIP_OK; channel++) {
        hbip_scan_job job = {.used = *settings,
                             .source = {.layout = &layout, .views = views},
                             .channel = channel,
                             .context = context,
                             .error = error};
        /* The axis belongs to one scan. */
        (void)hbip_apply_saved(context, channel, &job.used);
        job.used.scan.center = settings->scan.center;
        status = reconstruct_channel(&job, angles, input, output);
    }
    free(views);
    free(angles);
    return status;
}

const hbip_kind hbip_radon_kind = {.name = "radon",
                                   .summary = "Reconstruct slices from the projections of a scan.",
                                   .sections = sections,
                                   .overrides = defaults,
                                   .settings_size = sizeof(hbip_tomography_settings),
                                   .output_geometry = output_geometry,
                                   .run = reconstruct};
