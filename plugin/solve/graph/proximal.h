/* The path that `auto` takes when D is a graph and eta = 0. */
#ifndef HBIP_PROXIMAL_H
#define HBIP_PROXIMAL_H

#include "graph.h"
#include "hbip/solve.h"

/* Already checked. What it points to outlives the solver. */
typedef struct {
    const hbip_graph *graph;
    const hbip_matrix *matrix; /* The identity, dense or CSC. */
    const double *data;
    bool nonnegative;
} hbip_graph_problem;

typedef struct hbip_proximal hbip_proximal;

hbip_status hbip_proximal_create(const hbip_graph_problem *problem, hbip_proximal **result,
                                 hbip_error *error);

/* Improves `u`, which holds the last solution or zeros. The options' defaults are filled in. Sets
   the result's objective, gap, iterations, ending and method. With A = I it is exact. With any
   other it stalls as soon as the gap closes slowly, so that Newton can take over. */
hbip_status hbip_proximal_solve(hbip_proximal *self, const hbip_regression_options *options,
                                double *u, hbip_regression_result *result, hbip_error *error);

/* Harmless on NULL. */
void hbip_proximal_destroy(hbip_proximal *self);

#endif
