/* From the options on the solver to a solver. */
#ifndef HBIP_METHOD_H
#define HBIP_METHOD_H

#include "prior.h"
#include "solver.h"

enum { HBIP_LBFGS, HBIP_IAS, HBIP_NEWTON };

typedef struct {
    int solver, iterations;
    double tolerance;
} hbip_solver_settings;

/* The choice of solver, and when it stops. An operation without the first uses L-BFGS. */
extern const hbip_parameter hbip_method_parameters[], hbip_solver_parameters[];

/* Fills in an auto solver, and what the solver implies for the prior. Refuses a prior that the
   solver cannot take. */
hbip_status hbip_method_resolve(hbip_solver_settings *settings, hbip_prior_settings *prior,
                                hbip_error *error);

hbip_status hbip_method_create(const hbip_solver_settings *settings, const hbip_problem *problem,
                               hbip_solver **result, hbip_error *error);

#endif
