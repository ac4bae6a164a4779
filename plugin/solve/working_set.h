/* The path that `auto` takes when D = I, C = I and eta = 0: working sets, for the LASSO and the
   group LASSO.

       minimise  |y - A u|^2 / (2 n) + lambda * sum over groups j of r(scale_j |u_j|) */
#ifndef HBIP_WORKING_SET_H
#define HBIP_WORKING_SET_H

#include "hbip/solve.h"

/* Already checked: shapes agree, and every number is finite. The arrays outlive the working set. */
typedef struct {
    hbip_matrix matrix; /* Dense in either order, or CSC. */
    const double *data;
    size_t groups;
    /* Group j holds the columns members[k], for starts[j] <= k < starts[j + 1]. */
    const size_t *starts, *members;
    const double *scales; /* One a group, and positive. */
    bool nonnegative;
} hbip_separable_problem;

typedef struct hbip_working_set hbip_working_set;

hbip_status hbip_working_set_create(const hbip_separable_problem *problem,
                                    hbip_working_set **result, hbip_error *error);

/* Improves `u`, which holds the last solution or zeros. The options' defaults are filled in. Sets
   the result's objective, gap, iterations, ending and method. */
hbip_status hbip_working_set_solve(hbip_working_set *self, const hbip_regression_options *options,
                                   double *u, hbip_regression_result *result, hbip_error *error);

/* Harmless on NULL. */
void hbip_working_set_destroy(hbip_working_set *self);

#endif
