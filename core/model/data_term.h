/* How far a prediction m = A u + background is from the data y: the negative log-likelihood, in
 * nats. */
#ifndef HBIP_DATA_TERM_H
#define HBIP_DATA_TERM_H

#include "operator.h"

typedef enum {
    /* w (m - y)^2 / 2 */
    HBIP_GAUSSIAN,
    /* w (m' - y' - y' log(m' / y')), with m' = m + shift and y' = y + shift: photon counts plus
       read noise of variance `shift`. It is continued linearly in y' below 0, which keeps it
       convex and its gradient unbiased in the dark. m must not be negative. */
    HBIP_POISSON_GAUSSIAN
} hbip_likelihood;

typedef struct {
    hbip_likelihood likelihood;
    const real *values; /* y = (value - offset) / unit. A value that is not finite is missing. */
    double offset, unit;
    const real *weights;    /* w; NULL for 1. */
    const real *background; /* Known light that adds to A u; may be NULL. */
    double shift;           /* Above 0. */
} hbip_data_term;

/* Replaces A u by the term's gradient, and sums its value. */
hbip_rewrite hbip_data_gradient(const hbip_data_term *data);

/* Replaces A u by m times the term's expected curvature, and counts the data that are present. */
hbip_rewrite hbip_data_information(const hbip_data_term *data);

/* Replaces A u by the term's second derivative, and counts the data that are present. */
hbip_rewrite hbip_data_curvature(const hbip_data_term *data);

#endif
