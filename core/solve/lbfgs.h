/* Preconditioned limited-memory BFGS: matrix-free, for any problem with eta > 0. An iteration
   costs one stream through each operator. Besides u it holds 4.5 vectors of that size. */
#ifndef HBIP_LBFGS_H
#define HBIP_LBFGS_H

#include "solver.h"

/* `problem` must outlive the solver. */
hbip_status hbip_lbfgs_create(const hbip_problem *problem, hbip_solver **result, hbip_error *error);

#endif
