/* Point spread functions: from optics, from a measurement, or from the blurred image itself. */
#ifndef HBIP_PSF_H
#define HBIP_PSF_H

#include "hbip/status.h"
#include "shape.h"

/* Extents are odd, the centre is the middle voxel, and the values are non-negative and sum to 1.
   Each function that makes one takes the shape of the image that it is for, and returns no more
   than can carry light from one of its voxels to another; a plane gets a plane. After a failure
   the PSF is empty. */
typedef struct {
    hbip_shape shape;
    float *values;
} hbip_psf;

/* One line for the user, with no full stop. */
typedef struct {
    char text[256];
} hbip_psf_note;

/* Adds a phrase to the note, after a comma if it is not the first. */
void hbip_psf_remark(hbip_psf_note *note, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* In micrometres, indexed by HBIP_Z, HBIP_Y and HBIP_X. 0 or NaN is unknown. */
typedef struct {
    double along[HBIP_AXES];
} hbip_voxel_size;

typedef enum { HBIP_WIDEFIELD, HBIP_CONFOCAL, HBIP_TWO_PHOTON, HBIP_LIGHT_SHEET } hbip_modality;

typedef struct {
    hbip_modality modality;
    double na;
    double wavelength; /* Of the emission in vacuum, in nanometres. Two-photon needs none. */
    double immersion_index;
    double pinhole;        /* Confocal only: its diameter in Airy units, usually 1; 0 is closed. */
    hbip_voxel_size voxel; /* The z step is not needed for a plane. */
    double excitation;     /* Confocal and two-photon: in nanometres. 0 is as the emission. */
    double sheet;          /* Light sheet only: its full width at half maximum, in micrometres. */
    double sample_index;   /* 0 is as the immersion medium. */
    /* Of the specimen past the coverslip, in micrometres. Negative if later planes are nearer to
       the objective. */
    double depth;
} hbip_optics;

/* Refuses optics that no microscope has, and says which value is wrong. */
hbip_status hbip_optics_check(const hbip_optics *optics, hbip_shape image, hbip_error *error);

/* The scalar Debye model, integrated over the pixel and centred on its brightest plane. */
hbip_status hbip_psf_from_optics(const hbip_optics *optics, hbip_shape image, hbip_psf *psf,
                                 hbip_error *error);

/* The image of a bead or of a field of beads, or a PSF that another program computed. */
typedef struct {
    const float *values;
    hbip_shape shape;
    hbip_voxel_size voxel;
} hbip_psf_measurement;

/* Averages beads, unwraps, removes background, centres, resamples and trims, each only where it is
   needed. `note` lists what was done, and is empty if the measurement was fit for use. */
hbip_status hbip_psf_from_measurement(const hbip_psf_measurement *measurement, hbip_shape image,
                                      hbip_voxel_size voxel, hbip_psf *psf, hbip_psf_note *note,
                                      hbip_error *error);

/* What an estimate rests on: an objective for a wavelength of 1 and an index of 1. */
typedef struct {
    int modality;
    double na;             /* 0 if the image shows no blur. */
    hbip_voxel_size voxel; /* In wavelengths. The z step is 0 if the blur stays in its plane. */
} hbip_psf_fit;

/* Fits the optical model to the power spectrum of a bounded part of the image, whatever its units
   and baseline. Values that are not finite are missing. Fails only for lack of memory. */
hbip_status hbip_psf_find_fit(const float *values, hbip_shape image, hbip_voxel_size voxel,
                              hbip_psf_fit *fit, hbip_error *error);

/* A fit can be kept, and applied to other images. One without blur gives a single voxel. `note`
   names the model and its widths. */
hbip_status hbip_psf_from_fit(const hbip_psf_fit *fit, hbip_shape image, hbip_psf *psf,
                              hbip_psf_note *note, hbip_error *error);

/* Confocal if the image is a stack that is deep enough to show the missing cone of a widefield
   microscope, and does not. Otherwise widefield. Fails only for lack of memory. */
hbip_status hbip_psf_guess_modality(const float *values, hbip_shape image, hbip_modality *modality,
                                    hbip_error *error);

/* The full width at half maximum along an axis through the centre, in voxels. */
double hbip_psf_width(const hbip_psf *psf, int axis);

/* Leaves the PSF empty. An empty one may be freed again. */
void hbip_psf_free(hbip_psf *psf);

#endif
