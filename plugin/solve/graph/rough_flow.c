/* Accelerated projected gradients on the dual (Beck and Teboulle 2009), in single precision. They
   never end exactly, but on a grid an iteration costs a thousandth of the minimum cuts. */
#include "network.h"

/* Edges in long bundles take a tenth of the time of others, and so repay more iterations. */
enum { LONG_BUNDLE = 8, GRID_ITERATIONS = 250, OTHER_ITERATIONS = 70 };

/* Steps shrink with the least mass. Below this they would get nowhere. */
static const double least_mass = 0.05;
/* A full edge is trusted if its step is this many times the typical one of the others. */
static const double trust = 5;

/* In units of lambda, and with y about its mean. */
typedef struct {
    const hbip_graph *graph;
    float *supplies, *levels; /* The first is m y. */
    float *lightness;         /* 1 / m, or NULL. */
    float *flows, *ahead;     /* The iterate, and where its momentum carries it. */
} dual;

/* levels = what these flows leave of y */
HBIP_KERNEL static void spill(dual d, const float *flows)
{
    memcpy(d.levels, d.supplies, d.graph->nodes * sizeof *d.levels);
    const hbip_bundle *end = d.graph->bundles + d.graph->bundle_count;
    for (const hbip_bundle *b = d.graph->bundles; b < end; flows += b++->count) {
        float *from = d.levels + b->from, *to = d.levels + b->to;
        if (b->count == 1) {
            *from -= *flows;
            *to += *flows;
            continue;
        }
#pragma omp simd
        for (int32_t k = 0; k < b->count; k++)
            from[k] -= flows[k];
#pragma omp simd
        for (int32_t k = 0; k < b->count; k++)
            to[k] += flows[k];
    }
    if (d.lightness)
        for (size_t i = 0; i < d.graph->nodes; i++)
            d.levels[i] *= d.lightness[i];
}

HBIP_INLINE void move(float push, float capacity, float momentum, float *flow, float *ahead)
{
    float next = *ahead + push;
    next = next < -capacity ? -capacity : next;
    next = next > capacity ? capacity : next;
    *ahead = next + momentum * (next - *flow);
    *flow = next;
}

HBIP_KERNEL static void ascend(dual d, float step, float momentum)
{
    const hbip_bundle *end = d.graph->bundles + d.graph->bundle_count;
    size_t edge = 0;
    for (const hbip_bundle *b = d.graph->bundles; b < end; edge += (size_t)b++->count) {
        const float *from = d.levels + b->from, *to = d.levels + b->to;
        const float capacity = (float)b->weight;
        float *flows = d.flows + edge, *ahead = d.ahead + edge;
        if (b->count == 1) {
            move(step * (*from - *to), capacity, momentum, flows, ahead);
            continue;
        }
#pragma omp simd
        for (int32_t k = 0; k < b->count; k++)
            move(step * (from[k] - to[k]), capacity, momentum, flows + k, ahead + k);
    }
}

/* Sets the network's flows, and returns the margin. */
static double hand_over(dual d, hbip_network *self)
{
    const hbip_bundle *end = d.graph->bundles + d.graph->bundle_count;
    double squares = 0;
    size_t edge = 0, slack = 1;
    for (const hbip_bundle *b = d.graph->bundles; b < end; b++)
        for (int32_t k = 0; k < b->count; k++, edge++) {
            self->flows[edge] = d.flows[edge] != 0 ? d.flows[edge] / (float)b->weight : 0;
            const bool has_room = fabs(self->flows[edge]) < 1;
            const double drop = self->levels[b->from + k] - self->levels[b->to + k];
            squares += has_room ? drop * drop : 0;
            slack += has_room;
        }
    return trust * sqrt(squares / (double)slack);
}

double hbip_guess_flow(hbip_network *self)
{
    const hbip_denoising *p = &self->problem;
    const size_t n = p->graph->nodes, m = p->graph->edges;
    double mean = 0, lightest = 1;
    int32_t degree = 1;
    for (size_t i = 0; i < n; i++) {
        const int32_t own = self->nodes[i + 1].first - self->nodes[i].first;
        degree = own > degree ? own : degree;
        lightest = hbip_mass(p, i) < lightest ? hbip_mass(p, i) : lightest;
        mean += p->y[i] / (double)n;
    }
    if (lightest < least_mass)
        return NAN;
    float *of_nodes = (float *)self->order,
          *of_edges = memset(self->room, 0, 2 * m * sizeof(float));
    const dual d = {p->graph, of_nodes,    of_nodes + n, p->masses ? of_nodes + 2 * n : NULL,
                    of_edges, of_edges + m};
    for (size_t i = 0; i < n; i++) {
        d.supplies[i] = (float)(hbip_mass(p, i) * (p->y[i] - mean) / p->lambda);
        if (d.lightness)
            d.lightness[i] = (float)(1 / p->masses[i]);
    }
    const int iterations =
        m >= LONG_BUNDLE * p->graph->bundle_count ? GRID_ITERATIONS : OTHER_ITERATIONS;
    for (int k = 0; k < iterations; k++) {
        spill(d, d.ahead);
        ascend(d, (float)(lightest / 2 / degree), (float)k / (float)(k + 3));
    }
    spill(d, d.flows);
    bool overflowed = false;
    for (size_t i = 0; i < n; i++) {
        self->levels[i] = mean + p->lambda * d.levels[i];
        overflowed |= !isfinite(d.levels[i]);
    }
    return overflowed ? NAN : hand_over(d, self);
}
