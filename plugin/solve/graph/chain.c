/* Johnson's dynamic programme (2013), in linear time. The derivative of the best cost of the nodes
   so far, as a function of the last one's value, is piecewise linear. An edge clips it to its
   capacity, and the two places where it does bound the node's value given the next one's. */
#include "graph.h"

#include "memory.h"

#include <stdlib.h>

/* Passing `position` from the left adds slope * x + offset to the derivative. */
typedef struct {
    double position, slope, offset;
} knot;

/* The knots are those from `first` up to `end`. */
typedef struct {
    knot *first, *end;
} derivative;

/* Where the derivative, which is x + offset on the far left, is `level`. It becomes flat up to
 * there. */
static double clip_below(derivative *d, double offset, double level)
{
    double slope = 1;
    for (; d->first < d->end && slope * d->first->position + offset < level; d->first++) {
        slope += d->first->slope;
        offset += d->first->offset;
    }
    *--d->first = (knot){(level - offset) / slope, slope, offset - level};
    return d->first->position;
}

/* The same from the right. The knot that clip_below has just made stays. */
static double clip_above(derivative *d, double offset, double level)
{
    double slope = 1;
    for (; d->end - 1 > d->first && slope * d->end[-1].position + offset > level; d->end--) {
        slope -= d->end[-1].slope;
        offset -= d->end[-1].offset;
    }
    *d->end++ = (knot){(level - offset) / slope, -slope, level - offset};
    return d->end[-1].position;
}

/* An edge across which u steps is full. Within a level run the flow carries on what y exceeds u by;
   the run's level is set again from its sum, which the knots hold less exactly. */
static void find_flows(const hbip_graph *graph, const double *y, double lambda, double *u,
                       double *flows)
{
    double inflow = 0;
    for (size_t first = 0, last = 0; first < graph->nodes; first = ++last) {
        double excess = inflow + (y[first] - u[first]);
        for (; last + 1 < graph->nodes && u[last + 1] == u[first]; last++)
            excess += y[last + 1] - u[first];
        const double outflow =
            last + 1 < graph->nodes
                ? copysign(lambda * graph->edges[last].weight, u[last] - u[last + 1])
                : 0;
        const double level = u[first] + (excess - outflow) / (double)(last + 1 - first);
        for (size_t i = first; i <= last; i++) {
            u[i] = level;
            inflow = i < last ? inflow + (y[i] - level) : outflow;
            if (i < graph->edge_count)
                flows[i] = inflow;
        }
    }
}

hbip_status hbip_chain_denoise(const hbip_graph *graph, const double *y, double lambda, double *u,
                               double *flows, hbip_error *error)
{
    const size_t n = graph->nodes;
    knot *knots = hbip_allocate(2 * n, sizeof *knots);
    if (!knots)
        return hbip_out_of_memory(error);
    derivative d = {knots + n, knots + n};
    double *upper = flows;
    double before = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        const double capacity = lambda * graph->edges[i].weight;
        u[i] = clip_below(&d, -y[i] - before, -capacity);
        upper[i] = clip_above(&d, -y[i] + before, capacity);
        before = capacity;
    }
    u[n - 1] = clip_below(&d, -y[n - 1] - before, 0);
    for (size_t i = n - 1; i-- > 0;)
        u[i] = u[i + 1] < u[i] ? u[i] : u[i + 1] > upper[i] ? upper[i] : u[i + 1];
    free(knots);
    find_flows(graph, y, lambda, u, flows);
    return HBIP_OK;
}
