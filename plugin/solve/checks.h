/* What a regression refuses, each with a message that names the cause. */
#ifndef HBIP_SOLVE_CHECKS_H
#define HBIP_SOLVE_CHECKS_H

#include "graph.h"
#include "hbip/solve.h"
#include "inverse.h"

/* Also gives each identity its size, and the layout HBIP_IDENTITY however it was stored. */
hbip_status hbip_check_problem(hbip_regression_problem *problem, hbip_error *error);

/* Also fills in the defaults, but for the iteration cap, which depends on the method. */
hbip_status hbip_check_options(hbip_regression_options *options, hbip_error *error);

/* A quick proof, for the usual graphs, that A sees whatever D does not. False proves nothing. */
bool hbip_graph_is_determined(const hbip_graph *graph, const hbip_matrix *matrix);

/* Fails if it finds a direction that neither A nor D sees. The inverse is left fitted to other
   equations. */
hbip_status hbip_check_uniqueness(const hbip_problem *problem, const hbip_groups *groups,
                                  hbip_matrix_inverse *inverse, hbip_error *error);

#endif
