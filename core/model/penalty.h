/* The hierarchical penalty: what is left of a Gaussian prior with gamma-distributed variances
   theta once each variance takes its most probable value.

       lambda * sum over groups of r(|z|_C)
       r(z) = (2 theta - eta - eta log theta) / sqrt 2 - r(0)
       theta = eta / 2 + sqrt(eta^2 / 4 + z^2 / 2)

   r is quadratic for z much below eta, and tends to |z| above it. */
#ifndef HBIP_PENALTY_H
#define HBIP_PENALTY_H

#include "operator.h"

typedef enum {
    HBIP_GROUP_SITES, /* The bands of one level at one site share a variance. */
    HBIP_GROUP_NONE   /* Each coefficient has its own. */
} hbip_grouping;

typedef struct {
    double lambda, eta; /* eta > 0, but Newton also takes 0. */
    hbip_grouping grouping;
    /* The diagonal of the inverse of C, one entry a band. 0 leaves a band free. */
    const real *precision;
} hbip_penalty;

/* Replaces coefficients by the penalty's gradient, and sums its value. */
hbip_rewrite hbip_penalty_gradient(const hbip_penalty *penalty);

/* theta, from |z|^2. */
static inline double hbip_variance(double eta, double square)
{
    return eta / 2 + sqrt(eta * eta / 4 + square / 2);
}

/* r, from |z|^2. Here eta may be 0. */
static inline double hbip_group_penalty(double eta, double square)
{
    if (eta == 0)
        return sqrt(square);
    const double excess = square / 2 / hbip_variance(eta, square); /* theta - eta */
    return M_SQRT1_2 * (2 * excess - eta * log1p(excess / eta));
}

#endif
