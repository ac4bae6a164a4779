/* The noise of a detector, and its estimation from a single image. */
#ifndef HBIP_CAMERA_H
#define HBIP_CAMERA_H

#include "hbip/status.h"
#include "shape.h"

/* A pixel with mean m has the variance gain (m - offset) + read_noise^2, in the image's units. */
typedef struct {
    double gain;       /* Units per photon; 0 where the noise does not grow with the signal. */
    double offset;     /* The value of a pixel that received no light. */
    double read_noise; /* Standard deviation at the offset. */
    /* Correlation of the noise of neighbouring pixels along each axis; exactly 0 unless it is
       significant. Interpolated, filtered and line-scanned images have some. */
    double correlation[HBIP_AXES];
} hbip_camera;

/* Estimates those of gain, offset and read_noise that are NaN on entry, and the correlation.
   Pixels that are not finite are missing. An image without noise gets
   gain = read_noise = 0. */
hbip_status hbip_camera_estimate(const float *image, hbip_shape shape, hbip_camera *camera,
                                 hbip_error *error);

#endif
