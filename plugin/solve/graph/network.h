/* The flow on a graph, as the files of the minimum cuts share it. */
#ifndef HBIP_NETWORK_H
#define HBIP_NETWORK_H

#include "denoising.h"

/* Edge k has the lanes 2 k, from `from` to `to`, and 2 k + 1 back. */
typedef struct {
    int32_t head, lane;
} hbip_arc;

typedef struct {
    double excess; /* m (what the flow leaves of y - the node's level) */
    /* Its arcs within its region. Those that are held full follow, up to the next node's first. */
    int32_t first, end;
} hbip_node;

typedef struct {
    int32_t first, count; /* In `order`. */
} hbip_region;

struct hbip_network {
    hbip_denoising problem;
    double tolerance, level_tolerance; /* A smaller excess, or step of the levels, is rounding. */
    /* One an edge, as a fraction of its capacity; and one a node. They last between solves. */
    double *flows, *levels;
    double *room; /* For more flow, in each lane. */
    hbip_node *nodes;
    hbip_arc *arcs;
    hbip_region *pending;
    size_t pending_count;
    int32_t *order, *distance, *queue, *spare; /* One a node, and one more. */
};

static inline void hbip_drop_arc(hbip_network *self, hbip_node *node, int32_t arc)
{
    const hbip_arc dropped = self->arcs[arc];
    self->arcs[arc] = self->arcs[--node->end];
    self->arcs[node->end] = dropped;
}

/* cuts.c: the best levels for the first `count` nodes of `order`, whose arcs lead to no others.
   Returns false if the monitor cancels; the regions that are left then take their means. */
bool hbip_level_nodes(hbip_network *self, int32_t count, hbip_monitor monitor);

/* rough_flow.c: sets the flows and levels to a guess, and returns the step of the levels above
   which a full edge is likely to stay so; or NaN if it has no guess. It overwrites `room` and the
   four arrays from `order` on. */
double hbip_guess_flow(hbip_network *self);

#endif
