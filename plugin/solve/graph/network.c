/* Minimum cuts from a guess: the last solution, or a rough one. The edges across which the guess
   steps are held full, which parts the graph into small pieces at once. Where the pieces' levels
   then step against such an edge, it is let go, and the regions at its ends are solved again. */
#include "network.h"

#include "memory.h"

#include <stdlib.h>

/* After this many repairs, every edge is let go. */
enum { MOST_REPAIRS = 30 };

/* Of the largest |y|: smaller differences from a region's mean are rounding. */
static const double negligible = 8 * DBL_EPSILON;
/* The last solution is a guess while lambda stays within this factor. */
static const double near_lambda = 4;

static void connect(hbip_network *self, const hbip_graph *graph)
{
    const hbip_bundle *end = graph->bundles + graph->bundle_count;
    hbip_node *nodes = memset(self->nodes, 0, (graph->nodes + 1) * sizeof *nodes);
    for (const hbip_bundle *b = graph->bundles; b < end; b++)
        for (int32_t k = 0; k < b->count; k++) {
            nodes[b->from + k + 1].first++;
            nodes[b->to + k + 1].first++;
        }
    for (size_t i = 0; i < graph->nodes; i++) {
        nodes[i + 1].first += nodes[i].first;
        nodes[i].end = nodes[i].first;
    }
    int32_t lane = 0;
    for (const hbip_bundle *b = graph->bundles; b < end; b++)
        for (int32_t k = 0; k < b->count; k++) {
            self->arcs[nodes[b->from + k].end++] = (hbip_arc){b->to + k, lane++};
            self->arcs[nodes[b->to + k].end++] = (hbip_arc){b->from + k, lane++};
        }
}

/* One allocation, which can have huge pages: first touching small ones took a fifth of a solve. */
hbip_network *hbip_network_create(const hbip_graph *graph)
{
    const size_t n = graph->nodes + 1, m = graph->edges;
    const size_t a_node =
        sizeof(double) + sizeof(hbip_node) + sizeof(hbip_region) + 4 * sizeof(int32_t);
    const size_t an_edge = 3 * sizeof(double) + 2 * sizeof(hbip_arc);
    hbip_network *self = hbip_allocate(sizeof *self + n * a_node + m * an_edge, 1);
    if (!self)
        return NULL;
    *self = (hbip_network){.flows = (double *)(self + 1)};
    self->levels = self->flows + m;
    self->room = self->levels + n;
    self->nodes = (hbip_node *)(self->room + 2 * m);
    self->arcs = (hbip_arc *)(self->nodes + n);
    self->pending = (hbip_region *)(self->arcs + 2 * m);
    self->order = (int32_t *)(self->pending + n);
    self->distance = self->order + n;
    self->queue = self->distance + n;
    self->spare = self->queue + n;
    connect(self, graph);
    return self;
}

void hbip_network_forget(hbip_network *self)
{
    self->problem.lambda = 0;
}

/* Sets the room, and the excesses over the levels, from the flows. */
static void load(hbip_network *self)
{
    const hbip_denoising *p = &self->problem;
    const hbip_graph *graph = p->graph;
    double largest = 0, highest = 0;
    for (size_t i = 0; i < graph->nodes; i++) {
        const double size = hbip_mass(p, i) * fabs(p->y[i]);
        largest = size > largest ? size : largest;
        highest = fabs(self->levels[i]) > highest ? fabs(self->levels[i]) : highest;
        self->nodes[i].excess = hbip_mass(p, i) * (p->y[i] - self->levels[i]);
    }
    self->tolerance = negligible * largest;
    self->level_tolerance = negligible * highest;
    size_t edge = 0;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++) {
        const double capacity = p->lambda * b->weight;
        for (int32_t k = 0; k < b->count; k++, edge++) {
            const double flow = capacity * self->flows[edge];
            self->room[2 * edge] = capacity - flow;
            self->room[2 * edge + 1] = capacity + flow;
            self->nodes[b->from + k].excess -= flow;
            self->nodes[b->to + k].excess += flow;
        }
    }
}

/* Holds full those of the node's edges that are, and whose flow runs down by more than `margin`. */
static void sort_arcs(hbip_network *self, int32_t index, double margin)
{
    hbip_node *v = self->nodes + index;
    v->end = v[1].first;
    for (int32_t a = v->end; a-- > v->first;) {
        const hbip_arc arc = self->arcs[a];
        const double drop = self->levels[index] - self->levels[arc.head];
        if ((fabs(drop) > margin) & (self->room[arc.lane ^ (drop < 0)] == 0))
            hbip_drop_arc(self, v, a);
    }
}

static int32_t list_all(hbip_network *self, double margin)
{
    const int32_t count = (int32_t)self->problem.graph->nodes;
    for (int32_t i = 0; i < count; i++) {
        self->order[i] = i;
        sort_arcs(self, i, margin);
    }
    return count;
}

static bool steps_against_flow(const hbip_network *self, int32_t index)
{
    const hbip_node *v = self->nodes + index;
    for (const hbip_arc *a = self->arcs + v->end; a < self->arcs + v[1].first; a++) {
        const double drop = self->levels[index] - self->levels[a->head];
        if (fabs(drop) > self->level_tolerance && self->room[a->lane ^ (drop < 0)] > 0)
            return true;
    }
    return false;
}

/* Replaces the nodes that were solved last by those that must be solved again. */
static int32_t list_wrong(hbip_network *self, int32_t solved)
{
    int32_t *order = self->order, *listed = self->spare;
    int32_t count = 0;
    memset(listed, 0, self->problem.graph->nodes * sizeof *listed);
    for (int32_t k = 0; k < solved; k++)
        if (steps_against_flow(self, order[k])) {
            listed[order[k]] = true;
            order[count++] = order[k];
        }
    for (int32_t next = 0; next < count; next++) {
        sort_arcs(self, order[next], 0);
        const hbip_node v = self->nodes[order[next]];
        for (const hbip_arc *a = self->arcs + v.first; a < self->arcs + v.end; a++) {
            order[count] = a->head;
            count += !listed[a->head];
            listed[a->head] = true;
        }
    }
    return count;
}

/* Sets u and the flows. It takes nothing on trust from the excesses, but works them out again. */
static hbip_certificate certify(hbip_network *self, double *u)
{
    const hbip_denoising *p = &self->problem;
    const hbip_graph *graph = p->graph;
    hbip_certificate sum = {0};
    for (size_t i = 0; i < graph->nodes; i++)
        u[i] = self->levels[i] - hbip_shrinkage(p, self->levels[i]);
    size_t edge = 0;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++) {
        const double capacity = p->lambda * b->weight;
        for (int32_t k = 0; k < b->count; k++, edge++) {
            const double out = self->room[2 * edge], back = self->room[2 * edge + 1];
            self->flows[edge] = back != out ? (back - out) / (back + out) : 0;
            hbip_certify_edge(capacity, capacity * self->flows[edge], u[b->from + k] - u[b->to + k],
                              &sum);
        }
    }
    load(self);
    for (size_t i = 0; i < graph->nodes; i++)
        hbip_certify_node(p, i, u[i], self->levels[i] + self->nodes[i].excess / hbip_mass(p, i),
                          &sum);
    return sum;
}

/* Returns the margin for the guess. At another lambda a rough flow beats the last one, but uneven
   masses may allow none. */
static double guess(hbip_network *self, const hbip_denoising *problem)
{
    const double ratio = self->problem.lambda / problem->lambda;
    self->problem = *problem;
    if (ratio * near_lambda > 1 && ratio < near_lambda && (problem->masses || ratio == 1))
        return 0;
    const double margin = hbip_guess_flow(self);
    if (!isnan(margin))
        return margin;
    memset(self->flows, 0, problem->graph->edges * sizeof *self->flows);
    memcpy(self->levels, problem->y, problem->graph->nodes * sizeof *self->levels);
    return INFINITY;
}

bool hbip_network_denoise(hbip_network *self, const hbip_denoising *problem, hbip_monitor monitor,
                          double *u, hbip_certificate *certificate)
{
    const double margin = guess(self, problem);
    load(self);
    bool going = true;
    for (int32_t repairs = 0, count = list_all(self, margin); going && count > 0; repairs++) {
        going = hbip_level_nodes(self, count, repairs == 0 ? monitor : (hbip_monitor){0});
        count = repairs > MOST_REPAIRS ? 0 : list_wrong(self, count);
        if (count > 0 && repairs == MOST_REPAIRS)
            count = list_all(self, INFINITY);
    }
    *certificate = certify(self, u);
    return going;
}
