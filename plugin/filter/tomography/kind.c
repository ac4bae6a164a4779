/* Tomography: each channel gets one plan, and each of its time points is reconstructed by it. */
#include "resources.h"
#include "series.h"
#include "slabs.h"
#include "tiler.h"

static const hbip_section sections[] = {
    {"Scan", hbip_scan_parameters, offsetof(hbip_tomography_settings, scan)},
    {"Projections", hbip_ray_parameters, offsetof(hbip_tomography_settings, rays)},
    {"Slices", hbip_slice_parameters, offsetof(hbip_tomography_settings, volume)},
    {"Prior", hbip_prior_parameters, offsetof(hbip_tomography_settings, prior)},
    {"Solver", hbip_solver_parameters, offsetof(hbip_tomography_settings, solver)},
    {"Memory", hbip_memory_parameters, offsetof(hbip_tomography_settings, memory)},
    {0}};

static const hbip_override defaults[] = {
    {"frame", .default_text = "auto",
     .help = "Where the image is sparse. Auto is tv for four or more detector rows, and otherwise "
             "the wavelet, which is the undecimated linear framelet."},
    {"eta", .minimum = HBIP_LEAST_SMOOTH_ETA,
     .help = "The size of coefficient below which the prior is Gaussian. Less gives sharper edges "
             "and flatter regions, and takes more iterations."},
    HBIP_GROUPS_WITHIN_CHANNEL,
    {"prior-on", .default_text = "intensity",
     .help = "Whether the frame analyses the square root of the image, or the image itself, which "
             "makes the problem convex. Auto is the intensity."},
    {"tolerance",
     .help = "The solve has converged when the objective can fall by no more than this fraction of "
             "the prior's term, or of 0.01 nats a ray if that is less. Auto is 0.06, or 0.01 if "
             "the views leave a wedge of directions out."},
    {0}};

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
    hbip_record_number(job->context, job->source.channel, "dead-rays", (double)dead);
    return HBIP_OK;
}

static hbip_status reconstruct_channel(const hbip_scan_series *series, size_t channel,
                                       const hbip_sink *sink)
{
    const hbip_acquisition *a = &series->layout;
    hbip_scan_job job;
    hbip_status status = hbip_series_survey(series, channel, &job);
    size_t dead = 0;
    for (size_t frame = 0; frame < a->frames && status == HBIP_OK; frame++) {
        const hbip_box volume = {frame, channel, 0, 0, 0, a->slices, a->size, a->size};
        status = hbip_reconstruct_slab(&job, volume, sink, &dead);
    }
    if (status == HBIP_OK)
        status = account_for_dead_rays(&job, dead);
    hbip_ray_source_close(&job.source);
    return status;
}

static hbip_status reconstruct(const void *settings, const hbip_image *input, hbip_image *output,
                               hbip_context *context, hbip_error *error)
{
    const hbip_source source = hbip_image_source(input);
    const hbip_sink sink = hbip_image_sink(output);
    hbip_scan_series series = {settings, &source, context, .error = error};
    hbip_status status = hbip_series_open(&series);
    for (size_t channel = 0; channel < series.layout.channels && status == HBIP_OK; channel++)
        status = reconstruct_channel(&series, channel, &sink);
    hbip_series_close(&series);
    return status;
}

const hbip_kind hbip_radon_kind = {.name = "radon",
                                   .summary = "Reconstruct slices from the projections of a scan.",
                                   .sections = sections,
                                   .overrides = defaults,
                                   .settings_size = sizeof(hbip_tomography_settings),
                                   .output_geometry = output_geometry,
                                   .run = reconstruct,
                                   .tiler = &hbip_scan_tiler};
