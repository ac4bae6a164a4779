#include "graph.h"

#include "memory.h"

#include <stdlib.h>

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
        if (width == 2) {
            graph->chain = graph->chain && (size_t)at[0] == graph->edge_count && at[1] == at[0] + 1;
            graph->edges[graph->edge_count++] = (hbip_edge){at[0], at[1], fabs(value[0])};
        }
    }
    graph->chain = graph->chain && graph->edge_count + 1 == graph->nodes;
    graph->ground = grounds[0];
    for (size_t i = 0; i < graph->nodes; i++)
        if (grounds[i] != graph->ground)
            return false;
    return graph->edge_count <= INT32_MAX / 2;
}

hbip_status hbip_graph_of(const hbip_rows *rows, hbip_graph *result, hbip_error *error)
{
    *result =
        (hbip_graph){rows->columns, 0, hbip_allocate(rows->count, sizeof(hbip_edge)), 0, true};
    double *grounds = hbip_allocate_zeroed(rows->columns, sizeof *grounds);
    const hbip_status status = result->edges && grounds ? HBIP_OK : hbip_out_of_memory(error);
    if (status != HBIP_OK || !read_rows(rows, result, grounds)) {
        free(result->edges);
        result->edges = NULL;
    }
    free(grounds);
    return status;
}

static double shrink(double value, double threshold, bool nonnegative)
{
    if (value > threshold)
        return value - threshold;
    return value < -threshold && !nonnegative ? value + threshold : 0;
}

/* The objective, and the gap from the flows as a sum of terms that are not negative. `left` is
   scratch for what the flows leave of y. */
static void certify(const hbip_graph *graph, const double *y, double lambda, bool nonnegative,
                    const double *u, const double *flows, double *left,
                    hbip_regression_result *result)
{
    double objective = 0;
    double gap = 0;
    memcpy(left, y, graph->nodes * sizeof *left);
    for (size_t k = 0; k < graph->edge_count; k++) {
        const hbip_edge edge = graph->edges[k];
        const double capacity = lambda * edge.weight;
        const double flow = fabs(flows[k]) > capacity ? copysign(capacity, flows[k]) : flows[k];
        const double drop = u[edge.from] - u[edge.to];
        left[edge.from] -= flow;
        left[edge.to] += flow;
        objective += capacity * fabs(drop);
        gap += fabs(drop) * (capacity - (drop > 0 ? flow : -flow));
    }
    const double threshold = lambda * graph->ground;
    for (size_t i = 0; i < graph->nodes; i++) {
        const double best = shrink(left[i], threshold, nonnegative);
        const double pull = best == 0 ? left[i] : copysign(threshold, best);
        objective += (y[i] - u[i]) * (y[i] - u[i]) / 2 + threshold * fabs(u[i]);
        gap += (u[i] - best) * (u[i] - best) / 2 +
               fabs(u[i]) * (threshold - (u[i] > 0 ? pull : -pull));
    }
    result->objective = objective / (double)graph->nodes;
    result->gap = gap / (double)graph->nodes;
}

hbip_status hbip_graph_solve(const hbip_graph *graph, const double *y, bool nonnegative,
                             const hbip_regression_options *options, double *u,
                             hbip_regression_result *result, hbip_error *error)
{
    double *flows = hbip_allocate(graph->edge_count + graph->nodes, sizeof *flows);
    if (!flows)
        return hbip_out_of_memory(error);
    const double lambda = options->lambda * (double)graph->nodes;
    bool cancelled = false;
    const hbip_status status =
        graph->chain ? hbip_chain_denoise(graph, y, lambda, u, flows, error)
                     : hbip_cuts_denoise(graph, y, lambda, options, u, flows, &cancelled, error);
    if (status == HBIP_OK) {
        for (size_t i = 0; i < graph->nodes; i++)
            u[i] = shrink(u[i], lambda * graph->ground, nonnegative);
        certify(graph, y, lambda, nonnegative, u, flows, flows + graph->edge_count, result);
        const bool solved = result->gap <= options->tolerance * result->objective;
        result->ending = cancelled ? HBIP_ABANDONED : solved ? HBIP_SOLVED : HBIP_STALLED;
        result->iterations = 1;
        result->method = graph->chain ? "dynamic programming" : "minimum cuts";
    }
    free(flows);
    return status;
}
