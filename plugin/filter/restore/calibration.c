/* Opening a channel: its camera, its PSF and its bad pixels. */
#include "channel.h"

#include <stdlib.h>

static hbip_status observe(const hbip_channel *c, size_t frame, hbip_observation *observation,
                           hbip_defect_count *count)
{
    const hbip_image *mask = c->job->is_part ? NULL : c->used.input.mask;
    hbip_status status =
        hbip_observe(c->job->input, mask, frame, c->index, observation, c->job->error);
    if (status == HBIP_OK && !c->defects.unpadded)
        status = hbip_hide_padding(observation, c->job->error);
    return status == HBIP_OK ? hbip_defects_hide(&c->defects, observation, count, c->job->error)
                             : status;
}

hbip_status hbip_channel_observe(const hbip_channel *c, size_t frame, hbip_observation *observation)
{
    return observe(c, frame, observation, &(hbip_defect_count){0});
}

/* The time point with the most contrast. */
typedef struct {
    hbip_observation seen;
    hbip_summary summary;
} brightest_frame;

/* Finds the time points to plan from, and counts what is missing. On failure too, free the copy in
   `brightest`. */
static hbip_status survey(hbip_channel *c, brightest_frame *brightest)
{
    double least = INFINITY;
    bool padded = false;
    for (size_t frame = 0; frame < c->job->input->geometry.frames; frame++) {
        hbip_observation seen;
        const hbip_status status = hbip_channel_observe(c, frame, &seen);
        if (status != HBIP_OK)
            return status;
        const hbip_summary summary = hbip_summarise(seen.volume);
        c->missing += hbip_voxels(seen.volume.shape) - summary.count;
        padded |= !isnan(seen.padding);
        if (summary.deviation > 0 && summary.mean < least) {
            least = summary.mean;
            c->dimmest = frame;
        }
        const bool brighter = frame == 0 || summary.deviation > brightest->summary.deviation;
        free(brighter ? brightest->seen.copy : seen.copy);
        if (brighter) {
            *brightest = (brightest_frame){seen, summary};
            c->brightest = frame;
        }
    }
    c->defects.unpadded = !padded;
    return c->job->tile ? HBIP_OK : hbip_channel_check_present(c);
}

hbip_status hbip_channel_check_present(const hbip_channel *c)
{
    const hbip_geometry *g = c->job->field;
    if (c->missing < hbip_pixel_count(g) / g->channels)
        return HBIP_OK;
    return hbip_fail(c->job->error, HBIP_INVALID,
                     "every pixel of channel %zu is NaN, infinite, masked or saturated",
                     c->index + 1);
}

static hbip_status find_camera(hbip_channel *c, hbip_volume brightest, hbip_summary summary,
                               hbip_volume dimmest)
{
    hbip_camera *camera = &c->used.camera;
    const double gain = camera->gain;
    if (c->job->tile && !isnan(gain + camera->offset + camera->read_noise))
        return HBIP_OK;
    const hbip_status status =
        hbip_noise_resolve(camera, brightest, summary, dimmest, c->job->error);
    /* Even where it is negligible in this image: it is the unit of the saved lambda and eta. */
    if (c->from_settings && !isnan(gain))
        camera->gain = gain;
    return status;
}

hbip_status hbip_channel_find_camera(hbip_channel *c, hbip_volume brightest, hbip_volume dimmest)
{
    return find_camera(c, brightest, hbip_summarise(brightest), dimmest);
}

hbip_status hbip_channel_find_blur(hbip_channel *c, hbip_observation *brightest)
{
    const hbip_restore_job *job = c->job;
    hbip_restore_settings *used = &c->used;
    hbip_status status = HBIP_OK;
    if (!used->blur.psf && !job->tile)
        status = hbip_defects_hide_gross(&used->defects, &used->camera, brightest, job->error);
    if (status == HBIP_OK)
        status = hbip_blur_resolve(&used->blur, job->field, brightest->volume, c->index,
                                   &c->plan.psf, job->context, job->error);
    if (status == HBIP_OK)
        hbip_defects_expect(&c->defects, &used->defects, &used->camera, &c->plan.psf);
    return status;
}

/* The camera and the PSF. A constant channel has neither. */
static hbip_status calibrate(hbip_channel *c, hbip_observation *brightest, hbip_summary summary)
{
    if (summary.deviation == 0)
        return HBIP_OK;
    hbip_observation dimmest = {.volume = brightest->volume};
    hbip_status status =
        c->dimmest == c->brightest ? HBIP_OK : hbip_channel_observe(c, c->dimmest, &dimmest);
    if (status == HBIP_OK)
        status = find_camera(c, brightest->volume, summary, dimmest.volume);
    free(dimmest.copy);
    return status == HBIP_OK && c->job->blurred ? hbip_channel_find_blur(c, brightest) : status;
}

/* Within the box that a tile writes, so that the tiles' counts add up. */
static hbip_defect_count count_in_tile(const hbip_channel *c, hbip_volume seen)
{
    const hbip_box read = c->job->tile->read, kept = c->job->tile->write;
    const float *input = hbip_volume_of(c->job->input, 0, c->index).values;
    hbip_defect_count count = {0};
    for (size_t row = 0; row < kept.depth * kept.height; row++) {
        const size_t first = hbip_index(seen.shape, kept.z - read.z + row / kept.height,
                                        kept.y - read.y + row % kept.height, kept.x - read.x);
        for (size_t i = first; i < first + kept.width; i++)
            if (isnan(seen.values[i]) && isfinite(input[i]))
                ++*(c->defects.saturates && input[i] >= c->defects.level ? &count.saturated
                                                                         : &count.hot);
    }
    return count;
}

static hbip_status count_defects(hbip_channel *c)
{
    const hbip_geometry *g = &c->job->input->geometry;
    hbip_defect_count count = {0}, own = {0};
    hbip_status status = HBIP_OK;
    for (size_t frame = 0; frame < g->frames && status == HBIP_OK; frame++) {
        hbip_observation seen;
        status = observe(c, frame, &seen, &count);
        own = status == HBIP_OK && c->job->tile ? count_in_tile(c, seen.volume) : count;
        free(seen.copy);
    }
    c->missing = c->missing + count.hot - count.kept;
    own.kept = count.kept;
    if (count.hot == 0)
        c->defects.hot.spill = 0; /* Saves looking again. */
    hbip_defects_report(&c->defects, own, c->index, c->job->field, c->job->context);
    return status;
}

static void record(hbip_channel *c)
{
    hbip_context *context = c->job->context;
    const hbip_geometry *g = c->job->field;
    c->used.input.pixel_size = g->pixel_width > 0 ? g->pixel_width : NAN;
    c->used.input.z_step = g->z_step > 0 ? g->z_step : NAN;
    hbip_record_settings(context, c->index, &c->used);
    hbip_blur_record(&c->used.blur, c->index, context);
    const double *correlation = c->used.camera.correlation;
    hbip_record_number(context, c->index, "noise-correlation",
                       fmax(correlation[HBIP_Z], fmax(correlation[HBIP_Y], correlation[HBIP_X])));
    hbip_record_number(context, c->index, "missing-pixels", (double)c->missing);
}

static void compare(const hbip_channel *c, const char *name, const char *unit, double saved,
                    double own)
{
    static const double slight = 0.01;
    if (own > 0 && fabs(saved / own - 1) > slight)
        hbip_notice(c->job->context, "the settings were made for %s of %g%s, but this image has %g",
                    name, saved, unit, own);
}

/* Optics that were given are meant to overrule the file. Those of another file are not. */
static void compare_with_settings(const hbip_channel *c)
{
    const hbip_geometry *g = c->job->field;
    const hbip_microscope_settings *given = &c->job->settings->blur.microscope,
                                   *used = &c->used.blur.microscope;
    compare(c, "a pixel-size", " µm", c->used.input.pixel_size, g->pixel_width);
    compare(c, "a z-step", " µm", c->used.input.z_step, g->z_step);
    if (c->job->blurred && isnan(given->na))
        compare(c, "an na", "", used->na, g->na);
    if (!given->wavelength && used->wavelength)
        compare(c, "a wavelength", " nm",
                used->wavelength->values[c->index % used->wavelength->count],
                hbip_geometry_channel(g, c->index)->emission);
}

hbip_status hbip_channel_prepare(hbip_channel *c, const hbip_restore_job *job, size_t index)
{
    *c = (hbip_channel){.job = job, .index = index, .used = *job->settings};
    c->from_settings = hbip_apply_saved(job->context, index, &c->used);
    compare_with_settings(c);
    const hbip_status status = hbip_method_resolve(&c->used.solver, &c->used.prior, job->error);
    c->plan.prior = c->used.prior;
    if (c->plan.prior.groups == HBIP_GROUP_CHANNELS)
        c->plan.prior.groups = HBIP_GROUP_SITES;
    return status;
}

void hbip_channel_find_saturation(hbip_channel *c)
{
    const hbip_restore_job *job = c->job;
    if (job->blurred && !(job->tile && isnan(c->used.defects.saturation)))
        c->defects = hbip_defects_find_level(&c->used.defects, job->input, c->index);
}

hbip_status hbip_channel_open(hbip_channel *c, const hbip_restore_job *job, size_t index)
{
    hbip_mute(job->context, job->tile != NULL);
    hbip_status status = hbip_channel_prepare(c, job, index);
    hbip_channel_find_saturation(c);
    brightest_frame brightest = {0};
    if (status == HBIP_OK)
        status = survey(c, &brightest);
    if (status == HBIP_OK)
        status = calibrate(c, &brightest.seen, brightest.summary);
    free(brightest.seen.copy);
    hbip_mute(job->context, false);
    return status == HBIP_OK && job->blurred ? count_defects(c) : status;
}

void hbip_channel_close(hbip_channel *c, hbip_status status)
{
    if (status == HBIP_OK && !c->job->tile)
        record(c);
    hbip_psf_free(&c->plan.psf);
}
