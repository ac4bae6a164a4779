/* The problems of several channels as one, in which they share their variances.

   For K channels with their own lambda_c and eta_c, and geometric means lambda and eta of those,
   the penalty at a voxel is

       lambda sqrt K * r(sqrt(sum of |z_c|^2 (lambda_c / eta_c) / (lambda / eta)))

   with eta sqrt K inside r. Where r is quadratic each channel thus keeps its own prior, and equal
   channels come out as each would alone. */
#ifndef HBIP_COUPLING_H
#define HBIP_COUPLING_H

#include "restoration.h"

typedef struct {
    hbip_problem problem;
    float *u; /* The channels' estimates, one after another. */
    float *values, *weights, *background, *precision;
} hbip_coupling;

/* The parts have one window and one kind of frame, and hold good estimates. It borrows their
   operators. On failure too, release it. */
hbip_status hbip_coupling_create(hbip_coupling *self, const hbip_restoration *parts, size_t count,
                                 hbip_error *error);

void hbip_coupling_release(hbip_coupling *self);

#endif
