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

/* The first row offers L-BFGS alone. */
extern const hbip_parameter hbip_solver_parameters[];
/* Takes that row's place in an operation that runs every solver. */
extern const hbip_parameter hbip_method_parameters[];

/* Fills in an auto solver, and what the solver implies for the prior. Refuses a prior that the
   solver cannot take. */
hbip_status hbip_method_resolve(hbip_solver_settings *settings, hbip_prior_settings *prior,
                                hbip_error *error);

/* Tuning and the start use L-BFGS. Raises an eta that only Newton can take to one that suits
 * L-BFGS. */
void hbip_method_smooth(const hbip_solver_settings *settings, double noise,
                        hbip_prior_settings *prior);

hbip_status hbip_method_create(const hbip_solver_settings *settings, const hbip_problem *problem,
                               hbip_solver **result, hbip_error *error);

#endif
