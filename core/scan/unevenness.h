/* Every pixel of a detector may have a small offset of its own. The rays alone cannot tell the slow
   part of those from the object, but what a reconstruction leaves unexplained can. */
#ifndef HBIP_UNEVENNESS_H
#define HBIP_UNEVENNESS_H

#include "sinogram.h"

/* Subtracts the most probable offsets from the rays, of which none may be dead. `fitted` is the
   projection of a reconstruction. It is in `unit`, and `weights` are as hbip_weigh_rays gives them.
   Each row is treated on its own, and is left alone if noise explains most of its residuals. */
hbip_status hbip_even_out_pixels(hbip_sinogram rays, double center, const float *fitted,
                                 const float *weights, double unit, hbip_error *error);

#endif
