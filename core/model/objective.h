/* A problem as a smooth function without constraints: of x = u if u is signed, else of x = sqrt u.
 */
#ifndef HBIP_OBJECTIVE_H
#define HBIP_OBJECTIVE_H

#include "problem.h"

typedef struct {
    double data, penalty;
} hbip_value;

static inline double hbip_total(hbip_value value)
{
    return value.data + value.penalty;
}

/* The value at x, and the gradient with respect to x. `u` is the image that x stands for. */
hbip_status hbip_objective(const hbip_problem *problem, const real *x, const real *u,
                           real *gradient, hbip_value *value, hbip_error *error);

/* u from x, for one block. They may be the same array. */
void hbip_image_of(hbip_unknown unknown, size_t count, const real *x, real *u);

/* x from u, in place, for one block. */
void hbip_variable_of(hbip_unknown unknown, size_t count, real *values);

#endif
