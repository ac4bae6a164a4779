/* A sample of an image's patches, grouped by their level. */
#ifndef HBIP_CAMERA_PATCHES_H
#define HBIP_CAMERA_PATCHES_H

#include "hbip/status.h"
#include "patch_transform.h"

enum { HBIP_LEVEL_CLASSES = 16 };

/* What the fits use of a reading, packed closely. */
typedef struct {
    double mean, variance, texture;
    const hbip_patch_lines *lines;
} hbip_patch;

typedef struct {
    hbip_patch *patch;
    size_t count;
    /* Where each class starts. They rise in level, and are about equally large unless levels tie.
     */
    size_t first[HBIP_LEVEL_CLASSES + 1];
    size_t steps;    /* Patches left out as plateaus with an edge between them. */
    size_t freedom;  /* Coefficients in a corner. */
    double overlap;  /* Patches per independent patch; at least 1. */
    double quantum;  /* The step of rounded values, if many patches share one; else 0. */
    double *scratch; /* One value for each patch. */
    hbip_patch_reading *readings;
} hbip_patches;

typedef enum {
    HBIP_WIDE_PATCHES, /* As large as missing pixels allow. */
    HBIP_TINY_PATCHES  /* 3 x 3 pixels, which fit between details. */
} hbip_patch_size;

/* Measures a bounded number of patches, at places that depend on the shape alone. Leaves out those
   that are constant, saturated at `brightest` or incomplete. On failure too, release them. */
hbip_status hbip_patches_measure(const float *image, hbip_shape shape, double brightest,
                                 hbip_patch_size size, hbip_patches *patches, hbip_error *error);

void hbip_patches_release(hbip_patches *patches);

#endif
