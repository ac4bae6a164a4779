/* Divide and conquer by minimum cuts (Hochbaum 2001; Chambolle and Darbon 2009). Within a connected
   region, flow is pushed from the nodes above the mean to those below it. If that levels the
   region, it is done. If not, full edges part the nodes that end above the mean from the rest.
   Those edges stay full in the solution, so they are dropped and each piece goes on alone, from its
   flow. */
#include "graph.h"

#include "memory.h"

#include <stdlib.h>

enum { UNREACHED = INT32_MAX, REPORT_EVERY = 4096 };

/* Of the largest |y|: smaller differences from a region's mean are rounding. */
static const double negligible = 8 * DBL_EPSILON;

typedef struct {
    double room; /* For more flow. */
    int32_t head, reverse;
} arc;

typedef struct {
    double value;       /* What the flow leaves of y. */
    int32_t first, end; /* Its arcs within its region. Dropped ones follow. */
} node;

typedef struct {
    int32_t first, count; /* In `order`. */
} region;

typedef struct {
    node *nodes;
    arc *arcs;
    int32_t *edge_of;  /* For each arc, its edge if it runs from `from` to `to`, or else -1. */
    int32_t *distance; /* A lower bound on the arcs to a node below the mean. */
    int32_t *order, *queue;
    region *pending;
    size_t pending_count;
    double tolerance;
} network;

static void connect(network *net, const hbip_graph *graph, const double *y, double lambda)
{
    double largest = 0;
    for (size_t i = 0; i < graph->nodes; i++) {
        net->nodes[i] = (node){y[i], 0, 0};
        net->order[i] = (int32_t)i;
        net->distance[i] = 0;
        largest = fabs(y[i]) > largest ? fabs(y[i]) : largest;
    }
    net->tolerance = negligible * largest;
    for (size_t k = 0; k < graph->edge_count; k++) {
        net->nodes[graph->edges[k].from].end++;
        net->nodes[graph->edges[k].to].end++;
    }
    int32_t total = 0;
    for (node *v = net->nodes; v < net->nodes + graph->nodes; v++) {
        v->first = total;
        total += v->end;
        v->end = v->first;
    }
    for (size_t k = 0; k < graph->edge_count; k++) {
        const hbip_edge edge = graph->edges[k];
        const int32_t out = net->nodes[edge.from].end++;
        const int32_t back = net->nodes[edge.to].end++;
        net->arcs[out] = (arc){lambda * edge.weight, edge.to, back};
        net->arcs[back] = (arc){lambda * edge.weight, edge.from, out};
        net->edge_of[out] = (int32_t)k;
        net->edge_of[back] = -1;
    }
}

/* Sets exact distances by a search from the nodes below the level, and leaves in the queue the
   nodes that it reached, nearest first. Returns their number. */
static int32_t measure_distances(network *net, region r, double level)
{
    int32_t *distance = net->distance;
    int32_t *queue = net->queue;
    int32_t count = 0;
    for (const int32_t *v = net->order + r.first; v < net->order + r.first + r.count; v++) {
        const bool below = net->nodes[*v].value < level - net->tolerance;
        distance[*v] = below ? 0 : UNREACHED;
        queue[count] = *v;
        count += below;
    }
    for (int32_t next = 0; next < count; next++) {
        const node v = net->nodes[queue[next]];
        const int32_t farther = distance[queue[next]] + 1;
        for (const arc *a = net->arcs + v.first; a < net->arcs + v.end; a++) {
            const bool found = (distance[a->head] == UNREACHED) & (net->arcs[a->reverse].room > 0);
            distance[a->head] = found ? farther : distance[a->head];
            queue[count] = a->head;
            count += found;
        }
    }
    return count;
}

/* The nodes with excess to pass on, first in, first out. */
typedef struct {
    int32_t *slots;
    int32_t size, first, count;
} ring;

static inline void enqueue(ring *active, int32_t v)
{
    const int32_t at = active->first + active->count++;
    active->slots[at < active->size ? at : at - active->size] = v;
}

/* Pushes a node's excess to nearer nodes. If some is left, the node moves farther and waits again.
 */
static inline bool discharge(network *net, int32_t index, double level, ring *active)
{
    node *v = net->nodes + index;
    const double brim = level + net->tolerance;
    const int32_t own = net->distance[index];
    int32_t nearest = UNREACHED;
    double excess = v->value - level;
    for (arc *a = net->arcs + v->first; a < net->arcs + v->end; a++) {
        if (!(a->room > 0))
            continue;
        const int32_t distance = net->distance[a->head];
        if (distance >= own) {
            nearest = distance < nearest ? distance : nearest;
            continue;
        }
        const double amount = excess < a->room ? excess : a->room;
        double *target = &net->nodes[a->head].value;
        if (*target <= brim && *target + amount > brim)
            enqueue(active, a->head);
        *target += amount;
        a->room -= amount;
        net->arcs[a->reverse].room += amount;
        excess -= amount;
        if (excess == 0)
            break;
    }
    v->value = level + excess;
    if (v->value <= brim)
        return false;
    net->distance[index] = nearest < active->size ? nearest + 1 : UNREACHED;
    if (nearest < active->size)
        enqueue(active, index);
    return true;
}

/* Push-relabel, with exact distances again whenever many have been guessed. Returns the number of
   nodes that can still reach one below the level; the others are UNREACHED. */
static int32_t push_flow(network *net, region r, double level, int32_t *slots)
{
    for (;;) {
        const int32_t reached = measure_distances(net, r, level);
        ring active = {slots, r.count + 1, 0, 0};
        for (int32_t k = reached; k-- > 0;) {
            slots[active.count] = net->queue[k];
            active.count += net->nodes[net->queue[k]].value > level + net->tolerance;
        }
        if (active.count == 0)
            return reached;
        for (int32_t guesses = reached / 3 + 8; active.count > 0 && guesses > 0;) {
            const int32_t v = slots[active.first];
            active.first = active.first + 1 < active.size ? active.first + 1 : 0;
            active.count--;
            guesses -= discharge(net, v, level, &active);
        }
    }
}

static void drop_arc(network *net, node *v, int32_t dropped)
{
    const int32_t last = --v->end;
    const arc a = net->arcs[dropped];
    const int32_t edge = net->edge_of[dropped];
    net->arcs[dropped] = net->arcs[last];
    net->edge_of[dropped] = net->edge_of[last];
    net->arcs[last] = a;
    net->edge_of[last] = edge;
    net->arcs[net->arcs[dropped].reverse].reverse = dropped;
    net->arcs[a.reverse].reverse = last;
}

/* Drops the arcs between reached and unreached nodes, and makes each connected piece pending. */
static void split(network *net, region r, int32_t *piece_of)
{
    int32_t *order = net->order + r.first;
    for (int32_t k = 0; k < r.count; k++)
        piece_of[order[k]] = -1;
    for (int32_t k = 0, placed = 0; k < r.count; k++) {
        if (piece_of[order[k]] >= 0)
            continue;
        const int32_t piece = (int32_t)net->pending_count++;
        const bool above = net->distance[order[k]] == UNREACHED;
        int32_t count = 1;
        net->queue[0] = order[k];
        piece_of[order[k]] = piece;
        for (int32_t next = 0; next < count; next++) {
            node *v = net->nodes + net->queue[next];
            for (int32_t a = v->end; a-- > v->first;) {
                const int32_t head = net->arcs[a].head;
                if ((net->distance[head] == UNREACHED) != above) {
                    drop_arc(net, v, a);
                    continue;
                }
                net->queue[count] = head;
                count += piece_of[head] < 0;
                piece_of[head] = piece;
            }
        }
        net->pending[piece] = (region){r.first + placed, 0};
        placed += count;
    }
    /* Pieces keep their nodes in rising order, for the sake of the cache. */
    memcpy(net->queue, order, (size_t)r.count * sizeof *order);
    for (int32_t k = 0; k < r.count; k++) {
        region *piece = net->pending + piece_of[net->queue[k]];
        net->order[piece->first + piece->count++] = net->queue[k];
    }
}

static double mean_of(const network *net, region r)
{
    const int32_t *order = net->order + r.first;
    const double guess = net->nodes[order[0]].value;
    double sum = 0;
    for (int32_t k = 1; k < r.count; k++)
        sum += net->nodes[order[k]].value - guess;
    return guess + sum / r.count;
}

static bool any_above(const network *net, region r, double level)
{
    for (int32_t k = r.first; k < r.first + r.count; k++)
        if (net->nodes[net->order[k]].value > level + net->tolerance)
            return true;
    return false;
}

/* Returns false if cancelled. The regions that are left then take their means. */
static bool level_regions(network *net, size_t nodes, const hbip_regression_options *options,
                          int32_t *scratch, double *u)
{
    split(net, (region){0, (int32_t)nodes}, scratch);
    bool going = true;
    for (size_t done = 0, turn = 0; net->pending_count > 0; turn++) {
        if (going && options->progress && turn % REPORT_EVERY == 0)
            going = options->progress(options->context, (double)done / (double)nodes);
        const region r = net->pending[--net->pending_count];
        const double level = mean_of(net, r);
        const int32_t reached = going && r.count > 1 ? push_flow(net, r, level, scratch) : 0;
        if (reached > 0 && any_above(net, r, level)) {
            split(net, r, scratch);
            continue;
        }
        for (int32_t k = r.first; k < r.first + r.count; k++)
            u[net->order[k]] = level;
        done += (size_t)r.count;
    }
    return going;
}

static void read_flows(const network *net, const hbip_graph *graph, double lambda, double *flows)
{
    for (size_t a = 0; a < 2 * graph->edge_count; a++) {
        const int32_t k = net->edge_of[a];
        if (k < 0)
            continue;
        /* From the fuller side, so that a full edge carries exactly its capacity. */
        const double capacity = lambda * graph->edges[k].weight;
        const double back = net->arcs[net->arcs[a].reverse].room;
        flows[k] = net->arcs[a].room < back ? capacity - net->arcs[a].room : back - capacity;
    }
}

hbip_status hbip_cuts_denoise(const hbip_graph *graph, const double *y, double lambda,
                              const hbip_regression_options *options, double *u, double *flows,
                              bool *cancelled, hbip_error *error)
{
    const size_t n = graph->nodes;
    network net = {.nodes = hbip_allocate(n, sizeof(node)),
                   .arcs = hbip_allocate(2 * graph->edge_count, sizeof(arc)),
                   .edge_of = hbip_allocate(2 * graph->edge_count, sizeof(int32_t)),
                   .distance = hbip_allocate(4 * (n + 1), sizeof(int32_t)),
                   .pending = hbip_allocate(n, sizeof(region))};
    const bool allocated = net.nodes && net.arcs && net.edge_of && net.distance && net.pending;
    if (allocated) {
        net.order = net.distance + n + 1;
        net.queue = net.order + n + 1;
        connect(&net, graph, y, lambda);
        *cancelled = !level_regions(&net, n, options, net.queue + n + 1, u);
        read_flows(&net, graph, lambda, flows);
    }
    free(net.nodes);
    free(net.arcs);
    free(net.edge_of);
    free(net.distance);
    free(net.pending);
    return allocated ? HBIP_OK : hbip_out_of_memory(error);
}
