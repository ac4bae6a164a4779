#include "objective.h"

#include "parallel.h"

typedef struct {
    const real *x;
    real *gradient;
} chain_pass;

HBIP_KERNEL static void chain_block(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const chain_pass *pass = context;
    const real *restrict x = pass->x + first;
    real *restrict gradient = pass->gradient + first;
    for (size_t i = 0; i < count; i++)
        gradient[i] *= 2 * x[i];
}

static hbip_status add_penalty(const hbip_problem *problem, const real *v, real *gradient,
                               hbip_value *value, hbip_error *error)
{
    return hbip_operator_stream(problem->frame, v, hbip_penalty_gradient(&problem->penalty),
                                HBIP_ADD, gradient, &value->penalty, error);
}

hbip_status hbip_objective(const hbip_problem *problem, const real *x, const real *u,
                           real *gradient, hbip_value *value, hbip_error *error)
{
    hbip_status status = hbip_operator_stream(problem->model, u, hbip_data_gradient(&problem->data),
                                              HBIP_REPLACE, gradient, &value->data, error);
    if (status == HBIP_OK && problem->unknown != HBIP_AMPLITUDE)
        status = add_penalty(problem, u, gradient, value, error);
    if (status != HBIP_OK || problem->unknown == HBIP_SIGNED)
        return status;
    chain_pass pass = {x, gradient};
    hbip_for_blocks(hbip_operator_inputs(problem->model), chain_block, &pass, 0, NULL);
    return problem->unknown == HBIP_AMPLITUDE ? add_penalty(problem, x, gradient, value, error)
                                              : HBIP_OK;
}

HBIP_KERNEL static void square(size_t count, const real *x, real *u)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        u[i] = x[i] * x[i];
}

void hbip_image_of(hbip_unknown unknown, size_t count, const real *x, real *u)
{
    if (unknown == HBIP_SIGNED)
        memmove(u, x, count * sizeof *u);
    else
        square(count, x, u);
}

HBIP_KERNEL static void take_roots(size_t count, real *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = hbip_sqrt(values[i] > 0 ? values[i] : 0);
}

void hbip_variable_of(hbip_unknown unknown, size_t count, real *values)
{
    if (unknown != HBIP_SIGNED)
        take_roots(count, values);
}
