/* The scalar Debye integral over a uniform pupil, with Gibson and Lanni's path difference for a
   point below the coverslip. Lengths are in micrometres. */
#ifndef HBIP_PSF_PUPIL_H
#define HBIP_PSF_PUPIL_H

#include "psf.h"

enum { HBIP_PUPIL_RINGS = 256 };

typedef struct {
    /* At the rings' edges, in waves: the path through the specimen, and that of a unit of focus. */
    double aberration[HBIP_PUPIL_RINGS + 1], defocus[HBIP_PUPIL_RINGS + 1];
    double frequency[HBIP_PUPIL_RINGS]; /* Lateral, in cycles per micrometre. */
    double amplitude[HBIP_PUPIL_RINGS]; /* They sum to 1 unless some rings are evanescent. */
    size_t radii;
    double *bessel; /* Rings x radii, then scratch. NULL until tabulated. */
} hbip_pupil;

void hbip_pupil_init(hbip_pupil *pupil, const hbip_optics *optics, double wavelength);

/* The position of the focus at which the point is brightest, and its Strehl ratio there. */
double hbip_pupil_best_focus(const hbip_pupil *pupil, const hbip_optics *optics, double *strehl);

/* Prepares hbip_pupil_intensity for radii that lie `spacing` apart. Free `bessel` afterwards. */
hbip_status hbip_pupil_tabulate(hbip_pupil *pupil, size_t radii, double spacing, hbip_error *error);

/* The intensity against radius, with the objective focused this far past the coverslip. */
void hbip_pupil_intensity(hbip_pupil *pupil, double focus, double *intensity);

#endif
