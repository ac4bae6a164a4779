/* An image's power spectrum, averaged over rings about the optical axis. */
#ifndef HBIP_PSF_SPECTRUM_H
#define HBIP_PSF_SPECTRUM_H

#include "psf.h"

enum { HBIP_SPECTRUM_ROWS = 21, HBIP_SPECTRUM_RINGS = 68 };

typedef struct {
    double power; /* In arbitrary units. */
    double count; /* Of the Fourier coefficients in the mean; may be 0. */
} hbip_spectrum_cell;

/* cells[row][ring] is at row / planes cycles per z step, and ring * ring_width cycles per pixel
   width. `planes` is 1 for a stack too thin to have an axial spectrum. */
typedef struct {
    size_t planes;
    double ring_width;
    hbip_spectrum_cell cells[HBIP_SPECTRUM_ROWS][HBIP_SPECTRUM_RINGS];
} hbip_spectrum;

/* Uses the part of bounded size with the most contrast. `tallness` is a pixel's height / width. */
hbip_status hbip_spectrum_measure(const float *values, hbip_shape image, double tallness,
                                  hbip_spectrum *spectrum, hbip_error *error);

#endif
