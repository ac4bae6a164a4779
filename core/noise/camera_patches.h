/* Small patches of an image, each reduced to what it says about the noise.

   A patch is expanded in products of orthonormal polynomials. The coefficients of high degree
   along every axis (the corner) ignore smooth structure, and a microscope passes little else
   there, so they hold noise alone. */
#ifndef HBIP_CAMERA_PATCHES_H
#define HBIP_CAMERA_PATCHES_H

#include "hbip/status.h"
#include "shape.h"

/* Summed over lines of pixels along one axis, after a high-pass along the others. */
typedef struct {
    double power;  /* Mean square. */
    double lagged; /* Mean product of neighbours. */
    double corner; /* Mean square of the high degrees. */
} hbip_line_moments;

typedef struct {
    double mean;     /* Weighs the pixels as `variance` does. */
    double variance; /* Mean square of the corner. */
    double texture;  /* Mean square of middle degrees, which no other member uses. */
    double quantum;  /* The least step between unequal neighbours. */
    /* With the corner's high-pass, and with its top degree alone. 0 if the patch is small. */
    hbip_line_moments wide[HBIP_AXES], narrow[HBIP_AXES];
} hbip_patch;

typedef struct {
    hbip_patch *patch; /* Release it with free(). */
    size_t count;
    size_t steps;   /* Patches left out as plateaus with an edge between them. */
    size_t freedom; /* Coefficients in a corner. */
    double overlap; /* Patches per independent patch; at least 1. */
} hbip_patches;

static inline void hbip_line_moments_add(hbip_line_moments *sum, hbip_line_moments line,
                                         double weight)
{
    sum->power += weight * line.power;
    sum->lagged += weight * line.lagged;
    sum->corner += weight * line.corner;
}

/* Measures a bounded number of patches, at places that depend on the shape alone. Leaves out those
   that are constant, saturated at `brightest` or incomplete, and shrinks them if few are whole. */
hbip_status hbip_patches_measure(const float *image, hbip_shape shape, double brightest,
                                 hbip_patches *patches, hbip_error *error);

#endif
