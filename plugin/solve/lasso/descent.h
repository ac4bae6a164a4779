/* Block coordinate descent with extrapolation, over some of the groups of

       |y - A u|^2 / 2 + strength * sum over groups j of scale_j |u_j| */
#ifndef HBIP_DESCENT_H
#define HBIP_DESCENT_H

#include "extrapolation.h"
#include "working_set.h"

typedef struct {
    hbip_separable_problem problem; /* Column-major or CSC. */
    double strength;
    double *u, *residual; /* The second is y - A u. */
    /* The working set. u is zero outside it. */
    size_t *set, size;
    double *squares; /* Of the norm of each member's column. */
    /* One a group: times `squares`, it stands in for the group's block of A'A. It starts at 1, and
       grows when a step meets more. */
    double *curvature;
    /* Scratch: two with an entry a column, and one like the residual. */
    double *pulls, *trial, *trial_residual;
    hbip_extrapolation history;
} hbip_descent;

/* Computes the residual afresh, which sheds the rounding errors of its updates. */
void hbip_descent_refresh(hbip_descent *self);

/* Sweeps the set until the steps have shrunk by `reduction`, or until they have taken so long that
   it turns to Newton's method (face.h). False if memory runs out. */
bool hbip_descend(hbip_descent *self, double reduction);

#endif
