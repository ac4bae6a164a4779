/* The hierarchical penalty: what is left of a Gaussian prior with gamma-distributed variances
   theta once each variance takes its most probable value.

       lambda * sum over groups of r(|z|_C)
       r(z) = (2 theta - eta - eta log theta) / sqrt 2 - r(0)
       theta = eta / 2 + sqrt(eta^2 / 4 + z^2 / 2)

   r is quadratic for z much below eta, and tends to |z| above it. */
#ifndef HBIP_PENALTY_H
#define HBIP_PENALTY_H

#include "steering.h"

typedef enum {
    HBIP_GROUP_SITES, /* The bands of one level at one site share a variance. */
    HBIP_GROUP_NONE   /* Each coefficient has its own. */
} hbip_grouping;

typedef struct {
    double lambda, eta; /* eta > 0, but Newton also takes 0. */
    hbip_grouping grouping;
    /* The diagonal of the inverse of C, one entry a band. 0 leaves a band free. */
    const real *precision;
    /* Optional, for groups by site: C then differs from place to place. The slopes g of the finest
       level then count as along^2 g' T g in |z|^2. */
    hbip_steering *steering;
    double along;
} hbip_penalty;

/* Replaces coefficients by the penalty's gradient, and sums its value. */
hbip_rewrite hbip_penalty_gradient(const hbip_penalty *penalty);

/* Where to put what is found out about each site. */
typedef struct {
    const hbip_penalty *penalty;
    const hbip_operator *frame;
    real *maps;
} hbip_penalty_survey;

/* How many variances a site has. */
size_t hbip_variance_maps(const hbip_penalty *penalty, const hbip_operator *frame);

/* For hbip_operator_inspect: stores theta, in that many maps. Here eta may be 0. */
hbip_rewrite hbip_penalty_variances(const hbip_penalty_survey *survey);

/* The same for one map: the curvature of the finest level's penalty with theta held, relative to
   that of an unsteered penalty at z = 0. */
hbip_rewrite hbip_penalty_stiffness(const hbip_penalty_survey *survey);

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
