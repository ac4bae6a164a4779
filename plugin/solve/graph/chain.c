/* Two exact methods for a chain. The scan is the faster where u has level runs, and takes no
   memory, but it is quadratic on smooth data. The dynamic programme takes over there. */
#include "denoising.h"

#include "memory.h"

#include <stdlib.h>

/* The dynamic programme costs about as much as reading each node this often. */
enum { MOST_READINGS = 12 };

typedef struct {
    hbip_denoising problem;
    size_t nodes;
    double capacity;          /* Of every edge, unless there are `capacities`. */
    const double *capacities; /* One an edge. */
} chain;

/* Of the edge after the node. */
HBIP_INLINE double capacity_of(const chain *c, size_t node)
{
    return node + 1 == c->nodes ? 0 : c->capacities ? c->capacities[node] : c->capacity;
}

typedef struct {
    size_t last, read; /* Its last node, and the last that it took to know that. */
    double level, outflow;
} run;

/* Each edge's capacity bounds the level of a run that passes it. Once the bounds cross, the run
   ends at the edge that set the older one. */
HBIP_INLINE run scan_run(const chain *c, size_t first, double inflow)
{
    const double *y = c->problem.y;
    double sum = inflow, mass = 0, low = -INFINITY, high = INFINITY;
    size_t low_at = first, high_at = first;
    for (size_t i = first; i < c->nodes; i++) {
        sum += hbip_mass(&c->problem, i) * (y[i] - y[first]);
        mass += hbip_mass(&c->problem, i);
        const double share = 1 / mass;
        const double lower = (sum - capacity_of(c, i)) * share;
        const double upper = (sum + capacity_of(c, i)) * share;
        if (upper < low)
            return (run){low_at, i, y[first] + low, capacity_of(c, low_at)};
        if (lower > high)
            return (run){high_at, i, y[first] + high, -capacity_of(c, high_at)};
        low_at = lower >= low ? i : low_at;
        high_at = upper <= high ? i : high_at;
        low = lower > low ? lower : low;
        high = upper < high ? upper : high;
    }
    return (run){c->nodes - 1, c->nodes - 1, y[first] + low, 0};
}

/* The taut string, after Condat (2013). Returns false if it gives up. */
HBIP_KERNEL static bool scan(chain c, double *levels)
{
    run r = {0};
    for (size_t first = 0, readings = 0; first < c.nodes; first = r.last + 1) {
        if (readings > MOST_READINGS * first + 2 * c.nodes)
            return false;
        const run before = r;
        r = scan_run(&c, first, before.outflow);
        readings += r.read + 1 - first;
        /* Rounding must not turn a step against its flow. */
        if (before.outflow > 0 ? r.level > before.level
                               : before.outflow < 0 && r.level < before.level)
            r.level = before.level;
        for (size_t i = first; i <= r.last; i++)
            levels[i] = r.level;
    }
    return true;
}

/* In Johnson's dynamic programme (2013), the derivative of the best cost of the nodes so far, as a
   function of the last one's value x, is piecewise linear. An edge clips it to its capacity, and
   the two places where it does bound the node's value given the next one's. Passing a knot from the
   left adds slope * x + offset to the derivative. */
typedef struct {
    double position, slope, offset;
} knot;

/* The knots are those from `first` up to `end`. */
typedef struct {
    knot *first, *end;
} derivative;

/* Where the derivative, which is slope * x + offset on the far left, is `level`. It becomes flat up
   to there. */
static double clip_below(derivative *d, double slope, double offset, double level)
{
    for (; d->first < d->end && slope * d->first->position + offset < level; d->first++) {
        slope += d->first->slope;
        offset += d->first->offset;
    }
    *--d->first = (knot){(level - offset) / slope, slope, offset - level};
    return d->first->position;
}

/* The same from the right. The knot that clip_below has just made stays. */
static double clip_above(derivative *d, double slope, double offset, double level)
{
    for (; d->end - 1 > d->first && slope * d->end[-1].position + offset > level; d->end--) {
        slope -= d->end[-1].slope;
        offset -= d->end[-1].offset;
    }
    *d->end++ = (knot){(level - offset) / slope, -slope, level - offset};
    return d->end[-1].position;
}

/* Returns false for want of memory. */
static bool programme(const chain *c, double *levels)
{
    const size_t n = c->nodes;
    knot *knots = calloc(2 * n, sizeof *knots);
    double *upper = hbip_allocate(n, sizeof *upper);
    const bool allocated = knots && upper;
    if (allocated) {
        derivative d = {knots + n, knots + n};
        for (size_t i = 0; i < n; i++) {
            const double mass = hbip_mass(&c->problem, i), offset = -mass * c->problem.y[i];
            const double before = i > 0 ? capacity_of(c, i - 1) : 0;
            levels[i] = clip_below(&d, mass, offset - before, -capacity_of(c, i));
            upper[i] = clip_above(&d, mass, offset + before, capacity_of(c, i));
        }
        for (size_t i = n - 1; i-- > 0;)
            levels[i] = hbip_clamp(levels[i + 1], levels[i], upper[i]);
    }
    free(knots);
    free(upper);
    return allocated;
}

/* An edge across which the levels step is full. The run's level is set again from its sum, which
   the knots hold less exactly. */
HBIP_INLINE run measure_run(const chain *c, const double *levels, size_t first, double inflow)
{
    double sum = inflow, mass = 0;
    size_t i = first;
    do {
        sum += hbip_mass(&c->problem, i) * (c->problem.y[i] - levels[first]);
        mass += hbip_mass(&c->problem, i);
    } while (++i < c->nodes && levels[i] == levels[first]);
    const double outflow =
        i < c->nodes ? copysign(capacity_of(c, i - 1), levels[first] - levels[i]) : 0;
    return (run){i - 1, i, levels[first] + (sum - outflow) / mass, outflow};
}

/* Turns the levels into u. Within a run, the flow carries on what y exceeds the level by. */
HBIP_KERNEL static hbip_certificate certify(chain c, double *u)
{
    const hbip_denoising *p = &c.problem;
    hbip_certificate sum = {0};
    run r = {0};
    for (size_t first = 0; first < c.nodes; first = r.last + 1) {
        double carried = r.outflow, inflow = r.outflow;
        r = measure_run(&c, u, first, inflow);
        const double value = r.level - hbip_shrinkage(p, r.level);
        if (first > 0)
            hbip_certify_edge(capacity_of(&c, first - 1), inflow, u[first - 1] - value, &sum);
        for (size_t i = first; i <= r.last; i++) {
            const double capacity = capacity_of(&c, i);
            carried += hbip_mass(p, i) * (p->y[i] - r.level);
            const double flow = i < r.last ? hbip_clamp(carried, -capacity, capacity) : r.outflow;
            u[i] = value;
            hbip_certify_node(p, i, value, p->y[i] - (flow - inflow) / hbip_mass(p, i), &sum);
            inflow = flow;
        }
    }
    return sum;
}

bool hbip_graph_is_chain(const hbip_graph *graph)
{
    int32_t next = 0;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++) {
        if (b->from != next || b->to != next + 1)
            return false;
        next += b->count;
    }
    return graph->edges == 0 || graph->edges + 1 == graph->nodes;
}

hbip_status hbip_chain_denoise(const hbip_denoising *problem, double *u,
                               hbip_certificate *certificate, hbip_error *error)
{
    const hbip_graph *graph = problem->graph;
    double *capacities = NULL;
    if (graph->bundle_count > 1) {
        capacities = hbip_allocate(graph->edges, sizeof *capacities);
        if (!capacities)
            return hbip_out_of_memory(error);
        for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
            for (int32_t k = 0; k < b->count; k++)
                capacities[b->from + k] = problem->lambda * b->weight;
    }
    const double capacity = graph->edges > 0 ? problem->lambda * graph->bundles->weight : 0;
    const chain c = {*problem, graph->nodes, capacity, capacities};
    const bool solved = scan(c, u) || programme(&c, u);
    if (solved)
        *certificate = certify(c, u);
    free(capacities);
    return solved ? HBIP_OK : hbip_out_of_memory(error);
}
