/* The penalty on whole vectors of whitened coefficients z, with what second-order and dual methods
   need of it. Its slope at a group is z / (sqrt 2 theta), and its dual p lies in the unit ball. */
#ifndef HBIP_GROUPS_H
#define HBIP_GROUPS_H

#include "penalty.h"

/* Coefficients are bands of `sites` values. A group is a run of bands at one site: run r is the
   bands from starts[r] up to starts[r + 1]. With one site, that is any contiguous partition. */
typedef struct {
    const size_t *starts;
    size_t runs, sites;
} hbip_groups;

static inline size_t hbip_group_count(const hbip_groups *groups)
{
    return groups->runs * groups->sites;
}

/* The sum of r over the groups. */
double hbip_groups_value(const hbip_groups *groups, double eta, const real *z);

/* One a group, run by run. */
void hbip_groups_variances(const hbip_groups *groups, double eta, const real *z, real *theta);

/* Moves p to `target`, but each group keeps at least the fraction `approach` of
   its distance from the unit sphere. */
void hbip_groups_move_duals(const hbip_groups *groups, const real *target, double approach,
                            real *p);

/* A factor, at most 1, that brings every group of p into the domain of r's conjugate. */
double hbip_groups_feasible_scale(const hbip_groups *groups, double eta, const real *z,
                                  const real *p);

/* The sum of r(z) + r*(q) - q'z at q = scale * p, from terms that do not cancel. */
double hbip_groups_gap(const hbip_groups *groups, double eta, const real *z, const real *p,
                       double scale);

/* The primal-dual curvature of r, for eta > 0. With a = sqrt 2 z / (2 theta - eta), a group's is

       H = (I - (p a' + a p') / 2) / (sqrt 2 theta).

   That is the Hessian where p is the slope, and the weight of IAS where p = 0. */
typedef struct {
    hbip_groups groups;
    double eta;
    const real *z, *theta;
    const real *p; /* NULL for 0. */
} hbip_curvature;

/* v = H v */
void hbip_curvature_apply(const hbip_curvature *curvature, real *v);

typedef struct {
    hbip_curvature curvature;
    double lambda;
    const real *roots; /* R, the root of each band's precision. */
} hbip_scaled_curvature;

/* v = lambda R H R v, for the blocks of a frame that hold whole groups. */
hbip_rewrite hbip_curvature_rewrite(const hbip_scaled_curvature *curvature);

typedef struct {
    hbip_scaled_curvature at;
    double approach;
    real *p;
} hbip_dual_move;

/* For hbip_operator_inspect of a step: hbip_groups_move_duals to the slope that it predicts. */
hbip_rewrite hbip_dual_rewrite(const hbip_dual_move *move);

/* v = the slope + H `change`, the slope predicted after that change of z. `change` may be NULL for
   none. It may be v. */
void hbip_curvature_slope(const hbip_curvature *curvature, const real *change, real *v);

/* Multiplies a row-major block, with a row for each coefficient of the group, by H^(1/2). */
void hbip_curvature_root(const hbip_curvature *curvature, size_t group, size_t width, real *block);

#endif
