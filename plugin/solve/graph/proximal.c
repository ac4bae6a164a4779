/* With A = I, one denoising. With any other A, that is the proximal step from u - gradient / m. It
   finds which regions are level, and conjugate gradients then find their levels (plateaus.h). */
#include "proximal.h"

#include "conjugate_gradients.h"
#include "denoising.h"
#include "memory.h"
#include "plateaus.h"

#include <stdlib.h>

enum { POWER_STEPS = 8 };
/* It gives up after this many steps that neither halve the gap nor take 1% off the objective; or
   after this few, where the gap may be rounding. */
enum { PATIENCE = 12, LAST_PATIENCE = 4 };
static const double near_rounding = 1e-11;

/* Of the largest mass. A column of zeros gets this much. */
static const double least_mass = 1e-8;

struct hbip_proximal {
    hbip_graph_problem problem;
    hbip_network *network; /* NULL for a chain. */
    /* The rest is for an A that is not the identity. A'A is at most stiffness * masses. */
    double stiffness, *masses;
    double *target, *gradient, *misfit;
    hbip_plateaus *plateaus;
};

/* The masses follow the diagonal of A'A, so that a diagonal A takes one step. Power iteration finds
   the stiffness from below, and steps descend while it is over half the truth. */
static hbip_status weigh(hbip_proximal *self, hbip_error *error)
{
    const hbip_matrix *a = self->problem.matrix;
    const size_t d = a->columns;
    double *masses = self->masses, *v = self->target, *product = self->gradient;
    const hbip_status status = hbip_matrix_column_squares(a, masses, error);
    double largest = 0;
    for (size_t i = 0; i < d; i++)
        largest = fmax(largest, masses[i]);
    largest = largest > 0 ? largest : 1;
    for (size_t i = 0; i < d; i++) {
        masses[i] = self->problem.graph->ground > 0 ? 1 : fmax(masses[i] / largest, least_mass);
        v[i] = (1 + hbip_matrix_probe(i)) / sqrt(masses[i]);
    }
    for (int k = 0; k < POWER_STEPS; k++) {
        hbip_matrix_multiply(a, false, v, self->misfit, NULL);
        hbip_matrix_multiply(a, true, self->misfit, product, NULL);
        double before = 0, after = 0;
        for (size_t i = 0; i < d; i++) {
            before += masses[i] * v[i] * v[i];
            v[i] = product[i] / masses[i] / largest;
            after += masses[i] * v[i] * v[i];
        }
        self->stiffness = largest * (after > 0 ? sqrt(after / before) : 1);
    }
    return status;
}

static hbip_status prepare(hbip_proximal *self, hbip_error *error)
{
    const hbip_graph_problem *p = &self->problem;
    if (!hbip_graph_is_chain(p->graph)) {
        self->network = hbip_network_create(p->graph);
        if (!self->network)
            return hbip_out_of_memory(error);
    }
    if (p->matrix->layout == HBIP_IDENTITY)
        return HBIP_OK;
    const size_t d = p->matrix->columns;
    self->masses = hbip_allocate(3 * d + p->matrix->rows, sizeof(double));
    self->plateaus = hbip_plateaus_create(p);
    if (!self->masses || !self->plateaus)
        return hbip_out_of_memory(error);
    self->target = self->masses + d;
    self->gradient = self->target + d;
    self->misfit = self->gradient + d;
    return weigh(self, error);
}

hbip_status hbip_proximal_create(const hbip_graph_problem *problem, hbip_proximal **result,
                                 hbip_error *error)
{
    hbip_proximal *self = calloc(1, sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    self->problem = *problem;
    const hbip_status status = prepare(self, error);
    if (status == HBIP_OK)
        *result = self;
    else
        hbip_proximal_destroy(self);
    return status;
}

/* HBIP_CANCELLED leaves u and the certificate valid. */
static hbip_status denoise(hbip_proximal *self, const double *y, double lambda,
                           hbip_monitor monitor, double *u, hbip_certificate *certificate,
                           hbip_error *error)
{
    const hbip_graph *graph = self->problem.graph;
    const hbip_denoising problem = {graph, y, graph->ground > 0 ? NULL : self->masses, lambda,
                                    self->problem.nonnegative};
    if (!self->network)
        return hbip_chain_denoise(&problem, u, certificate, error);
    return hbip_network_denoise(self->network, &problem, monitor, u, certificate) ? HBIP_OK
                                                                                  : HBIP_CANCELLED;
}

static hbip_status solve_directly(hbip_proximal *self, const hbip_regression_options *options,
                                  double *u, hbip_regression_result *result, hbip_error *error)
{
    const double n = (double)self->problem.graph->nodes;
    hbip_certificate c = {0};
    const hbip_status status =
        denoise(self, self->problem.data, n * options->lambda,
                (hbip_monitor){options->progress, options->context}, u, &c, error);
    result->objective = (c.misfit + c.penalty) / n;
    result->gap = c.gap / n;
    result->iterations = 1;
    result->ending = status == HBIP_CANCELLED                                ? HBIP_ABANDONED
                     : result->gap <= options->tolerance * result->objective ? HBIP_SOLVED
                                                                             : HBIP_STALLED;
    result->method = self->network                    ? "minimum cuts"
                     : self->problem.graph->edges > 0 ? "taut string"
                                                      : "thresholding";
    return status == HBIP_CANCELLED ? HBIP_OK : status;
}

/* Sets the gradient of |A u - y|^2 / 2, and returns its value. */
static double differentiate(hbip_proximal *self, const double *u)
{
    const hbip_matrix *a = self->problem.matrix;
    hbip_matrix_multiply(a, false, u, self->misfit, NULL);
    for (size_t i = 0; i < a->rows; i++)
        self->misfit[i] -= self->problem.data[i];
    hbip_matrix_multiply(a, true, self->misfit, self->gradient, NULL);
    return hbip_dot(a->rows, self->misfit, self->misfit) / 2;
}

/* Leaves a subgradient of the whole objective in `gradient`. As in Newton's gap, it costs at most
   its norm times that of u's error, for which u stands in, before the step or after. */
static hbip_status step(hbip_proximal *self, double lambda, double *u,
                        hbip_regression_result *result, hbip_error *error)
{
    const size_t d = self->problem.graph->nodes;
    const double n = (double)self->problem.matrix->rows, stiffness = self->stiffness;
    const double before = hbip_dot(d, u, u);
    differentiate(self, u);
    for (size_t i = 0; i < d; i++)
        self->target[i] = u[i] - self->gradient[i] / (stiffness * self->masses[i]);
    hbip_certificate c = {0};
    const hbip_status status =
        denoise(self, self->target, n * lambda / stiffness, (hbip_monitor){0}, u, &c, error);
    result->objective = (differentiate(self, u) + stiffness * c.penalty) / n;
    for (size_t i = 0; i < d; i++)
        self->gradient[i] += stiffness * self->masses[i] * (self->target[i] - u[i]);
    const double unbalanced =
        sqrt(hbip_dot(d, self->gradient, self->gradient)) * sqrt(fmax(before, hbip_dot(d, u, u)));
    result->gap = (stiffness * c.gap + unbalanced) / n;
    return status;
}

/* The objective and the relative gap at the last step that gained. */
typedef struct {
    double objective, share;
    size_t iteration;
} record;

/* Sets the ending if there is one. */
static bool has_ended(record *best, const hbip_regression_options *options,
                      hbip_regression_result *result)
{
    const double share = result->gap / result->objective;
    if (share < best->share / 2 || result->objective < 0.99 * best->objective)
        *best = (record){result->objective, share, result->iterations};
    const size_t patience = share < near_rounding ? LAST_PATIENCE : PATIENCE;
    const double done = hbip_clamp(log(best->share) / log(options->tolerance), 0, 1);
    if (result->gap <= options->tolerance * result->objective)
        result->ending = HBIP_SOLVED;
    else if (result->iterations == options->max_iterations)
        result->ending = HBIP_EXHAUSTED;
    else if (result->iterations >= best->iteration + patience)
        result->ending = HBIP_STALLED;
    else if (options->progress && !options->progress(options->context, done))
        result->ending = HBIP_ABANDONED;
    else
        return false;
    return true;
}

static hbip_status iterate(hbip_proximal *self, const hbip_regression_options *options, double *u,
                           hbip_regression_result *result, hbip_error *error)
{
    result->method = self->network ? "proximal steps, minimum cuts" : "proximal steps, taut string";
    record best = {INFINITY, INFINITY, 0};
    for (result->iterations = 1;; result->iterations++) {
        const hbip_status status = step(self, options->lambda, u, result, error);
        if (status != HBIP_OK || has_ended(&best, options, result))
            return status;
        hbip_plateaus_descend(self->plateaus, self->gradient, u);
    }
}

hbip_status hbip_proximal_solve(hbip_proximal *self, const hbip_regression_options *options,
                                double *u, hbip_regression_result *result, hbip_error *error)
{
    if (options->cold && self->network)
        hbip_network_forget(self->network);
    return (self->masses ? iterate : solve_directly)(self, options, u, result, error);
}

void hbip_proximal_destroy(hbip_proximal *self)
{
    if (!self)
        return;
    hbip_plateaus_destroy(self->plateaus);
    free(self->network);
    free(self->masses);
    free(self);
}
