/* Choosing lambda and eta by how well the estimate predicts data that it was not shown. */
#ifndef HBIP_TUNING_H
#define HBIP_TUNING_H

#include "solver.h"

typedef struct {
    hbip_data_term score; /* Of data whose noise is independent of the problem's. */
    bool choose_lambda, choose_eta;
    hbip_control control; /* Of each solve. The first, from a cold start, may take twice as long. */
} hbip_tuning;

/* The misfit of A u to `data`. `scratch` has room for A u. */
hbip_status hbip_score(hbip_operator *model, const hbip_data_term *data, const real *u,
                       real *scratch, double *score, hbip_error *error);

/* Walks from the values in `penalty`, which belongs to the solver's problem, to the best ones, each
   solve starting from the last. `u` holds a start, and afterwards an estimate near those values. */
hbip_status hbip_tune(hbip_solver *solver, hbip_penalty *penalty, const hbip_tuning *tuning,
                      real *u, hbip_error *error);

#endif
