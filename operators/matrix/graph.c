#include "graph.h"

#include "memory.h"

#include <stdlib.h>

static void add_edge(hbip_graph *graph, int32_t from, int32_t to, double weight)
{
    hbip_bundle *last = graph->bundles + graph->bundle_count - (graph->bundle_count > 0);
    if (graph->edges++ > 0 && from == last->from + last->count && to == last->to + last->count &&
        weight == last->weight)
        last->count++;
    else
        graph->bundles[graph->bundle_count++] = (hbip_bundle){from, to, 1, weight};
}

/* Sorts the rows into edges and each node's weight to the ground. */
static bool read_rows(const hbip_rows *rows, hbip_graph *graph, double *grounds)
{
    for (size_t row = 0; row < rows->count; row++) {
        const size_t width = hbip_row_width(rows, row);
        const int32_t *at = rows->indices + rows->starts[row];
        const double *value = rows->values + rows->starts[row];
        if (width > 2 || (width == 2 && value[0] != -value[1]))
            return false;
        if (width == 1)
            grounds[at[0]] += fabs(value[0]);
        if (width == 2)
            add_edge(graph, at[0], at[1], fabs(value[0]));
    }
    graph->ground = grounds[0];
    for (size_t i = 0; i < graph->nodes; i++)
        if (grounds[i] != graph->ground)
            return false;
    return true;
}

hbip_status hbip_graph_of(const hbip_rows *rows, hbip_graph *result, hbip_error *error)
{
    *result = (hbip_graph){rows->columns, .bundles = calloc(rows->count, sizeof(hbip_bundle))};
    double *grounds = calloc(rows->columns, sizeof *grounds);
    const hbip_status status = result->bundles && grounds ? HBIP_OK : hbip_out_of_memory(error);
    if (status != HBIP_OK || !read_rows(rows, result, grounds)) {
        free(result->bundles);
        result->bundles = NULL;
    }
    free(grounds);
    return status;
}

static size_t grounded_rows(const hbip_graph *graph)
{
    return graph->ground > 0 ? graph->nodes : 0;
}

hbip_status hbip_graph_rows(const hbip_graph *graph, hbip_rows *result, hbip_error *error)
{
    const size_t grounded = grounded_rows(graph), count = grounded + graph->edges;
    *result = (hbip_rows){count, graph->nodes, .starts = hbip_allocate(count + 1, sizeof(int64_t))};
    if (!result->starts)
        return hbip_out_of_memory(error);
    for (size_t row = 0; row <= count; row++)
        result->starts[row] = (int64_t)(row <= grounded ? row : 2 * row - grounded);
    const hbip_status status = hbip_rows_allocate_entries(result, error);
    if (status != HBIP_OK)
        return status;
    int32_t *index = result->indices;
    double *value = result->values;
    for (size_t i = 0; i < grounded; i++) {
        *index++ = (int32_t)i;
        *value++ = graph->ground;
    }
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
        for (int32_t k = 0; k < b->count; k++) {
            *index++ = b->from + k;
            *index++ = b->to + k;
            *value++ = -b->weight;
            *value++ = b->weight;
        }
    return HBIP_OK;
}

size_t hbip_graph_parts(const hbip_graph *graph, const double *levels, int32_t *parts)
{
    for (size_t i = 0; i < graph->nodes; i++)
        parts[i] = (int32_t)i;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
        for (int32_t k = 0; k < b->count; k++)
            if (!levels || levels[b->from + k] == levels[b->to + k]) {
                const int32_t from = hbip_root_of(parts, b->from + k);
                const int32_t to = hbip_root_of(parts, b->to + k);
                parts[from < to ? to : from] = from < to ? from : to;
            }
    size_t count = 0;
    for (size_t i = 0; i < graph->nodes; i++) {
        parts[i] = parts[parts[i]];
        count += parts[i] == (int32_t)i;
    }
    return count;
}

typedef struct {
    hbip_operator base;
    hbip_graph graph;
    hbip_bundle bundles[];
} grid_operator;

static hbip_status forward(hbip_operator *base, const real *u, real *z, hbip_error *error)
{
    (void)error;
    const hbip_graph *graph = &((grid_operator *)base)->graph;
    for (size_t i = 0; i < grounded_rows(graph); i++)
        *z++ = graph->ground * u[i];
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
        for (int32_t k = 0; k < b->count; k++)
            *z++ = b->weight * (u[b->to + k] - u[b->from + k]);
    return HBIP_OK;
}

static hbip_status adjoint(hbip_operator *base, const real *z, real *u, hbip_error *error)
{
    (void)error;
    const hbip_graph *graph = &((grid_operator *)base)->graph;
    for (size_t i = 0; i < graph->nodes; i++)
        u[i] = graph->ground > 0 ? graph->ground * *z++ : 0;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
        for (int32_t k = 0; k < b->count; k++, z++) {
            u[b->from + k] -= b->weight * *z;
            u[b->to + k] += b->weight * *z;
        }
    return HBIP_OK;
}

static void destroy(hbip_operator *base)
{
    free(base);
}

static const hbip_operator_slots grid_slots = {forward, adjoint, .destroy = destroy};

hbip_status hbip_grid_matrix_create(size_t axes, const size_t *lengths, double ground,
                                    hbip_matrix *result, hbip_error *error)
{
    size_t nodes = 1, bundles = 0;
    for (size_t axis = 0; axis < axes; nodes *= lengths[axis++])
        bundles += lengths[axis] > 1 ? nodes : 0;
    grid_operator *self = malloc(sizeof *self + bundles * sizeof *self->bundles);
    if (!self)
        return hbip_out_of_memory(error);
    hbip_graph *graph = &self->graph;
    *graph = (hbip_graph){nodes, 0, 0, self->bundles, ground};
    for (size_t axis = 0, block = nodes; axis < axes; block /= lengths[axis++]) {
        const size_t stride = block / lengths[axis];
        for (size_t first = 0; stride < block && first < nodes; first += block) {
            graph->bundles[graph->bundle_count++] = (hbip_bundle){
                (int32_t)first, (int32_t)(first + stride), (int32_t)(block - stride), 1};
            graph->edges += block - stride;
        }
    }
    const size_t rows = grounded_rows(graph) + graph->edges;
    self->base = (hbip_operator){&grid_slots, {{1, 1, nodes}}, rows, .bands = 1};
    *result = (hbip_matrix){HBIP_MATRIX_FREE, rows, nodes, .map = &self->base};
    return HBIP_OK;
}

const hbip_graph *hbip_matrix_graph(const hbip_matrix *matrix)
{
    return matrix->layout == HBIP_MATRIX_FREE && matrix->map->slots == &grid_slots
               ? &((const grid_operator *)matrix->map)->graph
               : NULL;
}
