/* Blur by a point spread function, of a specimen that extends beyond the field of view. */
#ifndef HBIP_CONVOLUTION_H
#define HBIP_CONVOLUTION_H

#include "operator.h"
#include "window.h"

/* Maps the specimen on window.outer to its image on window.inner; beyond the grid it is dark. The
   PSF has odd extents, is centred on its middle voxel, and need not outlive the call. */
hbip_status hbip_convolution_create(hbip_window window, const float *psf, hbip_shape psf_shape,
                                    hbip_operator **result, hbip_error *error);

/* The most memory that such an operator holds, besides a little for each thread. */
double hbip_convolution_bytes(hbip_window window, hbip_shape psf_shape);

/* Cheaper, for where the edges do not matter: light wraps around at the first fast length,
   along x with a change of sign. */
hbip_status hbip_cyclic_convolution_create(hbip_shape grid, const float *psf, hbip_shape psf_shape,
                                           hbip_operator **result, hbip_error *error);

#endif
