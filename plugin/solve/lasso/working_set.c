/* Each round prices the groups against the residual, which gives the duality gap, and then descends
   on those that are not zero and those that most want to move. */
#include "working_set.h"

#include "columns.h"
#include "descent.h"
#include "memory.h"
#include "parallel.h"
#include "shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The set doubles each round, from one group in FIRST_SHARE. */
enum { FIRST_SHARE = 100, FEWEST_ENTRANTS = 32, BISECTIONS = 40, PATIENCE = 5 };

/* What is known of a group's pull, |A_j' residual|, without its negative part where u >= 0. A group
   at zero stays there while its pull is below its threshold. Between rounds the pull changes by at
   most `norm` times the residual's move, so in later rounds few columns have to be read. */
typedef struct {
    double pull, doubt;
    double norm; /* |A_j|, Frobenius. */
    bool active; /* u_j is not zero. */
} price;

struct hbip_working_set {
    hbip_descent descent;
    double *transposed; /* Of a row-major matrix. */
    price *prices;
    double *priced_residual;
    double moved;  /* The residual's distance from that. */
    double *urges; /* One a group: about how far it would move the residual if it entered. */
};

typedef struct {
    double objective, gap;
} certificate;

enum { PENALTY, ALIGNMENT, SUMS };

/* Returns u_j' A_j' residual. */
static double measure_pull(hbip_working_set *self, size_t group, const double *u)
{
    const hbip_separable_problem *p = &self->descent.problem;
    double square = 0;
    double alignment = 0;
    for (size_t k = p->starts[group]; k < p->starts[group + 1]; k++) {
        const double pull = hbip_column_dot(&p->matrix, p->members[k], self->priced_residual);
        square += p->nonnegative && pull < 0 ? 0 : pull * pull;
        alignment += u ? pull * u[p->members[k]] : 0;
    }
    self->prices[group].pull = sqrt(square);
    self->prices[group].doubt = 0;
    return alignment;
}

/* The norms and the pulls at u = 0, in one pass over the matrix. */
static void survey_group(void *context, size_t group, int thread, double *sums)
{
    (void)thread, (void)sums;
    hbip_working_set *self = context;
    const hbip_separable_problem *p = &self->descent.problem;
    double total = 0;
    for (size_t k = p->starts[group]; k < p->starts[group + 1]; k++) {
        self->descent.squares[k] = hbip_column_square(&p->matrix, p->members[k]);
        total += self->descent.squares[k];
    }
    self->prices[group].norm = sqrt(total);
    measure_pull(self, group, NULL);
}

static void price_group(void *context, size_t group, int thread, double *sums)
{
    (void)thread;
    hbip_working_set *self = context;
    const hbip_descent *d = &self->descent;
    const hbip_separable_problem *p = &d->problem;
    const double threshold = d->strength * p->scales[group];
    double square = 0;
    for (size_t k = p->starts[group]; k < p->starts[group + 1]; k++)
        square += d->u[p->members[k]] * d->u[p->members[k]];

    price *own = &self->prices[group];
    own->active = square > 0;
    own->doubt += own->norm * self->moved;
    if (own->active || (own->doubt > 0 && own->pull + own->doubt > threshold)) {
        sums[ALIGNMENT] += measure_pull(self, group, d->u);
        sums[PENALTY] += threshold * sqrt(square);
    }
    self->urges[group] =
        !own->active && own->pull > threshold ? (own->pull - threshold) / own->norm : 0;
}

/* The dual point is the residual, shrunk until no pull exceeds its threshold. */
static certificate certify(hbip_working_set *self)
{
    hbip_descent *d = &self->descent;
    const hbip_separable_problem *p = &d->problem;
    hbip_descent_refresh(d);
    double square = 0;
    for (size_t i = 0; i < p->matrix.rows; i++) {
        const double move = d->residual[i] - self->priced_residual[i];
        square += move * move;
        self->priced_residual[i] = d->residual[i];
    }
    self->moved = sqrt(square);
    double sums[SUMS];
    hbip_for_tasks(p->groups, hbip_threads(), price_group, self, SUMS, sums);

    double shrink = 1;
    for (size_t j = 0; j < p->groups; j++)
        if (shrink * self->prices[j].pull > d->strength * p->scales[j])
            shrink = d->strength * p->scales[j] / self->prices[j].pull;
    const double misfit = hbip_dense_dot(p->matrix.rows, d->residual, d->residual) / 2;
    const double slack = fmax(sums[PENALTY] - shrink * sums[ALIGNMENT], 0);
    return (certificate){misfit + sums[PENALTY], (1 - shrink) * (1 - shrink) * misfit + slack};
}

static size_t count_above(const hbip_working_set *self, double level)
{
    size_t count = 0;
    for (size_t j = 0; j < self->descent.problem.groups; j++)
        count += self->urges[j] > level;
    return count;
}

/* A level that `wanted` urges exceed, or somewhat more; 0 if there are not that many. */
static double entry_level(const hbip_working_set *self, size_t wanted, double highest)
{
    double low = 0;
    size_t above = count_above(self, low);
    for (int step = 0; step < BISECTIONS && above > wanted + wanted / 4; step++) {
        const double middle = (low + highest) / 2;
        const size_t count = count_above(self, middle);
        if (count < wanted) {
            highest = middle;
        } else {
            low = middle;
            above = count;
        }
    }
    return low;
}

/* Returns the share of the set that is new. */
static double choose_set(hbip_working_set *self)
{
    hbip_descent *d = &self->descent;
    size_t active = 0;
    double highest = 0;
    for (size_t j = 0; j < d->problem.groups; j++) {
        active += self->prices[j].active;
        highest = self->urges[j] > highest ? self->urges[j] : highest;
    }
    const size_t fewest = hbip_larger(FEWEST_ENTRANTS, d->problem.groups / FIRST_SHARE);
    const double level = entry_level(self, hbip_larger(active, fewest), highest);
    d->size = 0;
    for (size_t j = 0; j < d->problem.groups; j++)
        if (self->prices[j].active || self->urges[j] > level)
            d->set[d->size++] = j;
    return (double)(d->size - active) / (double)hbip_larger(d->size, 1);
}

/* A set with many newcomers will change again, and is not worth solving well. No set needs more
   than what closes the gap, which falls in step with the sweeps' steps. */
static double reduction_for(double new_share, double excess)
{
    const double tightest = 1e-4;
    const double loosest = 0.3;
    return fmin(fmax(fmax(new_share, tightest), loosest / excess), loosest);
}

static bool allocate(hbip_working_set *self)
{
    hbip_descent *d = &self->descent;
    const hbip_separable_problem *p = &d->problem;
    const size_t rows = p->matrix.rows;
    const size_t columns = p->matrix.columns;
    const struct {
        double **vector;
        size_t length;
    } vectors[] = {{&d->residual, rows},           {&d->trial_residual, rows},
                   {&self->priced_residual, rows}, {&d->squares, columns},
                   {&d->pulls, columns},           {&d->trial, columns},
                   {&d->curvature, p->groups},     {&self->urges, p->groups}};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++) {
        *vectors[k].vector = hbip_allocate(vectors[k].length, sizeof(double));
        if (!*vectors[k].vector)
            return false;
    }
    d->set = hbip_allocate(p->groups, sizeof *d->set);
    self->prices = hbip_allocate(p->groups, sizeof *self->prices);
    return d->set && self->prices;
}

hbip_status hbip_working_set_create(const hbip_separable_problem *problem,
                                    hbip_working_set **result, hbip_error *error)
{
    hbip_working_set *self = hbip_allocate_zeroed(1, sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    self->descent.problem = *problem;
    hbip_matrix *matrix = &self->descent.problem.matrix;
    const bool by_rows = matrix->layout == HBIP_ROW_MAJOR;
    if (by_rows) {
        matrix->values = self->transposed = hbip_column_major_copy(matrix);
        matrix->layout = HBIP_COLUMN_MAJOR;
    }
    if ((by_rows && !self->transposed) || !allocate(self)) {
        hbip_working_set_destroy(self);
        return hbip_out_of_memory(error);
    }
    memcpy(self->priced_residual, problem->data, matrix->rows * sizeof *problem->data);
    hbip_for_tasks(problem->groups, hbip_threads(), survey_group, self, 0, NULL);
    *result = self;
    return HBIP_OK;
}

typedef struct {
    certificate best;
    double first_excess;
    size_t idle_rounds;
} record;

/* Sets the ending if there is one. `excess` is the gap over the one that is tolerated. */
static bool has_ended(record *seen, certificate now, double excess,
                      const hbip_regression_options *options, hbip_regression_result *result)
{
    const bool better = now.objective < seen->best.objective || now.gap < seen->best.gap;
    seen->idle_rounds = better ? 0 : seen->idle_rounds + 1;
    seen->best =
        (certificate){fmin(now.objective, seen->best.objective), fmin(now.gap, seen->best.gap)};
    seen->first_excess = fmax(seen->first_excess, excess);
    if (excess <= 1)
        result->ending = HBIP_SOLVED;
    else if (seen->idle_rounds >= PATIENCE)
        result->ending = HBIP_STALLED;
    else if (result->iterations >= options->max_iterations)
        result->ending = HBIP_EXHAUSTED;
    else if (options->progress &&
             !options->progress(options->context, 1 - log(excess) / log(seen->first_excess)))
        result->ending = HBIP_ABANDONED;
    else
        return false;
    return true;
}

hbip_status hbip_working_set_solve(hbip_working_set *self, const hbip_regression_options *options,
                                   double *u, hbip_regression_result *result, hbip_error *error)
{
    hbip_descent *d = &self->descent;
    const double rows = (double)d->problem.matrix.rows;
    d->u = u;
    d->strength = rows * options->lambda;
    for (size_t j = 0; j < d->problem.groups; j++)
        d->curvature[j] = 1;
    for (size_t i = 0; i < d->problem.matrix.columns && d->problem.nonnegative; i++)
        u[i] = fmax(u[i], 0);

    result->method = "working sets, coordinate descent";
    record seen = {.best = {INFINITY, INFINITY}};
    for (result->iterations = 0;; result->iterations++) {
        const certificate now = certify(self);
        if (!isfinite(now.objective + now.gap))
            return hbip_fail(error, HBIP_NUMERICAL, "the objective is not a finite number");
        result->objective = now.objective / rows;
        result->gap = now.gap / rows;
        const double excess = now.gap > 0 ? now.gap / (options->tolerance * now.objective) : 0;
        if (has_ended(&seen, now, excess, options, result))
            return HBIP_OK;
        if (!hbip_descend(d, reduction_for(choose_set(self), excess)))
            return hbip_out_of_memory(error);
    }
}

void hbip_working_set_destroy(hbip_working_set *self)
{
    if (!self)
        return;
    hbip_descent *d = &self->descent;
    void *const owned[] = {d->residual,
                           d->trial_residual,
                           d->squares,
                           d->pulls,
                           d->trial,
                           d->curvature,
                           d->set,
                           self->prices,
                           self->transposed,
                           self->urges,
                           self->priced_residual};
    for (size_t k = 0; k < sizeof owned / sizeof *owned; k++)
        free(owned[k]);
    hbip_extrapolation_release(&d->history);
    free(self);
}
