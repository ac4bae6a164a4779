/* Total variation on a graph with a diagonal A and eta = 0, solved exactly:

       minimise  sum of m (y - u)^2 / 2 + lambda (sum over edges of w |u_a - u_b| + ground |u|_1)

   The dual is a flow of at most lambda w along each edge. Without the last term and u >= 0, the
   minimiser is the levels that the best flow leaves of y. With them, it is those shrunk and
   clipped. */
#ifndef HBIP_DENOISING_H
#define HBIP_DENOISING_H

#include "graph.h"
#include "solver.h"

typedef struct {
    const hbip_graph *graph;
    const double *y;
    const double *masses; /* m > 0, or NULL for 1, as it must be where the graph has a ground. */
    double lambda;
    bool nonnegative;
} hbip_denoising;

/* The two terms of the objective, and the duality gap. */
typedef struct {
    double misfit, penalty, gap;
} hbip_certificate;

static inline double hbip_mass(const hbip_denoising *problem, size_t node)
{
    return problem->masses ? problem->masses[node] : 1;
}

static inline double hbip_clamp(double value, double low, double high)
{
    value = value < low ? low : value;
    return value > high ? high : value;
}

/* The part of a level that the ground and u >= 0 take away. */
static inline double hbip_shrinkage(const hbip_denoising *problem, double level)
{
    const double threshold = problem->lambda * problem->graph->ground;
    return hbip_clamp(level, problem->nonnegative ? -INFINITY : -threshold, threshold);
}

/* These add a share of the certificate, whose gap is a sum of terms that are not negative. `left`
   is what the flows leave of the node's y, and `drop` is the fall of u along a feasible flow. */

static inline void hbip_certify_node(const hbip_denoising *problem, size_t node, double u,
                                     double left, hbip_certificate *sum)
{
    const double threshold = problem->lambda * problem->graph->ground;
    const double pull = hbip_shrinkage(problem, left);
    const double misfit = problem->y[node] - u, miss = left - pull - u;
    const double half = hbip_mass(problem, node) / 2;
    sum->misfit += half * misfit * misfit;
    sum->penalty += threshold * fabs(u);
    sum->gap += half * miss * miss + fabs(u) * (threshold - (u > 0 ? pull : -pull));
}

static inline void hbip_certify_edge(double capacity, double flow, double drop,
                                     hbip_certificate *sum)
{
    sum->penalty += capacity * fabs(drop);
    sum->gap += fabs(drop) * (capacity - (drop > 0 ? flow : -flow));
}

/* chain.c
   ------- */

/* Whether edge k joins the nodes k and k + 1, or there are no edges. */
bool hbip_graph_is_chain(const hbip_graph *graph);

/* In linear time. */
hbip_status hbip_chain_denoise(const hbip_denoising *problem, double *u,
                               hbip_certificate *certificate, hbip_error *error);

/* network.c
   --------- */

/* For any graph of fewer than 2^30 edges. It keeps the last flow, to start from. */
typedef struct hbip_network hbip_network;

/* Release it with free(). NULL for want of memory. */
hbip_network *hbip_network_create(const hbip_graph *graph);

/* The next solve starts from nothing. */
void hbip_network_forget(hbip_network *self);

/* Returns false if the monitor cancels. The certificate holds even then. */
bool hbip_network_denoise(hbip_network *self, const hbip_denoising *problem, hbip_monitor monitor,
                          double *u, hbip_certificate *certificate);

#endif
