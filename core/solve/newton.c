/* eta is the barrier parameter of the dual's constraint |p| <= 1, with weight lambda eta / sqrt 2.
   So one weight mu serves both that and u >= 0, and falls whenever Newton has caught up with it. */
#include "newton.h"

#include "memory.h"
#include "newton_system.h"
#include "parallel.h"

#include <stdlib.h>

enum { MAX_RETREATS = 50 };
/* Steps without a narrower gap that end a solve: within rounding, and for Newton at any size. */
enum { PATIENCE = 8, LONG_PATIENCE = 40 };

static const double sufficient_decrease = 1e-4;
/* The barriers' share of the objective at the start, and the most that it falls in a step. */
static const double cold_share = 0.1;
static const double warm_share = 1e-3;
static const double fastest_fall = 0.03;
/* The share stays above these fractions of the Newton decrement and of the duality gap. */
static const double of_decrement = 0.1, of_gap = 0.01;
/* No step takes an unknown or its multiplier below this fraction of itself. */
static const real nearest_approach = (real)0.01;
/* The same for p's distance from its bound, where the curvature would vanish. */
static const double dual_approach = 0.1;
/* Far below any objective, but the barrier's products must not vanish. */
static const double least_barrier = sizeof(real) < sizeof(double) ? FLT_MIN / FLT_EPSILON : 1e-140;
/* Of conjugate gradients, where no gap is wanted. */
static const hbip_accuracy rough = {25, 0.1, INFINITY};
static const size_t most_inner_iterations = 2000;

typedef struct {
    hbip_solver base;
    hbip_system system;
    real *u;
    bool warm;         /* p is left from an earlier solve. */
    size_t idle_steps; /* Since the gap last fell. */
} newton;

/* The barriers' share of the objective, for each unit of mu. */
static double barrier_terms(const hbip_system *s)
{
    return (double)(hbip_group_count(&s->groups) + (s->barrier ? s->unknowns : 0));
}

static void set_barrier(hbip_system *s, double share)
{
    const hbip_penalty *penalty = &s->problem->penalty;
    s->mu = fmax(share / barrier_terms(s), least_barrier * (s->p || s->barrier));
    s->eta = s->p ? fmax(penalty->eta, M_SQRT2 * s->mu / penalty->lambda) : penalty->eta;
}

/* How far the barriers may hold the objective from its minimum. */
static double bias(const hbip_system *s)
{
    return s->barrier || s->eta > s->problem->penalty.eta ? s->mu * barrier_terms(s) : 0;
}

static double penalty_at(const hbip_system *s, double eta)
{
    return s->z ? s->problem->penalty.lambda * hbip_groups_value(&s->groups, eta, s->z)
                : s->penalty;
}

/* Takes the dual variables that the step predicts: the data's to `image`, and the penalty's to
 * `change`, or at once to p if the system streams. They balance but for the equations' residual. */
static hbip_status predict_duals(newton *self, hbip_error *error)
{
    hbip_system *s = &self->system;
    hbip_status status = HBIP_OK;
    if (s->p && s->streams) {
        status = hbip_system_move_duals(s, dual_approach, error);
    } else if (s->p || s->settings.certify) {
        const hbip_curvature curvature = hbip_system_curvature(s);
        status = hbip_system_analyse(s->problem, s->step, s->change, error);
        hbip_curvature_slope(&curvature, s->change, s->change);
    }
    for (size_t i = 0; s->barrier && i < s->unknowns; i++) {
        const real predicted = (real)s->mu / self->u[i] - s->barrier[i] * s->step[i];
        const real least = nearest_approach * s->multiplier[i];
        s->multiplier[i] = predicted > least ? predicted : least;
        s->residual[i] += s->multiplier[i] - predicted;
    }
    if (status != HBIP_OK || !s->settings.certify)
        return status;
    status = s->problem->model->slots->forward(s->problem->model, s->step, s->image, error);
    for (size_t i = 0; i < s->data; i++)
        s->image[i] = s->misfit[i] + s->weight[i] * s->image[i];
    return status;
}

/* The duals, scaled until they are feasible, bound the minimum from below. What they leave
   unbalanced costs at most its norm times that of u's error, for which u itself stands in. */
static double duality_gap(const newton *self)
{
    const hbip_system *s = &self->system;
    const hbip_penalty *penalty = &s->problem->penalty;
    const real *p = s->change;
    const double scale = hbip_groups_feasible_scale(&s->groups, penalty->eta, s->z, p);
    double gap = penalty->lambda * hbip_groups_gap(&s->groups, penalty->eta, s->z, p, scale);
    for (size_t i = 0; i < s->data; i++)
        if (s->weight[i] > 0)
            gap += pow(s->misfit[i] - scale * s->image[i], 2) / (2 * s->weight[i]);
    if (s->barrier)
        gap += scale * hbip_dot(s->unknowns, s->multiplier, self->u);
    return gap + scale * sqrt(hbip_dot(s->unknowns, s->residual, s->residual) *
                              hbip_dot(s->unknowns, self->u, self->u));
}

/* Puts the point at `length` along the step in `work`, and returns the barrier's rise to it. */
static double propose(newton *self, double length)
{
    hbip_system *s = &self->system;
    double logarithms = 0;
    for (size_t i = 0; i < s->unknowns; i++) {
        s->work[i] = self->u[i] + (real)length * s->step[i];
        if (!s->barrier)
            continue;
        const real least = nearest_approach * self->u[i];
        s->work[i] = s->work[i] > least ? s->work[i] : least;
        logarithms += hbip_log1p((s->work[i] - self->u[i]) / self->u[i]);
    }
    return -s->mu * logarithms;
}

/* Backtracks on the smoothed objective. `length` is 0 if no step lowers it. */
static hbip_status search(newton *self, double decrement, double *data, double *length,
                          hbip_error *error)
{
    hbip_system *s = &self->system;
    const double before = *data + penalty_at(s, s->eta);
    const double rounding = 16 * HBIP_REAL_EPSILON * before;
    for (int k = 0; k < MAX_RETREATS; k++) {
        *length = ldexp(1, -k);
        const double rise = propose(self, *length);
        const hbip_status status = hbip_system_evaluate(s, s->work, data, error);
        if (status != HBIP_OK)
            return status;
        const double after = *data + penalty_at(s, s->eta) + rise;
        if (after <= before - sufficient_decrease * *length * decrement + rounding) {
            memcpy(self->u, s->work, s->unknowns * sizeof *self->u);
            return HBIP_OK;
        }
    }
    *length = 0;
    return hbip_system_evaluate(s, self->u, data, error);
}

static hbip_accuracy accuracy_for(const newton *self, const hbip_iterate *iterate)
{
    const hbip_system *s = &self->system;
    if (!s->settings.certify)
        return rough;
    const double goal = (s->p ? 1e-3 : 0.05) * iterate->gap;
    return (hbip_accuracy){most_inner_iterations, 1e-3,
                           goal / sqrt(hbip_dot(s->unknowns, self->u, self->u))};
}

/* Lowers mu, the more the nearer that u was to the minimum for it. */
static void lower_barrier(hbip_system *s, const hbip_iterate *iterate, double decrement,
                          double length)
{
    const double objective = hbip_total(iterate->value);
    const double share = s->mu * barrier_terms(s);
    const double wanted = length < 0.5 ? share : fastest_fall * share + of_decrement * decrement;
    /* The dual must keep up too: far ahead of it, p could no longer reach its ball. */
    const double lag = s->p && iterate->certified ? of_gap * iterate->gap : 0;
    const double least = fmax(HBIP_REAL_EPSILON * objective, fmin(share, lag));
    set_barrier(s, fmax(fmin(fmin(share, wanted), cold_share * objective), least));
}

/* Whether the steps have sunk into rounding, and no longer narrow the gap. */
static bool has_stalled(newton *self, double objective, double decrement, bool narrowed)
{
    const hbip_system *s = &self->system;
    const double rounding = HBIP_REAL_EPSILON * objective;
    if (!s->settings.certify)
        return decrement + bias(s) <= 4 * rounding;
    const double noise = s->p ? 1e5 * rounding : 1e-5 * rounding;
    self->idle_steps = narrowed ? 0 : self->idle_steps + 1;
    return decrement <= noise ? self->idle_steps >= PATIENCE
                              : s->p && self->idle_steps >= LONG_PATIENCE;
}

static hbip_status step(hbip_solver *solver, hbip_iterate *iterate, hbip_error *error)
{
    newton *self = (newton *)solver;
    hbip_system *s = &self->system;
    hbip_status status = hbip_system_linearise(s, self->u, error);
    if (status == HBIP_OK)
        status = hbip_system_solve(s, accuracy_for(self, iterate), error);
    if (status == HBIP_OK)
        status = predict_duals(self, error);
    if (status != HBIP_OK)
        return status;
    const hbip_iterate last = *iterate;
    const double decrement = -hbip_dot(s->unknowns, s->gradient, s->step);
    double length = 0;
    status = search(self, decrement, &iterate->value.data, &length, error);
    if (status != HBIP_OK)
        return status;
    iterate->value.penalty = penalty_at(s, s->problem->penalty.eta);
    const double objective = hbip_total(iterate->value);
    /* The last bound on the minimum still holds. */
    const double inherited = last.gap + fmax(objective - hbip_total(last.value), 0);
    iterate->gap = iterate->certified ? fmin(duality_gap(self), inherited) : bias(s);
    iterate->stalled =
        length == 0 || has_stalled(self, objective, decrement, iterate->gap < 0.9 * last.gap);
    if (s->p && !s->streams)
        hbip_groups_move_duals(&s->groups, s->change, dual_approach, s->p);
    lower_barrier(s, iterate, decrement, length);
    return HBIP_OK;
}

static hbip_status measure(newton *self, hbip_iterate *iterate, hbip_error *error)
{
    hbip_system *s = &self->system;
    const hbip_status status = hbip_system_evaluate(s, self->u, &iterate->value.data, error);
    iterate->value.penalty = penalty_at(s, s->problem->penalty.eta);
    iterate->data_count = s->present;
    return status;
}

static hbip_status morozov_step(hbip_solver *solver, hbip_iterate *iterate, hbip_error *error)
{
    newton *self = (newton *)solver;
    const hbip_status status = hbip_morozov_step(&self->system, self->u, &iterate->stalled, error);
    return status == HBIP_OK ? measure(self, iterate, error) : status;
}

/* Lifts u to where the barrier balances a typical pull of the data and the penalty. */
static hbip_status enter_interior(newton *self, hbip_error *error)
{
    hbip_system *s = &self->system;
    for (size_t i = 0; i < s->unknowns; i++)
        s->work[i] = 1;
    hbip_operator *model = s->problem->model;
    const hbip_status status = model->slots->forward(model, s->work, s->image, error);
    double stiffness = 0;
    for (size_t i = 0; i < s->data; i++)
        stiffness += s->weight[i] * pow(s->image[i], 2) / (double)s->unknowns;
    const double lambda = s->problem->penalty.lambda;
    const real least = (real)(2 * s->mu / (lambda + sqrt(lambda * lambda + 4 * stiffness * s->mu)));
    for (size_t i = 0; i < s->unknowns; i++) {
        self->u[i] = self->u[i] > least ? self->u[i] : least;
        s->multiplier[i] = (real)s->mu / self->u[i];
    }
    return status;
}

static hbip_status start(hbip_solver *solver, real *u, hbip_iterate *iterate, hbip_error *error)
{
    newton *self = (newton *)solver;
    hbip_system *s = &self->system;
    const hbip_penalty *penalty = &s->problem->penalty;
    self->u = u;
    self->idle_steps = 0;
    s->relaxation = 0;
    if (!s->p && !(penalty->eta > 0))
        return hbip_fail(error, HBIP_INVALID, "IAS needs eta above 0; Newton also takes 0");
    if (!(penalty->lambda > 0))
        return hbip_fail(error, HBIP_INVALID, "IAS and Newton need lambda above 0");
    const bool warm = self->warm && hbip_dot(s->unknowns, u, u) > 0;
    self->warm = true;
    if (s->p && !warm)
        hbip_clear(s->p, s->coefficients * sizeof *s->p);
    hbip_status status = measure(self, iterate, error);
    const double objective = hbip_total(iterate->value);
    set_barrier(s, (warm ? warm_share : cold_share) * objective);
    if (status == HBIP_OK && s->barrier && objective > 0) {
        status = enter_interior(self, error);
        if (status == HBIP_OK)
            status = measure(self, iterate, error);
    }
    /* No objective is negative. */
    iterate->stalled = objective == 0;
    iterate->certified = s->settings.certify;
    iterate->long_steps = s->settings.discrepancy == 0;
    iterate->gap = iterate->certified ? hbip_total(iterate->value) : bias(s);
    return status;
}

static void finish(hbip_solver *solver)
{
    (void)solver;
}

static void destroy(hbip_solver *solver)
{
    hbip_system_release(&((newton *)solver)->system);
    free(solver);
}

hbip_status hbip_newton_create_with(const hbip_problem *problem, hbip_newton_settings settings,
                                    hbip_solver **result, hbip_error *error)
{
    static const hbip_solver_slots slots = {start, step, finish, destroy};
    static const hbip_solver_slots morozov_slots = {start, morozov_step, finish, destroy};
    if (problem->unknown == HBIP_AMPLITUDE)
        return hbip_fail(error, HBIP_INVALID,
                         "IAS and Newton need a prior on the image, not on its square root");
    if ((settings.certify || settings.discrepancy > 0) && problem->data.likelihood != HBIP_GAUSSIAN)
        return hbip_fail(error, HBIP_INVALID, "the gap and Morozov's stop need Gaussian noise");
    newton *self = calloc(1, sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    self->base = (hbip_solver){.slots = settings.discrepancy > 0 ? &morozov_slots : &slots,
                               .problem = problem};
    const hbip_status status = hbip_system_create(&self->system, problem, settings, error);
    if (status == HBIP_OK)
        *result = &self->base;
    else
        destroy(&self->base);
    return status;
}

hbip_status hbip_ias_create(const hbip_problem *problem, hbip_solver **result, hbip_error *error)
{
    return hbip_newton_create_with(problem, (hbip_newton_settings){.alternate = true}, result,
                                   error);
}

hbip_status hbip_newton_create(const hbip_problem *problem, hbip_solver **result, hbip_error *error)
{
    return hbip_newton_create_with(problem, (hbip_newton_settings){0}, result, error);
}
