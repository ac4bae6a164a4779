/* The operators of denoising and inpainting. */
#ifndef HBIP_MASK_H
#define HBIP_MASK_H

#include "operator.h"

/* Passes the voxels at which `seen` is finite, and zeroes the others. `seen` must outlive the
   operator; NULL gives the identity. */
hbip_status hbip_mask_create(hbip_shape shape, const real *seen, hbip_operator **result,
                             hbip_error *error);

#endif
