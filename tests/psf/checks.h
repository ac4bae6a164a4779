/* What the tests of PSFs share. */
#ifndef HBIP_TEST_PSF_CHECKS_H
#define HBIP_TEST_PSF_CHECKS_H

#include "psf.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

/* The value at an offset from the centre. */
static inline double at(const hbip_psf *psf, int z, int y, int x)
{
    hbip_shape s = psf->shape;
    return psf->values[hbip_index(s, s.z / 2 + z, s.y / 2 + y, s.x / 2 + x)];
}

static inline double moment(const hbip_psf *psf, int axis, int order)
{
    hbip_shape s = psf->shape;
    double sum = 0;
    for (size_t i = 0; i < hbip_voxels(s); i++) {
        size_t position[] = {i / s.x / s.y, i / s.x % s.y, i % s.x}, middle = s.along[axis] / 2;
        sum += psf->values[i] * pow((double)position[axis] - (double)middle, order);
    }
    return sum;
}

static inline void assert_keeps_contract(const hbip_psf *psf, hbip_shape image)
{
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        assert_int_equal(psf->shape.along[axis] % 2, 1);
        assert_true(psf->shape.along[axis] < 2 * image.along[axis]);
    }
    for (size_t i = 0; i < hbip_voxels(psf->shape); i++)
        assert_true(psf->values[i] >= 0);
    assert_close(moment(psf, HBIP_X, 0), 1, 1e-6);
}

/* A widefield microscope with square pixels. */
static inline hbip_optics objective(double na, double wavelength, double index, double z_step,
                                    double pixel)
{
    return (hbip_optics){.na = na,
                         .wavelength = wavelength,
                         .immersion_index = index,
                         .pinhole = 1,
                         .voxel = {{z_step, pixel, pixel}}};
}

static inline hbip_optics with_pinhole(hbip_optics optics, double pinhole)
{
    optics.modality = HBIP_CONFOCAL;
    optics.pinhole = pinhole;
    return optics;
}

static inline hbip_psf modelled(hbip_optics optics, hbip_shape image)
{
    hbip_psf psf;
    assert_int_equal(hbip_psf_from_optics(&optics, image, &psf, NULL), HBIP_OK);
    assert_keeps_contract(&psf, image);
    return psf;
}

#endif
