/* The D of total variation and of the fused LASSO, as a graph on the unknowns: a row `ground` u_i
   for each node, unless that is 0, and then a row w (u_to - u_from) for each edge. */
#ifndef HBIP_GRAPH_H
#define HBIP_GRAPH_H

#include "rows.h"

/* Edges of one weight from node from + k to node to + k, for k < count. A chain is one bundle and a
   grid is few, so neither takes memory, and loops over their edges vectorise. */
typedef struct {
    int32_t from, to, count; /* from < to */
    double weight;
} hbip_bundle;

typedef struct {
    size_t nodes, edges, bundle_count;
    hbip_bundle *bundles;
    double ground;
} hbip_graph;

/* The graph that has the same penalty as the rows. Its bundles are NULL if there is none, and are
   the caller's to free. */
hbip_status hbip_graph_of(const hbip_rows *rows, hbip_graph *result, hbip_error *error);

/* First differences along each axis in turn of a grid in C order, as a matrix that holds no
   entries. Its `map` is the caller's to destroy. */
hbip_status hbip_grid_matrix_create(size_t axes, const size_t *lengths, double ground,
                                    hbip_matrix *result, hbip_error *error);

/* The graph of such a matrix, or NULL for any other. */
const hbip_graph *hbip_matrix_graph(const hbip_matrix *matrix);

/* As hbip_rows_of. */
hbip_status hbip_graph_rows(const hbip_graph *graph, hbip_rows *result, hbip_error *error);

/* Sets each node's part to the least node that it is connected to, over the edges whose ends have
   the same level, or over all if `levels` is NULL. Returns the number of parts. */
size_t hbip_graph_parts(const hbip_graph *graph, const double *levels, int32_t *parts);

/* The root of node i in a forest of disjoint sets. It shortens the path that it takes. */
static inline int32_t hbip_root_of(int32_t *parent, int32_t i)
{
    while (parent[i] != i) {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    return i;
}

#endif
