/* Frames: operators u -> W'u whose outputs are sparse for the images that they suit. */
#ifndef HBIP_FRAMES_H
#define HBIP_FRAMES_H

#include "operator.h"
#include "shape.h"

typedef enum {
    HBIP_FRAMELET, /* Undecimated piecewise-linear B-spline framelet. Tight: W W' = I. */
    HBIP_HAAR,     /* Undecimated Haar wavelet, periodic. Tight. */
    HBIP_GRADIENT, /* Forward differences; grouped by site they give total variation. */
    HBIP_HESSIAN,  /* The distinct second differences. */
    HBIP_SAMPLES   /* The identity. */
} hbip_frame_kind;

enum { HBIP_MAX_LEVELS = 6 };

/* Every band has the volume's shape. `levels` applies to the tight frames, whose last level holds
   the low-pass band. */
hbip_status hbip_frame_create(hbip_frame_kind kind, hbip_shape shape, int levels,
                              hbip_operator **result, hbip_error *error);

#endif
