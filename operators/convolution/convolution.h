/* Blur by a point spread function, of a specimen that extends beyond the field of view. */
#ifndef HBIP_CONVOLUTION_H
#define HBIP_CONVOLUTION_H

#include "operator.h"
#include "window.h"

/* Places the field in a grid that holds every voxel whose light can reach it. */
hbip_window hbip_convolution_window(hbip_shape field, hbip_shape psf_shape);

/* Maps window.outer to window.inner; light that leaves the grid comes back on its other side.
   The PSF has odd extents, is centred on its middle voxel, and need not outlive the call. */
hbip_status hbip_convolution_create(hbip_window window, const float *psf, hbip_shape psf_shape,
                                    hbip_operator **result, hbip_error *error);

#endif
