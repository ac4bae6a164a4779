/* What a small patch of pixels says about the noise.

   A patch is expanded in products of orthonormal polynomials. The coefficients of high degree
   along every axis (the corner) ignore smooth structure, and a microscope passes little else
   there, so they hold noise alone. */
#ifndef HBIP_PATCH_TRANSFORM_H
#define HBIP_PATCH_TRANSFORM_H

#include "shape.h"

enum {
    HBIP_PATCH_SIDE = 8,
    HBIP_CORNER_DEGREES = 3, /* Along such a side. */
    HBIP_PATCH_DEPTH = 4,
    HBIP_PATCH_CAPACITY = HBIP_PATCH_DEPTH * HBIP_PATCH_SIDE * HBIP_PATCH_SIDE,
    HBIP_PATCH_BATCH = 16 /* Patches that are transformed side by side. */
};

typedef struct {
    size_t length, stride;
    size_t high;                                    /* The lowest degree of the corner. */
    double basis[HBIP_PATCH_SIDE][HBIP_PATCH_SIDE]; /* [degree][position] */
} hbip_patch_axis;

typedef struct {
    hbip_shape extent;
    size_t size, corner_size, texture_size;
    hbip_patch_axis axis[HBIP_AXES];
    unsigned role[HBIP_PATCH_CAPACITY];
    double share[HBIP_PATCH_CAPACITY]; /* Of each pixel's variance in the corner's. */
} hbip_patch_layout;

/* Summed over lines of pixels along one axis, after a high-pass along the others. */
typedef struct {
    double power;  /* Mean square. */
    double lagged; /* Mean product of neighbours. */
    double corner; /* Mean square of the high degrees. */
} hbip_line_moments;

/* With the corner's high-pass, and with its top degree alone. 0 if the patch is small. */
typedef struct {
    hbip_line_moments wide[HBIP_AXES], narrow[HBIP_AXES];
} hbip_patch_lines;

typedef struct {
    double mean;        /* Weighs the pixels as `variance` does. Not finite if any is missing. */
    double variance;    /* Mean square of the corner. */
    double texture;     /* Mean square of lower degrees, which no other member uses. */
    double contrast;    /* The variance of the pixels, structure included. */
    double quantum;     /* The least step between unequal neighbours. */
    unsigned repeats;   /* The first pixel, and those that equal the one before. */
    unsigned saturated; /* Pixels at the image's highest value. */
    hbip_patch_lines lines;
} hbip_patch_reading;

static inline void hbip_line_moments_add(hbip_line_moments *sum, hbip_line_moments line,
                                         double weight)
{
    sum->power += weight * line.power;
    sum->lagged += weight * line.lagged;
    sum->corner += weight * line.corner;
}

/* For patches of this extent, or as much of it as an image of this shape holds. */
hbip_patch_layout hbip_patch_layout_of(hbip_shape extent, hbip_shape shape);

/* Reads HBIP_PATCH_BATCH patches, which start at `corners` in an image of this shape. */
void hbip_patch_read(const hbip_patch_layout *layout, const float *const *corners, hbip_shape shape,
                     double brightest, hbip_patch_reading *readings);

#endif
