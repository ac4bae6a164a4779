#ifndef HBIP_RAMP_H
#define HBIP_RAMP_H

#include "operator.h"

/* A convolution C within planes for which C'C is what A'A nearly is for any complete scan: the
   filter 1/|k|, levelled off to 1 at frequency 0. It lends the projector its preconditioner. */
hbip_status hbip_inverse_ramp_create(hbip_shape grid, hbip_operator **result, hbip_error *error);

#endif
