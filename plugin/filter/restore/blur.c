#include "blur.h"

static const char *const modalities[] = {
    [HBIP_WIDEFIELD] = "widefield", [HBIP_CONFOCAL] = "confocal", NULL};

const hbip_parameter hbip_blur_parameters[] = {
    {"psf", HBIP_IMAGE, offsetof(hbip_blur_settings, psf),
     .help = "A point spread function or a raw image of one bead, for all channels or for each. "
             "Without it the PSF comes from the optics, and without those from the image."},
    {"na", HBIP_NUMBER, offsetof(hbip_blur_settings, na), .minimum = 0, .excludes_minimum = true,
     .maximum = 2, .help = "The objective's numerical aperture."},
    {"wavelength", HBIP_NUMBER, offsetof(hbip_blur_settings, wavelength), .minimum = 100,
     .maximum = 5000, .unit = "nm", .help = "The wavelength of the emission."},
    {"immersion-index", HBIP_NUMBER, offsetof(hbip_blur_settings, immersion_index),
     .default_text = "auto", .minimum = 1, .maximum = 2,
     .help = "The refractive index of the immersion medium. Auto takes air, water or oil, by the "
             "aperture."},
    {"modality", HBIP_CHOICE, offsetof(hbip_blur_settings, modality), .default_text = "auto",
     .choices = modalities, .help = "The kind of microscope. With optics, auto is widefield."},
    {"pinhole", HBIP_NUMBER, offsetof(hbip_blur_settings, pinhole), .default_text = "1",
     .minimum = 0, .maximum = 20, .unit = "Airy units",
     .help = "The diameter of a confocal microscope's pinhole."},
    {0}};

static bool has_optics(const hbip_blur_settings *settings)
{
    return !isnan(settings->na) || !isnan(settings->wavelength) ||
           !isnan(settings->immersion_index) || settings->modality != HBIP_UNSET;
}

static hbip_voxel_size voxel_of(const hbip_geometry *geometry)
{
    return (hbip_voxel_size){{geometry->z_step, geometry->pixel_height, geometry->pixel_width}};
}

static hbip_status check_image(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                               hbip_error *error)
{
    const hbip_geometry *psf = &settings->psf->geometry;
    if (has_optics(settings))
        return hbip_fail(error, HBIP_INVALID,
                         "give either a PSF or the optics (na, wavelength, immersion-index, "
                         "modality), not both");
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
    if (!has_optics(settings))
        return HBIP_OK;
    if (isnan(settings->na) || isnan(settings->wavelength))
        return hbip_fail(error, HBIP_INVALID, "a PSF from the optics needs %s too",
                         !isnan(settings->na)          ? "the wavelength"
                         : isnan(settings->wavelength) ? "na and the wavelength"
                                                       : "na");
    const bool no_pixel = geometry->pixel_width == 0 || geometry->pixel_height == 0;
    if (no_pixel || (geometry->depth > 1 && geometry->z_step == 0))
        return hbip_fail(error, HBIP_INVALID,
                         "a PSF from the optics needs the voxel size, which the image lacks: "
                         "give %s",
                         !no_pixel                                      ? "z-step"
                         : geometry->depth > 1 && geometry->z_step == 0 ? "pixel-size and z-step"
                                                                        : "pixel-size");
    return HBIP_OK;
}

static hbip_status from_image(const hbip_image *image, const hbip_geometry *geometry,
                              size_t channel, hbip_psf *psf, hbip_context *context,
                              hbip_error *error)
{
    const hbip_volume given = hbip_volume_of(image, 0, channel);
    const hbip_psf_measurement measurement = {given.values, given.shape,
                                              voxel_of(&image->geometry)};
    hbip_psf_note note = {{0}};
    const hbip_status status = hbip_psf_from_measurement(&measurement, hbip_volume_shape(geometry),
                                                         voxel_of(geometry), psf, &note, error);
    if (status == HBIP_OK && note.text[0])
        hbip_notice(context, "PSF: %s", note.text);
    if (status == HBIP_OK && given.shape.z == 1 && geometry->depth > 1)
        hbip_notice(context, "the PSF is a single plane, so the blur between slices stays");
    return status;
}

static double usual_immersion_index(double na)
{
    return na < 1 ? 1 : na < 1.3 ? 1.333 : 1.515;
}

static hbip_status from_optics(hbip_blur_settings *settings, const hbip_geometry *geometry,
                               hbip_psf *psf, hbip_context *context, hbip_error *error)
{
    if (settings->modality == HBIP_UNSET) {
        settings->modality = HBIP_WIDEFIELD;
        hbip_notice(context, "assumed a widefield microscope; if it was not, give the modality");
    }
    if (isnan(settings->immersion_index)) {
        settings->immersion_index = usual_immersion_index(settings->na);
        hbip_notice(context, "assumed an immersion-index of %g", settings->immersion_index);
    }
    if (geometry->channels > 1)
        hbip_notice(context, "all %zu channels use the wavelength %g nm", geometry->channels,
                    settings->wavelength);
    const hbip_optics optics = {
        (hbip_modality)settings->modality, settings->na,      settings->wavelength,
        settings->immersion_index,         settings->pinhole, voxel_of(geometry)};
    return hbip_psf_from_optics(&optics, hbip_volume_shape(geometry), psf, error);
}

static hbip_status from_volume(hbip_volume volume, const hbip_geometry *geometry, size_t channel,
                               hbip_psf *psf, hbip_context *context, hbip_error *error)
{
    hbip_psf_note note = {{0}};
    const hbip_status status =
        hbip_psf_estimate(volume.values, volume.shape, voxel_of(geometry), psf, &note, error);
    if (status != HBIP_OK)
        return status;
    hbip_notice(context, "no PSF was given, so the blur is estimated from the image; for a better "
                         "result give --psf, or --na and --wavelength");
    if (geometry->channels > 1)
        hbip_notice(context, "channel %zu: assumed %s", channel + 1, note.text);
    else
        hbip_notice(context, "assumed %s", note.text);
    return HBIP_OK;
}

hbip_status hbip_blur_resolve(hbip_blur_settings *settings, const hbip_geometry *geometry,
                              hbip_volume volume, size_t channel, hbip_psf *psf,
                              hbip_context *context, hbip_error *error)
{
    const bool modelled = has_optics(settings);
    hbip_record_text(context, channel, "psf-source",
                     settings->psf ? "image"
                     : modelled    ? "optics"
                                   : "estimate");
    if (settings->psf)
        return from_image(settings->psf, geometry, channel, psf, context, error);
    return modelled ? from_optics(settings, geometry, psf, context, error)
                    : from_volume(volume, geometry, channel, psf, context, error);
}
