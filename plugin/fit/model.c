#include "model.h"

#include "differences.h"
#include "frame_matrix.h"
#include "graph.h"
#include "memory.h"

#include <stdlib.h>

static bool is_given(const hbip_matrix *matrix)
{
    return matrix->layout != HBIP_IDENTITY;
}

static bool is_graph(int penalty)
{
    return penalty == HBIP_PENALTY_GRAPH || penalty == HBIP_PENALTY_EDGE;
}

static int implied_penalty(const hbip_fit_input *input)
{
    if (is_given(&input->analysis))
        return HBIP_PENALTY_ANALYSIS;
    if (input->edges)
        return HBIP_PENALTY_GRAPH;
    return input->groups ? HBIP_PENALTY_GROUP : HBIP_PENALTY_LASSO;
}

/* No input is ever ignored. */
static hbip_status check_inputs(const hbip_fit_input *input, int penalty, hbip_error *error)
{
    const char *flaw = NULL;
    if (is_given(&input->analysis) != (penalty == HBIP_PENALTY_ANALYSIS))
        flaw = is_given(&input->analysis) ? "makes its own D, and takes no analysis matrix"
                                          : "needs the analysis matrix D";
    else if ((input->edges != NULL) != is_graph(penalty))
        flaw = input->edges ? "takes no edges" : "needs edges";
    else if (penalty == HBIP_PENALTY_EDGE && is_given(&input->matrix))
        flaw = "takes no matrix: with one it is called graph";
    else if (penalty == HBIP_PENALTY_GROUP && !input->groups)
        flaw = "needs groups";
    else if (input->groups &&
             (penalty == HBIP_PENALTY_LASSO || penalty == HBIP_PENALTY_ISOTROPIC_TV))
        flaw = "takes no groups";
    return flaw ? hbip_fail(error, HBIP_INVALID, "the penalty %s %s", hbip_penalty_names[penalty],
                            flaw)
                : HBIP_OK;
}

static hbip_status take_shape(const hbip_list *shape, hbip_fit_model *model, hbip_error *error)
{
    if (shape->count > HBIP_MOST_AXES)
        return hbip_fail(error, HBIP_INVALID, "a shape has at most %d axes", HBIP_MOST_AXES);
    double points = 1;
    for (size_t axis = 0; axis < shape->count; axis++) {
        if (shape->values[axis] != floor(shape->values[axis]))
            return hbip_fail(error, HBIP_INVALID, "a shape has whole lengths, not %g",
                             shape->values[axis]);
        points *= shape->values[axis];
    }
    if (points != (double)model->unknowns)
        return hbip_fail(error, HBIP_INVALID,
                         "the shape has %.15g points, but there are %zu unknowns", points,
                         model->unknowns);
    for (model->axes = 0; model->axes < shape->count; model->axes++)
        model->length[model->axes] = (size_t)shape->values[model->axes];
    return HBIP_OK;
}

static hbip_status find_grid(const hbip_fit_input *input, const hbip_list *shape,
                             hbip_fit_model *model, hbip_error *error)
{
    const size_t rows = input->data_rows, columns = input->data_columns;
    const bool table = rows > 1 && columns > 1;
    if (!input->data || rows == 0 || columns == 0)
        return hbip_fail(error, HBIP_INVALID, "y is empty");
    const char *commas = columns == 2 ? "; if its commas are decimal marks, use points" : "";
    if (table && is_given(&input->matrix))
        return hbip_fail(error, HBIP_INVALID,
                         "y is %zu x %zu, but must be one column where A is given%s", rows, columns,
                         commas);
    if (table && columns == 2 && !shape)
        return hbip_fail(error, HBIP_INVALID,
                         "y has 2 columns: if it is a grid, give the shape %zu,2%s", rows, commas);
    model->unknowns = is_given(&input->matrix) ? input->matrix.columns : rows * columns;
    model->axes = table ? 2 : 1;
    model->length[0] = table ? rows : model->unknowns;
    model->length[1] = columns;
    return shape ? take_shape(shape, model, error) : HBIP_OK;
}

static hbip_status add_grid(const hbip_fit_settings *settings, hbip_fit_model *model,
                            hbip_differences *rows, hbip_error *error)
{
    if (settings->penalty == HBIP_PENALTY_ISOTROPIC_TV) {
        model->sites = hbip_allocate(model->axes * model->unknowns, sizeof *model->sites);
        if (!model->sites)
            return hbip_out_of_memory(error);
    }
    const int order = settings->penalty == HBIP_PENALTY_SECOND_DIFFERENCES ? 2 : 1;
    for (size_t axis = 0, stride = model->unknowns; axis < model->axes; axis++) {
        stride /= model->length[axis];
        hbip_differences_along(rows, order, model->length[axis], stride, model->sites);
    }
    if (model->sites) {
        model->problem.groups = model->sites;
        model->problem.group_count = rows->rows;
    }
    return HBIP_OK;
}

static hbip_status find_first_node(const hbip_fit_input *input, size_t nodes, int *first,
                                   hbip_error *error)
{
    bool has_zero = false, has_last = false;
    for (size_t k = 0; k < 2 * input->edge_count; k++) {
        const double node = input->edges[k / 2 * input->edge_columns + k % 2];
        has_zero |= node == 0;
        has_last |= node >= (double)nodes;
    }
    *first = has_zero ? 0 : 1;
    if (has_zero || has_last)
        return HBIP_OK;
    return hbip_fail(
        error, HBIP_INVALID,
        "no edge has node 0 or node %zu, so the nodes may count from 0 or from 1: set first-node",
        nodes);
}

static hbip_status add_edge(const hbip_fit_input *input, size_t index, int first,
                            hbip_differences *rows, hbip_error *error)
{
    const double *edge = input->edges + index * input->edge_columns;
    const size_t last = rows->columns - 1 + (size_t)first;
    for (int end = 0; end < 2; end++)
        if (!(edge[end] >= first && edge[end] <= (double)last) || edge[end] != floor(edge[end]))
            return hbip_fail(
                error, HBIP_INVALID,
                "edge %zu has node %.15g, but the nodes are the whole numbers from %d to %zu",
                index + 1, edge[end], first, last);
    const double weight = input->edge_columns == 3 ? edge[2] : 1;
    if (!isfinite(weight) || weight < 0)
        return hbip_fail(error, HBIP_INVALID,
                         "edge %zu has the weight %g, but weights are 0 or more", index + 1,
                         weight);
    hbip_differences_edge(rows, (size_t)(edge[0] - first), (size_t)(edge[1] - first), weight);
    return HBIP_OK;
}

static hbip_status add_graph(const hbip_fit_input *input, int *first, hbip_differences *rows,
                             hbip_error *error)
{
    if (input->edge_columns != 2 && input->edge_columns != 3)
        return hbip_fail(
            error, HBIP_INVALID,
            "the edge list has %zu columns, but an edge is two nodes and perhaps a weight",
            input->edge_columns);
    hbip_status status =
        *first == HBIP_UNSET ? find_first_node(input, rows->columns, first, error) : HBIP_OK;
    for (size_t k = 0; !status && k < input->edge_count; k++)
        status = add_edge(input, k, *first, rows, error);
    return status;
}

static hbip_status build_differences(const hbip_fit_input *input, hbip_fit_settings *settings,
                                     hbip_fit_model *model, hbip_error *error)
{
    const bool fused = settings->penalty == HBIP_PENALTY_FUSED;
    if (fused || settings->penalty == HBIP_PENALTY_TV)
        return hbip_grid_matrix_create(model->axes, model->length, fused ? settings->sparsity : 0,
                                       &model->built, error);
    hbip_differences rows = {.columns = model->unknowns};
    hbip_status status = is_graph(settings->penalty)
                             ? add_graph(input, &settings->first_node, &rows, error)
                             : add_grid(settings, model, &rows, error);
    if (!status)
        status = hbip_triplets_finish(&rows.entries, rows.rows, rows.columns, &model->built, error);
    hbip_triplets_release(&rows.entries);
    return status;
}

static hbip_status build_frame(const hbip_fit_settings *settings, hbip_fit_model *model,
                               hbip_error *error)
{
    if (model->axes > HBIP_AXES)
        return hbip_fail(error, HBIP_INVALID, "a wavelet frame has at most %d axes, not %zu",
                         HBIP_AXES, model->axes);
    hbip_shape shape = {.along = {1, 1, 1}};
    for (size_t axis = 0; axis < model->axes; axis++)
        shape.along[HBIP_AXES - model->axes + axis] = model->length[axis];
    const hbip_frame_kind kind = settings->penalty == HBIP_PENALTY_HAAR ? HBIP_HAAR : HBIP_FRAMELET;
    return hbip_frame_matrix(kind, shape, settings->levels, &model->built, error);
}

hbip_status hbip_fit_model_create(const hbip_fit_input *input, hbip_fit_settings *settings,
                                  hbip_fit_model *model, hbip_error *error)
{
    if (settings->penalty == HBIP_UNSET)
        settings->penalty = implied_penalty(input);
    const bool wavelet = hbip_penalty_is_wavelet(settings->penalty);
    const bool separable = hbip_penalty_is_separable(settings->penalty);
    if (settings->scale == HBIP_UNSET)
        settings->scale = wavelet || separable ? HBIP_SCALE_SENSITIVITY : HBIP_SCALE_NONE;
    *model = (hbip_fit_model){.problem = {.matrix = input->matrix,
                                          .data = input->data,
                                          .data_count = input->data_rows * input->data_columns,
                                          .analysis = input->analysis,
                                          .groups = input->groups,
                                          .group_count = input->group_count,
                                          .covariance = input->covariance,
                                          .nonnegative = settings->nonnegative,
                                          .scale = (hbip_scale)settings->scale}};
    hbip_status status = check_inputs(input, settings->penalty, error);
    if (!status)
        status = find_grid(input, settings->shape, model, error);
    if (!status && !separable && settings->penalty != HBIP_PENALTY_ANALYSIS) {
        status = wavelet ? build_frame(settings, model, error)
                         : build_differences(input, settings, model, error);
        model->problem.analysis = model->built;
    }
    model->coefficients = hbip_matrix_sized(model->problem.analysis, model->unknowns).rows;
    if (!status && model->coefficients == 0 && settings->penalty != HBIP_PENALTY_ANALYSIS)
        return hbip_fail(error, HBIP_INVALID,
                         "the penalty %s has no differences to take among these %zu unknowns",
                         hbip_penalty_names[settings->penalty], model->unknowns);
    return status;
}

void hbip_fit_model_release(hbip_fit_model *model)
{
    hbip_operator_destroy(model->built.map);
    hbip_matrix_release(&model->built);
    free(model->sites);
}
