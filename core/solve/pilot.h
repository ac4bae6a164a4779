/* Steering a problem's prior by a first estimate of its solution. */
#ifndef HBIP_PILOT_H
#define HBIP_PILOT_H

#include "solver.h"

/* Replaces the steering of `penalty`, which belongs to the solver's problem, by that of `u`. It is
   learnt on the scale where the data's noise is 1. The solver must have idle memory. */
hbip_status hbip_learn_steering(const hbip_solver *solver, hbip_penalty *penalty,
                                const hbip_steering_style *style, const real *u, hbip_error *error);

void hbip_forget_steering(hbip_penalty *penalty);

#endif
