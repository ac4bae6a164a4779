/* Total variation on a graph with A = I and eta = 0, solved exactly:

       minimise  |y - u|^2 / 2 + lambda * (sum over edges of w |u_a - u_b| + ground * |u|_1)

   The dual is a flow of at most lambda w along each edge. Without the last term and u >= 0, the
   minimiser is what the best flow leaves of y. With them, it is that shrunk and clipped. */
#ifndef HBIP_GRAPH_H
#define HBIP_GRAPH_H

#include "hbip/solve.h"
#include "rows.h"

typedef struct {
    int32_t from, to; /* from < to */
    double weight;
} hbip_edge;

typedef struct {
    size_t nodes, edge_count;
    hbip_edge *edges;
    double ground;
    bool chain; /* Edge k joins the nodes k and k + 1. */
} hbip_graph;

/* The graph that the rows stand for. Its edges are NULL if they are not of that form, and are the
   caller's to free. */
hbip_status hbip_graph_of(const hbip_rows *rows, hbip_graph *result, hbip_error *error);

/* Sets u, and the result's objective, gap, iterations, ending and method. */
hbip_status hbip_graph_solve(const hbip_graph *graph, const double *y, bool nonnegative,
                             const hbip_regression_options *options, double *u,
                             hbip_regression_result *result, hbip_error *error);

/* The two methods. Each sets u and the flows from `from` to `to`, for edges alone. */
hbip_status hbip_chain_denoise(const hbip_graph *graph, const double *y, double lambda, double *u,
                               double *flows, hbip_error *error);
/* If the options' `progress` cancels, the flows are feasible and `cancelled` is set. */
hbip_status hbip_cuts_denoise(const hbip_graph *graph, const double *y, double lambda,
                              const hbip_regression_options *options, double *u, double *flows,
                              bool *cancelled, hbip_error *error);

#endif
