/* IAS and primal-dual Newton, for signed or non-negative unknowns. Each iteration solves

       (A' W A + lambda D' H D + N) step = -gradient

   by preconditioned conjugate gradients, and backtracks along the step. W is the data's curvature,
   H the penalty's (groups.h), and N that of a logarithmic barrier for u >= 0. With Gaussian data
   and signed unknowns, a step of IAS is the papers' update of u for the best variances.

   Newton follows eta down to the problem's, which may be 0. It holds the frame's coefficients
   whole, twice; IAS does not. With given groups, they hold them three times and twice. */
#ifndef HBIP_NEWTON_H
#define HBIP_NEWTON_H

#include "groups.h"
#include "solver.h"

/* Matrix-free. `problem` must outlive the solver. */
hbip_status hbip_ias_create(const hbip_problem *problem, hbip_solver **result, hbip_error *error);
hbip_status hbip_newton_create(const hbip_problem *problem, hbip_solver **result,
                               hbip_error *error);

/* A preconditioner from a caller who knows the operators' entries, and has W = I. */
typedef struct hbip_inverse hbip_inverse;
struct hbip_inverse {
    /* `barrier` is the diagonal of N, or NULL. */
    hbip_status (*fit)(hbip_inverse *self, double lambda, const hbip_curvature *curvature,
                       const real *barrier, hbip_error *error);
    hbip_status (*apply)(hbip_inverse *self, real *vector, hbip_error *error);
    void (*destroy)(hbip_inverse *self);
};

/* What the pointers point to must outlive the solver. */
typedef struct {
    bool alternate;            /* IAS */
    const hbip_groups *groups; /* Of coefficients that are already white; NULL for the penalty's. */
    hbip_inverse *inverse;     /* NULL for that of preconditioner.h. */
    /* Solve the equations closely enough for a duality gap, and stop on it. Only for Gaussian data
     * and given groups, as is the next. */
    bool certify;
    /* If positive, IAS ends conjugate gradients once the data term is down to this (Morozov's
       principle), and stops when the coefficients settle. */
    double discrepancy;
} hbip_newton_settings;

hbip_status hbip_newton_create_with(const hbip_problem *problem, hbip_newton_settings settings,
                                    hbip_solver **result, hbip_error *error);

#endif
