/* The darkest and brightest levels of an image. */
#ifndef HBIP_CAMERA_LEVELS_H
#define HBIP_CAMERA_LEVELS_H

#include "shape.h"

typedef struct {
    double darkest_box;  /* The lowest mean of a small box, without its lowest pixel. */
    double darkest_pair; /* The lowest level that two pixels of one box do not exceed. */
    double brightest;    /* The highest pixel. */
} hbip_levels;

/* Reads every finite pixel once; a lone dead pixel has no effect. All 0 if there is none. */
hbip_levels hbip_levels_measure(const float *image, hbip_shape shape);

#endif
