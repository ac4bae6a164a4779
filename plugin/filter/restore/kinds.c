/* Deconvolution, denoising and inpainting differ only in their operator. */
#include "joint.h"
#include "resources.h"
#include "theta.h"
#include "tiled.h"

#define SECTION(heading, rows, field)                         \
    {                                                         \
        heading, rows, offsetof(hbip_restore_settings, field) \
    }

static const hbip_section sections[] = {
    SECTION("Blur", hbip_blur_parameters, blur),
    SECTION("Optics", hbip_microscope_parameters, blur.microscope),
    SECTION("Bad pixels", hbip_defect_parameters, defects),
    SECTION("Input", hbip_input_parameters, input),
    SECTION("Camera", hbip_camera_parameters, camera),
    SECTION("Prior", hbip_prior_parameters, prior),
    SECTION("Prior", hbip_steering_parameters, prior),
    SECTION("Solver", hbip_method_parameters, solver),
    SECTION("Solver", hbip_solver_parameters + 1, solver),
    SECTION("Tuning page", hbip_sweep_parameters, sweep),
    SECTION("Further output", hbip_theta_parameters, theta),
    SECTION("Resources", hbip_memory_parameters, memory),
    {0}};

/* The first sections are for deconvolution alone. */
enum { BLUR_SECTIONS = 3 };

/* Iterations without transforms are cheap, and more of them are needed. */
static const hbip_override unblurred_defaults[] = {{"iterations", .default_text = "2000"}, {0}};

static hbip_status sharp_geometry(const void *settings, hbip_geometry *geometry, hbip_error *error)
{
    if (hbip_sweep_check(&((const hbip_restore_settings *)settings)->sweep, geometry, error))
        return HBIP_INVALID;
    return hbip_input_geometry(&((const hbip_restore_settings *)settings)->input, geometry, error);
}

static hbip_status blurred_geometry(const void *settings, hbip_geometry *geometry,
                                    hbip_error *error)
{
    const hbip_status status = sharp_geometry(settings, geometry, error);
    const hbip_blur_settings *blur = &((const hbip_restore_settings *)settings)->blur;
    return status == HBIP_OK ? hbip_blur_check(blur, geometry, error) : status;
}

static size_t count_invalid(const hbip_image *image)
{
    const hbip_volume all = {image->pixels, {{1, 1, hbip_pixel_count(&image->geometry)}}};
    return all.shape.x - hbip_summarise(all).count;
}

static hbip_status restore(const hbip_restore_job *job)
{
    const size_t invalid = count_invalid(job->input);
    if (invalid)
        hbip_notice(job->context, "pixels that are NaN or infinite count as missing: %zu", invalid);
    const size_t channels = job->input->geometry.channels;
    const bool joint = hbip_joins_channels(job->settings, job->field);
    hbip_status status = joint ? hbip_restore_jointly(job) : HBIP_OK;
    for (size_t c = 0; !joint && c < channels && status == HBIP_OK; c++)
        status = hbip_restore_channel(job, c);
    hbip_image *theta = job->settings->theta;
    if (status == HBIP_OK && theta && !theta->pixels)
        status = hbip_theta_create(theta, &job->output->geometry, job->error);
    return status;
}

static hbip_status deconvolve(const void *settings, const hbip_image *input, hbip_image *output,
                              hbip_context *context, hbip_error *error)
{
    const hbip_restore_job job = {
        settings, true, input, output, context, error, .field = &output->geometry};
    const hbip_status status = hbip_blur_begin(&job.settings->blur, &output->geometry, error);
    return status == HBIP_OK ? restore(&job) : status;
}

static hbip_status denoise(const void *settings, const hbip_image *input, hbip_image *output,
                           hbip_context *context, hbip_error *error)
{
    return restore(&(hbip_restore_job){settings, false, input, output, context, error,
                                       .field = &output->geometry});
}

static hbip_status refuse_complete(hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID,
                     "there is nothing to inpaint: give a mask, or set the missing pixels to NaN");
}

static hbip_status inpaint(const void *settings, const hbip_image *input, hbip_image *output,
                           hbip_context *context, hbip_error *error)
{
    if (!((const hbip_restore_settings *)settings)->input.mask && count_invalid(input) == 0)
        return refuse_complete(error);
    return denoise(settings, input, output, context, error);
}

static bool deconvolves_whole(const void *settings, const hbip_geometry *geometry, double usable)
{
    return hbip_restores_whole(settings, true, geometry, usable);
}

static bool denoises_whole(const void *settings, const hbip_geometry *geometry, double usable)
{
    return hbip_restores_whole(settings, false, geometry, usable);
}

static hbip_restore_job job_of(const void *settings, bool blurred, hbip_context *context,
                               hbip_error *error)
{
    return (hbip_restore_job){settings, blurred, .context = context, .error = error};
}

static hbip_status plan_deconvolving(const void *settings, const hbip_source *source,
                                     hbip_budget budget, hbip_tiling *tiling, hbip_context *context,
                                     hbip_error *error)
{
    return hbip_restore_plan(job_of(settings, true, context, error), source, budget, tiling,
                             &(size_t){0});
}

static hbip_status plan_denoising(const void *settings, const hbip_source *source,
                                  hbip_budget budget, hbip_tiling *tiling, hbip_context *context,
                                  hbip_error *error)
{
    return hbip_restore_plan(job_of(settings, false, context, error), source, budget, tiling,
                             &(size_t){0});
}

static hbip_status plan_inpainting(const void *settings, const hbip_source *source,
                                   hbip_budget budget, hbip_tiling *tiling, hbip_context *context,
                                   hbip_error *error)
{
    const hbip_restore_job job = job_of(settings, false, context, error);
    size_t missing = 0;
    const hbip_status status = hbip_restore_plan(job, source, budget, tiling, &missing);
    return status || missing || job.settings->input.mask ? status : refuse_complete(error);
}

static hbip_status deconvolve_tile(const void *settings, const hbip_tile_job *tile,
                                   hbip_context *context, hbip_error *error)
{
    return hbip_restore_tile(job_of(settings, true, context, error), tile);
}

static hbip_status denoise_tile(const void *settings, const hbip_tile_job *tile,
                                hbip_context *context, hbip_error *error)
{
    return hbip_restore_tile(job_of(settings, false, context, error), tile);
}

static const hbip_tiler deconv_tiler = {deconvolves_whole, plan_deconvolving,
                                        .run_tile = deconvolve_tile};
static const hbip_tiler denoise_tiler = {denoises_whole, plan_denoising, .run_tile = denoise_tile};
static const hbip_tiler inpaint_tiler = {denoises_whole, plan_inpainting, .run_tile = denoise_tile};

const hbip_kind hbip_deconv_kind = {.name = "deconv",
                                    .summary = "Remove the blur and the noise of a microscope.",
                                    .sections = sections,
                                    .settings_size = sizeof(hbip_restore_settings),
                                    .output_geometry = blurred_geometry,
                                    .run = deconvolve,
                                    .tiler = &deconv_tiler};

const hbip_kind hbip_denoise_kind = {.name = "denoise",
                                     .summary = "Remove the noise, and leave the blur.",
                                     .sections = sections + BLUR_SECTIONS,
                                     .overrides = unblurred_defaults,
                                     .settings_size = sizeof(hbip_restore_settings),
                                     .output_geometry = sharp_geometry,
                                     .run = denoise,
                                     .tiler = &denoise_tiler};

const hbip_kind hbip_inpaint_kind = {.name = "inpaint",
                                     .summary = "Fill in missing pixels, and denoise the others.",
                                     .sections = sections + BLUR_SECTIONS,
                                     .overrides = unblurred_defaults,
                                     .settings_size = sizeof(hbip_restore_settings),
                                     .output_geometry = sharp_geometry,
                                     .run = inpaint,
                                     .tiler = &inpaint_tiler};
