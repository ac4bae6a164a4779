/* Preconditioned conjugate gradients, for positive semidefinite equations H x = b. */
#ifndef HBIP_CONJUGATE_GRADIENTS_H
#define HBIP_CONJUGATE_GRADIENTS_H

#include "operator.h"

typedef struct {
    size_t size;
    hbip_status (*multiply)(void *context, const real *vector, real *result, hbip_error *error);
    hbip_status (*precondition)(void *context, real *vector, hbip_error *error);
    /* Optional. Told the length of the step along the vector last multiplied, it may return a
       shorter one, which is then the last. */
    double (*limit)(void *context, double length);
    void *context;
} hbip_equations;

/* The run ends at the cap, or when both bounds hold. */
typedef struct {
    size_t max_iterations;
    double reduction; /* Of the residual, in the preconditioner's norm. */
    double residual;  /* Its Euclidean norm. */
} hbip_accuracy;

/* Starts from x = 0. `residual` holds b, and then b - H x. `scratch` holds two vectors. */
hbip_status hbip_conjugate_gradients(const hbip_equations *equations, hbip_accuracy accuracy,
                                     real *residual, real *x, real *scratch, hbip_error *error);

double hbip_dot(size_t count, const real *a, const real *b);

#endif
