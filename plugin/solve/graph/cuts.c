/* Divide and conquer by minimum cuts (Hochbaum 2001; Chambolle and Darbon 2009). Within a connected
   region, flow is pushed from the nodes above the mean to those below it. If that levels the
   region, it is done. If not, full edges part the nodes that end above the mean from the rest.
   Those edges stay full in the solution, so they are dropped and each piece goes on alone, from its
   flow. */
#include "network.h"

enum { UNREACHED = INT32_MAX, REPORT_EVERY = 4096 };

/* Sets lower bounds on the arcs to a node below the level, exactly, by a search from those nodes.
   Leaves in the queue the nodes that it reached, nearest first, and returns their number. */
static int32_t measure_distances(hbip_network *net, hbip_region r)
{
    int32_t *distance = net->distance;
    int32_t *queue = net->queue;
    int32_t count = 0;
    for (const int32_t *v = net->order + r.first; v < net->order + r.first + r.count; v++) {
        const bool below = net->nodes[*v].excess < -net->tolerance;
        distance[*v] = below ? 0 : UNREACHED;
        queue[count] = *v;
        count += below;
    }
    for (int32_t next = 0; next < count && count < r.count; next++) {
        const hbip_node v = net->nodes[queue[next]];
        const int32_t farther = distance[queue[next]] + 1;
        for (const hbip_arc *a = net->arcs + v.first; a < net->arcs + v.end; a++) {
            const bool found = (distance[a->head] == UNREACHED) & (net->room[a->lane ^ 1] > 0);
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
static inline bool discharge(hbip_network *net, int32_t index, ring *active)
{
    hbip_node *v = net->nodes + index;
    const double brim = net->tolerance;
    const int32_t own = net->distance[index];
    int32_t nearest = UNREACHED;
    double excess = v->excess;
    for (const hbip_arc *a = net->arcs + v->first; a < net->arcs + v->end; a++) {
        const double room = net->room[a->lane];
        if (!(room > 0))
            continue;
        const int32_t distance = net->distance[a->head];
        if (distance >= own) {
            nearest = distance < nearest ? distance : nearest;
            continue;
        }
        const double amount = excess < room ? excess : room;
        double *target = &net->nodes[a->head].excess;
        if (*target <= brim && *target + amount > brim)
            enqueue(active, a->head);
        *target += amount;
        net->room[a->lane] -= amount;
        net->room[a->lane ^ 1] += amount;
        excess -= amount;
        if (excess == 0)
            break;
    }
    v->excess = excess;
    if (excess <= brim)
        return false;
    net->distance[index] = nearest < active->size ? nearest + 1 : UNREACHED;
    if (nearest < active->size)
        enqueue(active, index);
    return true;
}

/* Push-relabel, with exact distances again whenever many have been guessed. Returns the number of
   nodes that can still reach one below the level; the others are UNREACHED. */
static int32_t push_flow(hbip_network *net, hbip_region r)
{
    int32_t *slots = net->spare;
    for (;;) {
        const int32_t reached = measure_distances(net, r);
        ring active = {slots, r.count + 1, 0, 0};
        for (int32_t k = reached; k-- > 0;) {
            slots[active.count] = net->queue[k];
            active.count += net->nodes[net->queue[k]].excess > net->tolerance;
        }
        if (active.count == 0)
            return reached;
        for (int32_t guesses = reached / 3 + 8; active.count > 0 && guesses > 0;) {
            const int32_t v = slots[active.first];
            active.first = active.first + 1 < active.size ? active.first + 1 : 0;
            active.count--;
            guesses -= discharge(net, v, &active);
        }
    }
}

/* Drops the arcs between reached and unreached nodes, and makes each connected piece pending. */
static void split(hbip_network *net, hbip_region r)
{
    int32_t *order = net->order + r.first;
    int32_t *piece_of = net->spare;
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
            hbip_node *v = net->nodes + net->queue[next];
            for (int32_t a = v->end; a-- > v->first;) {
                const int32_t head = net->arcs[a].head;
                if ((net->distance[head] == UNREACHED) != above) {
                    hbip_drop_arc(net, v, a);
                    continue;
                }
                net->queue[count] = head;
                count += piece_of[head] < 0;
                piece_of[head] = piece;
            }
        }
        net->pending[piece] = (hbip_region){r.first + placed, 0};
        placed += count;
    }
    /* Pieces keep their nodes in order, for the sake of the cache. */
    memcpy(net->queue, order, (size_t)r.count * sizeof *order);
    for (int32_t k = 0; k < r.count; k++) {
        hbip_region *piece = net->pending + piece_of[net->queue[k]];
        net->order[piece->first + piece->count++] = net->queue[k];
    }
}

/* Gives the region one level, at which its excesses add up to zero. */
static void take_mean(hbip_network *net, hbip_region r)
{
    const int32_t *order = net->order + r.first;
    const double guess = net->levels[order[0]];
    double sum = 0, total = 0;
    for (const int32_t *v = order; v < order + r.count; v++) {
        const double mass = hbip_mass(&net->problem, (size_t)*v);
        sum += net->nodes[*v].excess + mass * (net->levels[*v] - guess);
        total += mass;
    }
    const double level = guess + sum / total;
    for (const int32_t *v = order; v < order + r.count; v++) {
        net->nodes[*v].excess += hbip_mass(&net->problem, (size_t)*v) * (net->levels[*v] - level);
        net->levels[*v] = level;
    }
}

static bool any_above(const hbip_network *net, hbip_region r)
{
    for (int32_t k = r.first; k < r.first + r.count; k++)
        if (net->nodes[net->order[k]].excess > net->tolerance)
            return true;
    return false;
}

bool hbip_level_nodes(hbip_network *self, int32_t count, hbip_monitor monitor)
{
    for (int32_t k = 0; k < count; k++)
        self->distance[self->order[k]] = 0;
    split(self, (hbip_region){0, count});
    bool going = true;
    for (size_t done = 0, turn = 0; self->pending_count > 0; turn++) {
        if (going && monitor.report && turn % REPORT_EVERY == 0)
            going = monitor.report(monitor.context, (double)done / count);
        const hbip_region r = self->pending[--self->pending_count];
        take_mean(self, r);
        if (going && r.count > 1 && push_flow(self, r) > 0 && any_above(self, r))
            split(self, r);
        else
            done += (size_t)r.count;
    }
    return going;
}
