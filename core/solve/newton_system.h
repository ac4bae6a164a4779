/* The equations that IAS and Newton share, and the vectors that they are made of. */
#ifndef HBIP_NEWTON_SYSTEM_H
#define HBIP_NEWTON_SYSTEM_H

#include "conjugate_gradients.h"
#include "newton.h"

typedef struct {
    const hbip_problem *problem;
    hbip_newton_settings settings;
    size_t unknowns, data, coefficients, present;
    bool streams;   /* Through the frame, block by block in the cache. Not with given groups. */
    double penalty; /* Without z, the penalty at the last evaluation. */
    hbip_groups groups;
    size_t *own_starts;
    double eta, mu;    /* The smoothing and the barrier's weight, on their way down. */
    double relaxation; /* With Morozov's stop, the share of an update that u takes; 0 at first. */

    /* One entry an unknown. Those of the barrier are NULL without one. */
    real *step, *gradient, *residual, *work, *diagonal, *scratch;
    real *multiplier, *barrier;
    hbip_brief *scale; /* Of preconditioner.h, from which the diagonal is made. */
    real *last_update; /* Only with Morozov's stop. */
    /* One entry a datum: the term's gradient and curvature. `image` holds two such vectors. */
    real *misfit, *weight, *image;
    /* One entry a coefficient, and for theta a group. IAS has no p. A system that streams has no
       change, and for IAS no z. */
    real *z, *p, *change, *theta;
    real *roots; /* Of each band's precision. */
} hbip_system;

hbip_status hbip_system_create(hbip_system *self, const hbip_problem *problem,
                               hbip_newton_settings settings, hbip_error *error);
void hbip_system_release(hbip_system *self);

static inline hbip_curvature hbip_system_curvature(const hbip_system *self)
{
    return (hbip_curvature){self->groups, self->eta, self->z, self->theta, self->p};
}

/* z = C^(-1/2) D u */
hbip_status hbip_system_analyse(const hbip_problem *problem, const real *u, real *z,
                                hbip_error *error);

/* Sets misfit, weight and z for u, and gives the data term. */
hbip_status hbip_system_evaluate(hbip_system *self, const real *u, double *data, hbip_error *error);

/* After that: sets theta, the barrier and the gradient, and fits the preconditioner. */
hbip_status hbip_system_linearise(hbip_system *self, const real *u, hbip_error *error);

/* The slots of hbip_equations. The first leaves A times the vector in `image`. */
hbip_status hbip_system_multiply(void *context, const real *vector, real *result,
                                 hbip_error *error);
hbip_status hbip_system_precondition(void *context, real *vector, hbip_error *error);

/* Sets the step, and the equations' residual. */
hbip_status hbip_system_solve(hbip_system *self, hbip_accuracy accuracy, hbip_error *error);

/* After that, if the system streams: moves p to where the step predicts, as hbip_groups_move_duals.
 */
hbip_status hbip_system_move_duals(hbip_system *self, double approach, hbip_error *error);

/* In morozov.c: after evaluating u, a whole iteration. */
hbip_status hbip_morozov_step(hbip_system *self, real *u, bool *settled, hbip_error *error);

#endif
