/* A rough inverse of the objective's Hessian: S F S. The diagonal S evens out how firmly the
   data and the prior hold each voxel, and the filter F, where the operator offers one, does so for
   each frequency. */
#ifndef HBIP_PRECONDITIONER_H
#define HBIP_PRECONDITIONER_H

#include "problem.h"

typedef struct {
    hbip_brief *scale; /* S; one entry a voxel. */
    size_t data_count; /* Found on the way. */
} hbip_preconditioner;

/* Fits it to the problem near the image in `u`. Overwrites `work` and `scratch`. */
hbip_status hbip_preconditioner_fit(hbip_preconditioner *self, const hbip_problem *problem,
                                    const real *u, real *work, real *scratch, hbip_error *error);

/* result = F S vector. The caller applies the last S, in a pass that it makes anyway. */
void hbip_preconditioner_begin(const hbip_preconditioner *self, const hbip_problem *problem,
                               const real *vector, real *result);

#endif
