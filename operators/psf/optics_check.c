#include "psf_internal.h"

static hbip_status check_objective(const hbip_optics *optics, hbip_error *error)
{
    if (!(optics->immersion_index >= 1 && optics->immersion_index <= 2.5))
        return hbip_fail(error, HBIP_INVALID,
                         "the immersion index is %g, but must be from 1 to 2.5 (air 1, water 1.33, "
                         "oil 1.515)",
                         optics->immersion_index);
    if (!(optics->na >= 0.01 && optics->na < optics->immersion_index))
        return hbip_fail(error, HBIP_INVALID,
                         "the NA is %g, but must be at least 0.01 and below the immersion index %g",
                         optics->na, optics->immersion_index);
    return HBIP_OK;
}

static hbip_status check_wavelength(const char *name, double wavelength, hbip_error *error)
{
    if (wavelength >= 100 && wavelength <= 3000)
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID,
                     "the %s is %g, but must be in nanometres, from 100 to 3000", name, wavelength);
}

static hbip_status check_light(const hbip_optics *optics, hbip_error *error)
{
    const hbip_modality modality = optics->modality;
    if (modality == HBIP_TWO_PHOTON)
        return check_wavelength("excitation", optics->excitation, error);
    if (modality == HBIP_CONFOCAL && !(optics->pinhole >= 0 && optics->pinhole <= 10))
        return hbip_fail(error, HBIP_INVALID, "the pinhole is %g, but must be 0 to 10 Airy units",
                         optics->pinhole);
    if (modality == HBIP_LIGHT_SHEET && !(optics->sheet >= 0.1 && optics->sheet <= 1000))
        return hbip_fail(
            error, HBIP_INVALID,
            "the sheet's thickness is %g, but must be in micrometres, from 0.1 to 1000",
            optics->sheet);
    const hbip_status status = check_wavelength("wavelength", optics->wavelength, error);
    const double ratio = optics->excitation / optics->wavelength;
    if (status == HBIP_OK && modality == HBIP_CONFOCAL && ratio != 0 &&
        !(ratio >= 0.4 && ratio <= 1))
        return hbip_fail(error, HBIP_INVALID,
                         "the excitation is %g nm, but in a confocal microscope it must be 0.4 to "
                         "1 times the emission's %g nm",
                         optics->excitation, optics->wavelength);
    return status;
}

static hbip_status check_specimen(const hbip_optics *optics, hbip_error *error)
{
    if (optics->sample_index != 0 && !(optics->sample_index >= 1 && optics->sample_index <= 2.5))
        return hbip_fail(error, HBIP_INVALID, "the sample index is %g, but must be from 1 to 2.5",
                         optics->sample_index);
    if (!(fabs(optics->depth) <= 2000))
        return hbip_fail(error, HBIP_INVALID,
                         "the depth is %g, but must be in micrometres, up to 2000", optics->depth);
    return HBIP_OK;
}

static hbip_status check_voxel(const hbip_optics *optics, hbip_shape image, hbip_error *error)
{
    const double unit = hbip_psf_wavelength(optics) / optics->na;
    for (int axis = HBIP_X; axis >= (image.z > 1 ? HBIP_Z : HBIP_Y); axis--) {
        const char *name = axis == HBIP_Z ? "z step" : "pixel size";
        double size = optics->voxel.along[axis];
        double least = unit / 100;
        double most = unit * (axis == HBIP_Z ? 100 / optics->na : 40);
        if (!hbip_psf_is_known(size))
            return hbip_fail(error, HBIP_INVALID, "a PSF from optics needs the %s", name);
        if (size < least || size > most)
            return hbip_fail(error, HBIP_INVALID,
                             "the %s is %g, but must be in micrometres, from %.2g to %.3g for "
                             "these optics",
                             name, size, least, most);
    }
    return HBIP_OK;
}

hbip_status hbip_optics_check(const hbip_optics *optics, hbip_shape image, hbip_error *error)
{
    hbip_status status = check_objective(optics, error);
    if (status == HBIP_OK)
        status = check_light(optics, error);
    if (status == HBIP_OK)
        status = check_specimen(optics, error);
    return status == HBIP_OK ? check_voxel(optics, image, error) : status;
}
