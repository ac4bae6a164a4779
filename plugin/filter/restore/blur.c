#include "blur.h"

#include "window.h"

#include <string.h>

const hbip_parameter hbip_blur_parameters[] = {
    {"psf", HBIP_IMAGE, offsetof(hbip_blur_settings, psf),
     .help = "A point spread function or a raw image of beads, for all channels or for each. "
             "Without it the PSF comes from the optics, and without those from the image."},
    {"save-psf", HBIP_OUTPUT, offsetof(hbip_blur_settings, save_psf),
     .help = "The PSF that was used for each channel, on the image's voxels."},
    {0}};

static hbip_status check_image(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                               hbip_error *error)
{
    const hbip_geometry *psf = &settings->psf->geometry;
    if (hbip_microscope_is_given(&settings->microscope))
        return hbip_fail(error, HBIP_INVALID,
                         "give either a PSF or the optics (na, wavelength and so on), not both");
    if (psf->frames > 1)
        return hbip_fail(error, HBIP_INVALID,
                         "the PSF has %zu time points; if they are slices, save it as a z-stack",
                         psf->frames);
    if (psf->channels > 1 && psf->channels != geometry->channels)
        return hbip_fail(error, HBIP_INVALID, "the PSF has %zu channels, but the image has %zu",
                         psf->channels, geometry->channels);
    return HBIP_OK;
}

hbip_status hbip_blur_check(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                            hbip_error *error)
{
    if (settings->psf)
        return check_image(settings, geometry, error);
    const bool asked = hbip_microscope_is_given(&settings->microscope);
    hbip_status status = HBIP_OK;
    for (size_t c = 0; asked && c < geometry->channels && status == HBIP_OK; c++)
        status = hbip_microscope_check(&settings->microscope, geometry, c, error);
    return status;
}

static void tell(hbip_context *context, const hbip_geometry *geometry, size_t channel,
                 const char *opening, const char *text)
{
    if (geometry->channels > 1)
        hbip_notice(context, "channel %zu: %s %s", channel + 1, opening, text);
    else
        hbip_notice(context, "%s %s", opening, text);
}

static hbip_status from_image(const hbip_image *image, const hbip_geometry *geometry,
                              size_t channel, hbip_psf *psf, hbip_context *context,
                              hbip_error *error)
{
    const hbip_volume given = hbip_volume_of(image, 0, channel);
    const hbip_psf_measurement measurement = {given.values, given.shape,
                                              hbip_voxel_of(&image->geometry)};
    hbip_psf_note note = {{0}};
    const hbip_status status = hbip_psf_from_measurement(
        &measurement, hbip_volume_shape(geometry), hbip_voxel_of(geometry), psf, &note, error);
    if (status == HBIP_OK && note.text[0])
        tell(context, &image->geometry, channel, "PSF:", note.text);
    if (status == HBIP_OK && given.shape.z == 1 && geometry->depth > 1)
        hbip_notice(context, "the PSF is a single plane, so the blur between slices stays");
    return status;
}

static hbip_status from_optics(hbip_blur_settings *settings, const hbip_geometry *geometry,
                               hbip_volume volume, size_t channel, hbip_psf *psf,
                               hbip_context *context, hbip_error *error)
{
    hbip_optics *optics = &settings->modelled;
    const hbip_status status =
        hbip_microscope_resolve(&settings->microscope, geometry, volume, channel, optics, error);
    if (status != HBIP_OK)
        return status;
    const hbip_psf_note note =
        hbip_microscope_describe(&settings->microscope, geometry, channel, optics);
    tell(context, geometry, channel, "PSF from the optics:", note.text);
    return hbip_psf_from_optics(optics, hbip_volume_shape(geometry), psf, error);
}

static const char fit_key[] = "psf-estimate";
static const char *const fitted_modalities[] = {
    [HBIP_WIDEFIELD] = "widefield", [HBIP_CONFOCAL] = "confocal", NULL};

static const hbip_parameter fit_fields[] = {
    {"modality", HBIP_CHOICE, offsetof(hbip_psf_fit, modality), .choices = fitted_modalities},
    {"na", HBIP_NUMBER, offsetof(hbip_psf_fit, na), .minimum = 0, .maximum = 0.999},
    {"pixel-width", HBIP_NUMBER, offsetof(hbip_psf_fit, voxel.along[HBIP_X]), .minimum = 1e-3,
     .maximum = 100},
    {"pixel-height", HBIP_NUMBER, offsetof(hbip_psf_fit, voxel.along[HBIP_Y]), .minimum = 1e-3,
     .maximum = 100},
    {"z-step", HBIP_NUMBER, offsetof(hbip_psf_fit, voxel.along[HBIP_Z]), .minimum = 0,
     .maximum = 1e4},
    {0}};

static hbip_status from_fit(const hbip_psf_fit *fit, const hbip_geometry *geometry, size_t channel,
                            hbip_psf *psf, hbip_context *context, hbip_error *error)
{
    hbip_psf_note note;
    const hbip_status status =
        hbip_psf_from_fit(fit, hbip_volume_shape(geometry), psf, &note, error);
    if (status != HBIP_OK)
        return status;
    hbip_record_fields(context, channel, fit_key, fit_fields, fit);
    tell(context, geometry, channel, "assumed", note.text);
    return HBIP_OK;
}

static hbip_status from_volume(hbip_volume volume, const hbip_geometry *geometry, size_t channel,
                               hbip_psf *psf, hbip_context *context, hbip_error *error)
{
    hbip_notice(context, "no PSF was given, so the blur is estimated from the image; for a better "
                         "result give --psf, or --na and --wavelength");
    hbip_psf_fit fit;
    const hbip_status status =
        hbip_psf_find_fit(volume.values, volume.shape, hbip_voxel_of(geometry), &fit, error);
    return status == HBIP_OK ? from_fit(&fit, geometry, channel, psf, context, error) : status;
}

/* Given options have been checked. A file's own optics may be partial or wrong, which is no fault
   of the user's. */
static bool can_model(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                      size_t channel, hbip_context *context)
{
    hbip_error reason;
    if (hbip_microscope_check(&settings->microscope, geometry, channel, &reason) == HBIP_OK)
        return true;
    if (geometry->na > 0 || hbip_geometry_channel(geometry, channel)->emission > 0)
        tell(context, geometry, channel, "the file's optics are not used:", reason.message);
    return false;
}

hbip_status hbip_blur_begin(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                            hbip_error *error)
{
    if (!settings->save_psf)
        return HBIP_OK;
    hbip_geometry point = *geometry;
    point.width = point.height = point.depth = point.frames = 1;
    const hbip_status status = hbip_image_create(settings->save_psf, &point, error);
    for (size_t c = 0; status == HBIP_OK && c < point.channels; c++)
        settings->save_psf->pixels[c] = 1;
    return status;
}

static void place_centred(hbip_volume psf, hbip_image *image, size_t channel)
{
    const hbip_shape outer = hbip_volume_shape(&image->geometry), inner = psf.shape;
    const hbip_window window = hbip_framed_window(
        inner,
        (hbip_shape){{(outer.z - inner.z) / 2, (outer.y - inner.y) / 2, (outer.x - inner.x) / 2}});
    float *values = hbip_image_volume(image, 0, channel);
    memset(values, 0, hbip_voxels(outer) * sizeof *values);
    for (size_t row = 0; row < inner.z * inner.y; row++)
        memcpy(values + hbip_window_row(&window, row / inner.y, row % inner.y),
               psf.values + row * inner.x, inner.x * sizeof *values);
}

/* The image grows to hold the largest of the channels' PSFs. */
static hbip_status save(const hbip_psf *psf, size_t channel, hbip_image *saved, hbip_error *error)
{
    hbip_geometry geometry = saved->geometry;
    geometry.width = hbip_larger(geometry.width, psf->shape.x);
    geometry.height = hbip_larger(geometry.height, psf->shape.y);
    geometry.depth = hbip_larger(geometry.depth, psf->shape.z);
    hbip_image grown;
    const hbip_status status = hbip_image_create(&grown, &geometry, error);
    if (status != HBIP_OK)
        return status;
    for (size_t c = 0; c < geometry.channels; c++)
        place_centred(c == channel ? (hbip_volume){psf->values, psf->shape}
                                   : hbip_volume_of(saved, 0, c),
                      &grown, c);
    hbip_image_release(saved);
    *saved = grown;
    return HBIP_OK;
}

hbip_status hbip_blur_resolve(hbip_blur_settings *settings, const hbip_geometry *geometry,
                              hbip_volume volume, size_t channel, hbip_psf *psf,
                              hbip_context *context, hbip_error *error)
{
    const char *source = "estimate";
    hbip_psf_fit fit;
    bool fitted = false;
    hbip_status status = hbip_saved_fields(context, channel, fit_key, fit_fields, &fit, &fitted);
    if (status != HBIP_OK)
        return status;
    if (settings->psf) {
        source = "image";
        status = from_image(settings->psf, geometry, channel, psf, context, error);
    } else if (fitted && !hbip_microscope_is_given(&settings->microscope)) {
        status = from_fit(&fit, geometry, channel, psf, context, error);
    } else if (can_model(settings, geometry, channel, context)) {
        source = "optics";
        status = from_optics(settings, geometry, volume, channel, psf, context, error);
    } else {
        status = from_volume(volume, geometry, channel, psf, context, error);
    }
    hbip_record_text(context, channel, "psf-source", source);
    if (status != HBIP_OK || !settings->save_psf)
        return status;
    return save(psf, channel, settings->save_psf, error);
}

void hbip_blur_record(const hbip_blur_settings *settings, size_t channel, hbip_context *context)
{
    hbip_microscope_record(&settings->microscope, &settings->modelled, channel, context);
}
