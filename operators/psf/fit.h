/* How well a blur explains a power spectrum, once the specimen and the noise are fitted. */
#ifndef HBIP_PSF_FIT_H
#define HBIP_PSF_FIT_H

#include "spectrum.h"

/* An objective as the sampling grid sees it. */
typedef struct {
    hbip_modality modality; /* A confocal pinhole is taken to be closed. */
    double lateral;         /* 2 NA / wavelength, in cycles per pixel. */
    double axial;           /* n (1 - cos aperture) / wavelength, in cycles per z step. */
    double aperture;        /* Half the angle of the cone of light. */
} hbip_blur;

/* The power of white noise, from the highest frequencies. 0 if they hold nothing. */
double hbip_spectrum_noise(const hbip_spectrum *spectrum);

/* The number of rings in which the specimen stands clear of the noise. */
size_t hbip_spectrum_signal_rings(const hbip_spectrum *spectrum, double noise);

/* The largest factor by which power surely rises away from the axial axis. A specimen's own
   spectrum falls, so much more than 1 is the missing cone of a widefield microscope. */
double hbip_spectrum_cone(const hbip_spectrum *spectrum, double noise);

/* Twice the negative log probability, up to a constant. `noise` is positive. */
double hbip_blur_misfit(const hbip_blur *blur, const hbip_spectrum *spectrum, double noise);

#endif
