/* Choosing lambda and eta by how well the estimate predicts data that it was not shown. */
#ifndef HBIP_TUNING_H
#define HBIP_TUNING_H

#include "solver.h"

/* Enough walks for a guess that is a thousand times off. */
enum { HBIP_MOST_WALKS = 5 };

typedef struct {
    hbip_data_term score; /* Of data whose noise is independent of the problem's. */
    bool choose_lambda, choose_eta;
    hbip_control control; /* Of each solve. */
    /* In nats, or 0. A datum's misfit counts no more, so that the few which a wrong model fails on
       cannot outvote the rest. */
    double most_misfit;
} hbip_tuning;

/* The misfit of A u to the tuning's data. `scratch` has room for A u. */
hbip_status hbip_score(hbip_operator *model, const hbip_tuning *tuning, const real *u,
                       real *scratch, double *score, hbip_error *error);

/* Walks from the first guesses in `penalty`, which belongs to the solver's problem, to the best
   values. Each solve begins at `start`. Unless it has `settled`, the walk ended at its limit, and
   another should follow from a start that suits the new values. */
hbip_status hbip_tune(hbip_solver *solver, hbip_penalty *penalty, const hbip_tuning *tuning,
                      const real *start, int earlier_walks, bool *settled, hbip_error *error);

#endif
