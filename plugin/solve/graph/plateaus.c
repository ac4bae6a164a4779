#include "plateaus.h"

#include "conjugate_gradients.h"
#include "memory.h"

#include <cblas.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 4, MOST_RETREATS = 12 };

static const hbip_accuracy accuracy = {100, 0.05, INFINITY};
/* Relative to the diagonal. A ridge shortens the steps that the data hardly resist, along which
   plateaus would soon meet. It grows when a step has to retreat, and falls otherwise. */
static const double first_ridge = 0.1, least_ridge = 1e-10;

/* Two plateaus that an edge joins. */
typedef struct {
    int32_t upper, lower;
} border;

struct hbip_plateaus {
    hbip_graph_problem problem;
    size_t count, border_count;
    border *borders;
    /* One a node: its plateau, and the next node of that or -1. */
    int32_t *plateau, *next;
    /* One a plateau. */
    int32_t *first, *parent;
    double *level, *square, *pull, *step, *trial, *weight, *scratch;
    /* A times each plateau's indicator: dense if A is, or else CSC with rows in any order. */
    int64_t *starts;
    int32_t *rows;
    double *values;
    /* One a datum. `place` is where the row's last entry is. */
    double *image;
    int64_t *place;
    double ridge;
};

hbip_plateaus *hbip_plateaus_create(const hbip_graph_problem *problem)
{
    hbip_plateaus *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    const size_t d = problem->graph->nodes, n = problem->matrix->rows;
    const size_t entries = hbip_matrix_entries(problem->matrix);
    self->problem = *problem;
    self->ridge = first_ridge;
    self->borders = hbip_allocate(problem->graph->edges + 1, sizeof(border));
    self->plateau = hbip_allocate(4 * d + entries, sizeof(int32_t));
    self->level = hbip_allocate(8 * d + n + entries, sizeof(double));
    self->starts = hbip_allocate(d + 1 + n, sizeof(int64_t));
    if (!self->borders || !self->plateau || !self->level || !self->starts) {
        hbip_plateaus_destroy(self);
        return NULL;
    }
    self->next = self->plateau + d;
    self->first = self->next + d;
    self->parent = self->first + d;
    self->rows = self->parent + d;
    self->square = self->level + d;
    self->pull = self->square + d;
    self->step = self->pull + d;
    self->trial = self->step + d;
    self->weight = self->trial + d;
    self->scratch = self->weight + d;
    self->image = self->scratch + 2 * d;
    self->values = self->image + n;
    self->place = self->starts + d + 1;
    return self;
}

void hbip_plateaus_destroy(hbip_plateaus *self)
{
    if (!self)
        return;
    free(self->borders);
    free(self->plateau);
    free(self->level);
    free(self->starts);
    free(self);
}

static bool stops_at_zero(const hbip_plateaus *self)
{
    return self->problem.nonnegative || self->problem.graph->ground > 0;
}

static void survey(hbip_plateaus *self, const double *u)
{
    const hbip_graph *graph = self->problem.graph;
    int32_t *plateau = self->plateau;
    hbip_graph_parts(graph, u, plateau);
    self->count = 0;
    for (int32_t i = 0; i < (int32_t)graph->nodes; i++) {
        if (plateau[i] == i) {
            self->first[self->count] = -1;
            self->level[self->count] = u[i];
            plateau[i] = (int32_t)self->count++;
        } else {
            plateau[i] = plateau[plateau[i]];
        }
        self->next[i] = self->first[plateau[i]];
        self->first[plateau[i]] = i;
    }
    self->border_count = 0;
    for (const hbip_bundle *b = graph->bundles; b < graph->bundles + graph->bundle_count; b++)
        for (int32_t k = 0; k < b->count; k++) {
            const int32_t from = plateau[b->from + k], to = plateau[b->to + k];
            self->borders[self->border_count] =
                u[b->from + k] > u[b->to + k] ? (border){from, to} : (border){to, from};
            self->border_count += from != to;
        }
}

static hbip_matrix reduced(const hbip_plateaus *self)
{
    const hbip_matrix *a = self->problem.matrix;
    return (hbip_matrix){a->layout == HBIP_CSC ? HBIP_CSC : HBIP_COLUMN_MAJOR,
                         a->rows,
                         self->count,
                         self->values,
                         self->starts,
                         self->rows,
                         NULL};
}

/* Adds a column of A to the last of the reduced matrix, which is `p`. */
static void add_column(hbip_plateaus *self, hbip_column column, size_t p)
{
    const int64_t start = self->starts[p];
    if (!column.indices) {
        cblas_daxpy((int)column.count, 1, column.values, (int)column.stride, self->values + start,
                    1);
        return;
    }
    int64_t end = self->starts[p + 1];
    for (size_t k = 0; k < column.count; k++) {
        int64_t *place = self->place + column.indices[k];
        if (*place < start) {
            *place = end++;
            self->rows[*place] = column.indices[k];
            self->values[*place] = 0;
        }
        self->values[*place] += column.values[k];
    }
    self->starts[p + 1] = end;
}

/* A plateau that is held at zero gets a column of zeros. */
static void reduce(hbip_plateaus *self)
{
    const hbip_matrix *a = self->problem.matrix;
    const size_t filled = hbip_matrix_is_dense(a) ? a->rows : 0;
    memset(self->values, 0, filled * self->count * sizeof *self->values);
    for (size_t i = 0; i < a->rows; i++)
        self->place[i] = -1;
    self->starts[0] = 0;
    for (size_t p = 0; p < self->count; p++) {
        self->starts[p + 1] = self->starts[p] + (int64_t)filled;
        const bool held = stops_at_zero(self) && self->level[p] == 0;
        for (int32_t i = held ? -1 : self->first[p]; i >= 0; i = self->next[i])
            add_column(self, hbip_matrix_column(a, (size_t)i), p);
    }
    const hbip_matrix sums = reduced(self);
    hbip_matrix_column_squares(&sums, self->square, NULL);
}

static hbip_status multiply(void *context, const double *vector, double *result, hbip_error *error)
{
    const hbip_plateaus *self = context;
    const hbip_matrix a = reduced(self);
    hbip_matrix_multiply(&a, false, vector, self->image, error);
    hbip_matrix_multiply(&a, true, self->image, result, error);
    for (size_t p = 0; p < self->count; p++)
        result[p] += self->ridge * self->square[p] * vector[p];
    return HBIP_OK;
}

/* A plateau that the data do not see stays where it is. */
static hbip_status precondition(void *context, double *vector, hbip_error *error)
{
    (void)error;
    const hbip_plateaus *self = context;
    for (size_t p = 0; p < self->count; p++)
        vector[p] = self->square[p] > 0 ? vector[p] / self->square[p] : 0;
    return HBIP_OK;
}

static void find_step(hbip_plateaus *self, const double *slope)
{
    reduce(self);
    memset(self->pull, 0, self->count * sizeof *self->pull);
    for (size_t i = 0; i < self->problem.graph->nodes; i++)
        self->pull[self->plateau[i]] -= slope[i];
    const hbip_equations equations = {self->count, multiply, precondition, NULL, self};
    double *residual = memcpy(self->trial, self->pull, self->count * sizeof *residual);
    hbip_conjugate_gradients(&equations, accuracy, residual, self->step, self->scratch, NULL);
}

/* Merges the two if they have passed each other, at their weighted mean. */
static bool pool(hbip_plateaus *self, border b)
{
    const int32_t upper = hbip_root_of(self->parent, b.upper);
    const int32_t lower = hbip_root_of(self->parent, b.lower);
    const double rise = self->trial[lower] - self->trial[upper];
    if (!(rise > 0))
        return false;
    self->weight[upper] += self->weight[lower];
    self->trial[upper] += rise * (self->weight[lower] / self->weight[upper]);
    self->parent[lower] = upper;
    return true;
}

/* Sets the trial levels at `length` along the step. Returns whether any plateau met another, or
   zero. */
static bool propose(hbip_plateaus *self, double length)
{
    bool met = false;
    for (size_t p = 0; p < self->count; p++) {
        const double level = self->level[p] + length * self->step[p];
        const bool stops = stops_at_zero(self) && level != 0 && (level > 0) != (self->level[p] > 0);
        met |= stops;
        self->trial[p] = stops ? 0 : level;
        self->weight[p] = self->square[p] + DBL_MIN;
        self->parent[p] = (int32_t)p;
    }
    /* Passes go to and fro, so that a run of merges can spread either way. */
    const size_t count = self->border_count;
    for (bool pooled = true, back = false; pooled; met |= pooled, back = !back) {
        pooled = false;
        for (size_t k = 0; k < count; k++)
            pooled |= pool(self, self->borders[back ? count - 1 - k : k]);
    }
    for (size_t p = 0; p < self->count; p++)
        self->trial[p] = self->trial[hbip_root_of(self->parent, (int32_t)p)];
    return met;
}

/* The objective's rise to the trial levels, from the changes alone, since the objective itself has
   no digits left for it near the minimum. Leaves A times the change in `image`. */
static double rise_to_trial(hbip_plateaus *self)
{
    const hbip_matrix a = reduced(self);
    double *change = self->scratch;
    for (size_t p = 0; p < self->count; p++)
        change[p] = self->trial[p] - self->level[p];
    hbip_matrix_multiply(&a, false, change, self->image, NULL);
    return hbip_dot(a.rows, self->image, self->image) / 2 -
           hbip_dot(self->count, self->pull, change);
}

/* Returns whether the plateaus have changed, so that another round may go further. */
static bool move(hbip_plateaus *self, double *slope, double *u)
{
    survey(self, u);
    find_step(self, slope);
    for (int retreats = 0; retreats < MOST_RETREATS; retreats++) {
        const bool met = propose(self, ldexp(1, -retreats));
        if (!(rise_to_trial(self) < 0))
            continue;
        self->ridge = retreats > 0 ? fmin(ldexp(self->ridge, retreats), 1)
                                   : fmax(self->ridge / 2.5, least_ridge);
        hbip_matrix_multiply(self->problem.matrix, true, self->image, self->scratch, NULL);
        for (size_t i = 0; i < self->problem.graph->nodes; i++) {
            u[i] = self->trial[self->plateau[i]];
            slope[i] += self->scratch[i];
        }
        return met;
    }
    return false;
}

void hbip_plateaus_descend(hbip_plateaus *self, double *slope, double *u)
{
    for (int round = 0; round < MOST_ROUNDS && move(self, slope, u); round++)
        continue;
}
