/* With P the preconditioner, s a step and y the change of the gradient g that it made, the two-loop
   recursion needs only P g, the vectors s and P y, and dot products. So an iteration makes one pass
   to take the products and one to move, and y itself is never stored. */
#include "lbfgs.h"

#include "memory.h"
#include "parallel.h"
#include "preconditioner.h"

#include <stdlib.h>

enum { PAIRS = 2 };

static const double sufficient_decrease = 1e-4;
static const double first_step = 0.5;
/* A power of two, so that a shortened step stays exact in an hbip_brief. */
static const real retreat = (real)0.25;

/* Pairs are ordered newest first. Until the next gradient is in, the newest holds P g for P y. */
typedef struct {
    hbip_brief *s, *py;
    double s_g, py_g;               /* With the latest gradient. */
    double s_y[PAIRS], py_y[PAIRS]; /* With the y of this pair and of the newer ones. */
    real s_weight, py_weight;       /* In the next step. */
} pair;

typedef struct {
    hbip_solver base;
    size_t n;
    real *x, *gradient;
    real *work; /* u after a move, P g after the products. */
    hbip_preconditioner preconditioner;
    pair pair[PAIRS];
    int pairs;
    double scale; /* The initial inverse Hessian is scale * P. */
} lbfgs;

static void forget(lbfgs *l)
{
    l->pairs = 0;
    l->scale = first_step;
}

HBIP_INLINE real dot(size_t count, const hbip_brief *a, const real *b)
{
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += hbip_widen(a[i]) * b[i];
    return sum;
}

/* Sums: the previous P g times g, then s g and (P y) g for each pair. */
HBIP_KERNEL static void take_products(void *context, size_t first, size_t count, double *sums)
{
    const lbfgs *l = context;
    const real *restrict g = l->gradient + first;
    const hbip_brief *restrict scale = l->preconditioner.scale + first;
    real *restrict pg = l->work + first;
    for (size_t i = 0; i < count; i++)
        pg[i] *= hbip_widen(scale[i]);
    if (l->pairs == 0)
        return;
    hbip_brief *restrict py = l->pair[0].py + first;
    sums[0] += dot(count, py, g);
    for (size_t i = 0; i < count; i++)
        py[i] = hbip_shorten(pg[i] - hbip_widen(py[i]));
    for (int j = 0; j < l->pairs; j++) {
        sums[1 + 2 * j] += dot(count, l->pair[j].s + first, g);
        sums[2 + 2 * j] += dot(count, l->pair[j].py + first, g);
    }
}

/* Products with the new y are differences of products with the last two gradients. */
static void update_products(lbfgs *l)
{
    hbip_preconditioner_begin(&l->preconditioner, l->base.problem, l->gradient, l->work);
    double sums[1 + 2 * PAIRS];
    hbip_for_blocks(l->n, take_products, l, 1 + 2 * PAIRS, sums);
    if (l->pairs == 0)
        return;
    l->pair[0].py_g = sums[0] - l->pair[0].py_g; /* (P y) g_old, as P is symmetric. */
    for (int j = 0; j < l->pairs; j++) {
        pair *p = &l->pair[j];
        for (int k = j; k > 0; k--) {
            p->s_y[k] = p->s_y[k - 1];
            p->py_y[k] = p->py_y[k - 1];
        }
        p->s_y[0] = sums[1 + 2 * j] - p->s_g;
        p->py_y[0] = sums[2 + 2 * j] - p->py_g;
        p->s_g = sums[1 + 2 * j];
        p->py_g = sums[2 + 2 * j];
    }
    const pair *newest = &l->pair[0];
    if (newest->s_y[0] > 0 && newest->py_y[0] > 0)
        l->scale = newest->s_y[0] / newest->py_y[0];
    else
        forget(l);
}

static void choose_weights(lbfgs *l)
{
    double alpha[PAIRS];
    for (int j = 0; j < l->pairs; j++) {
        const pair *p = &l->pair[j];
        double sum = p->s_g;
        for (int k = 0; k < j; k++)
            sum -= alpha[k] * p->s_y[k];
        alpha[j] = sum / p->s_y[j];
    }
    for (int j = l->pairs - 1; j >= 0; j--) {
        pair *p = &l->pair[j];
        double sum = p->py_g;
        for (int k = 0; k < l->pairs; k++)
            sum -= alpha[k] * (k <= j ? p->py_y[k] : l->pair[k].py_y[j]);
        sum *= l->scale;
        for (int k = j + 1; k < l->pairs; k++)
            sum -= l->pair[k].s_weight * l->pair[k].s_y[j];
        p->s_weight = (real)(sum / p->s_y[j] - alpha[j]);
        p->py_weight = (real)(l->scale * alpha[j]);
    }
}

/* Takes the step, and begins a pair in place of the oldest. Sums: s g and (P g) g. */
HBIP_KERNEL static void move(void *context, size_t first, size_t count, double *sums)
{
    const lbfgs *l = context;
    real *restrict pg = l->work + first;
    _Alignas(HBIP_ALIGNMENT) real step[HBIP_BLOCK];
    const real scale = (real)l->scale;
    for (size_t i = 0; i < count; i++)
        step[i] = -scale * pg[i];
    for (int j = 0; j < l->pairs; j++) {
        const pair p = l->pair[j];
        for (size_t i = 0; i < count; i++)
            step[i] +=
                p.s_weight * hbip_widen(p.s[first + i]) + p.py_weight * hbip_widen(p.py[first + i]);
    }
    real *restrict x = l->x + first;
    hbip_brief *restrict s = l->pair[PAIRS - 1].s + first;
    hbip_brief *restrict py = l->pair[PAIRS - 1].py + first;
    for (size_t i = 0; i < count; i++) {
        s[i] = hbip_shorten(step[i]);
        py[i] = hbip_shorten(pg[i]);
        x[i] += hbip_widen(s[i]);
    }
    sums[0] += dot(count, s, l->gradient + first);
    sums[1] += dot(count, py, l->gradient + first);
    hbip_image_of(l->base.problem->unknown, count, x, l->work + first);
}

static void begin_pair(lbfgs *l)
{
    double sums[2];
    hbip_for_blocks(l->n, move, l, 2, sums);
    const pair oldest = l->pair[PAIRS - 1];
    for (int j = PAIRS - 1; j > 0; j--)
        l->pair[j] = l->pair[j - 1];
    l->pair[0] = (pair){.s = oldest.s, .py = oldest.py, .s_g = sums[0], .py_g = sums[1]};
    l->pairs += l->pairs < PAIRS;
}

HBIP_KERNEL static void shorten_step(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const lbfgs *l = context;
    real *restrict x = l->x + first;
    hbip_brief *restrict s = l->pair[0].s + first;
    for (size_t i = 0; i < count; i++) {
        x[i] -= (1 - retreat) * hbip_widen(s[i]);
        s[i] = hbip_shorten(retreat * hbip_widen(s[i]));
    }
    hbip_image_of(l->base.problem->unknown, count, x, l->work + first);
}

static hbip_status evaluate(lbfgs *l, hbip_value *value, hbip_error *error)
{
    return hbip_objective(l->base.problem, l->x, l->work, l->gradient, value, error);
}

static hbip_status step(hbip_solver *self, hbip_iterate *iterate, hbip_error *error)
{
    lbfgs *l = (lbfgs *)self;
    update_products(l);
    choose_weights(l);
    const bool steepest = l->pairs == 0;
    begin_pair(l);
    const double before = hbip_total(iterate->value);
    for (;;) {
        const hbip_status status = evaluate(l, &iterate->value, error);
        const double slope = l->pair[0].s_g;
        if (status != HBIP_OK || hbip_total(iterate->value) < before + sufficient_decrease * slope)
            return status;
        /* Retreats end once rounding would hide what the step promises. */
        if (!(fabs(slope) > HBIP_REAL_EPSILON * fabs(before)) || isinf(slope)) {
            iterate->stalled = steepest;
            forget(l);
            return HBIP_OK;
        }
        hbip_for_blocks(l->n, shorten_step, l, 0, NULL);
        l->pair[0].s_g *= retreat;
    }
}

static void to_variable(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const lbfgs *l = context;
    hbip_variable_of(l->base.problem->unknown, count, l->x + first);
    hbip_image_of(l->base.problem->unknown, count, l->x + first, l->work + first);
}

static void to_image(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const lbfgs *l = context;
    hbip_image_of(l->base.problem->unknown, count, l->x + first, l->x + first);
}

static hbip_status start(hbip_solver *self, real *u, hbip_iterate *iterate, hbip_error *error)
{
    lbfgs *l = (lbfgs *)self;
    l->x = u;
    forget(l);
    const hbip_status status =
        hbip_preconditioner_fit(&l->preconditioner, self->problem, u, l->work, l->gradient, error);
    hbip_for_blocks(l->n, to_variable, l, 0, NULL);
    iterate->data_count = l->preconditioner.data_count;
    return status == HBIP_OK ? evaluate(l, &iterate->value, error) : status;
}

static void finish(hbip_solver *self)
{
    hbip_for_blocks(((lbfgs *)self)->n, to_image, self, 0, NULL);
}

static void destroy(hbip_solver *self)
{
    free(self->idle);
    free(self);
}

/* In one piece, which is lent out between solves. The gaps keep the vectors out of each other's
   cache sets. */
static bool allocate_vectors(lbfgs *l)
{
    enum { BRIEF_VECTORS = 1 + 2 * PAIRS, GAP = 4 * HBIP_ALIGNMENT };
    const size_t stride = hbip_round_up(l->n, HBIP_ALIGNMENT) + GAP;
    l->base.idle = hbip_allocate(stride, 2 * sizeof(real) + BRIEF_VECTORS * sizeof(hbip_brief));
    if (!l->base.idle)
        return false;
    l->gradient = l->base.idle;
    l->work = l->gradient + stride;
    hbip_brief *next = l->preconditioner.scale = (hbip_brief *)(l->work + stride);
    for (int j = 0; j < PAIRS; j++) {
        l->pair[j].s = next += stride;
        l->pair[j].py = next += stride;
    }
    return true;
}

hbip_status hbip_lbfgs_create(const hbip_problem *problem, hbip_solver **result, hbip_error *error)
{
    static const hbip_solver_slots slots = {start, step, finish, destroy};
    hbip_status status = hbip_operator_prepare(problem->model, error);
    if (status == HBIP_OK)
        status = hbip_operator_prepare(problem->frame, error);
    if (status != HBIP_OK)
        return status;
    lbfgs *l = calloc(1, sizeof *l);
    if (!l)
        return hbip_out_of_memory(error);
    l->base = (hbip_solver){.slots = &slots, .problem = problem};
    l->n = hbip_operator_inputs(problem->model);
    if (!allocate_vectors(l)) {
        destroy(&l->base);
        return hbip_out_of_memory(error);
    }
    *result = &l->base;
    return HBIP_OK;
}
