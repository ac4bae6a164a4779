/* A covariance C for each site of a frame, learnt from a first estimate of the image. It is wide
   across that estimate's edges and narrow along them, so a penalty on the whitened coefficients
   smooths along an edge and leaves its height alone. */
#ifndef HBIP_STEERING_H
#define HBIP_STEERING_H

#include "operator.h"

/* With S the local mean of g g' over the estimate's slopes g, in units of `edge`,
   C = I + 20 S / (1 + trace S) for the slopes. The other bands get the root of its widest axis. */
typedef struct {
    size_t axes;            /* That have a slope: x first, then y and z. */
    size_t band[HBIP_AXES]; /* Of each slope. */
    size_t sites;
    /* Arrays over the sites: the inverse of C's Cholesky factor row by row, then the scale of the
       other bands. */
    real *factor;
} hbip_steering;

/* `frame` must be unsteered meanwhile. Free `factor`, which stays NULL if there are no slopes. */
hbip_status hbip_steering_learn(hbip_steering *self, hbip_operator *frame, const real *estimate,
                                double edge, hbip_error *error);

/* Multiplies a block of the finest level by the factor, or by its transpose. */
void hbip_steer(const hbip_steering *self, const hbip_block *block, bool transposed);

#endif
