#include "pilot.h"

#include <stdlib.h>

typedef struct {
    const hbip_data_term *data;
    const real *u;
    real *even;
} evening_pass;

/* Anscombe's transform. */
HBIP_KERNEL static void even_out_noise(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const evening_pass pass = *(const evening_pass *)context;
    const bool counting = pass.data->likelihood == HBIP_POISSON_GAUSSIAN;
    const real shift = (real)pass.data->shift;
    for (size_t i = first; i < first + count; i++)
        pass.even[i] = counting ? 2 * hbip_sqrt(pass.u[i] + shift) : pass.u[i];
}

hbip_status hbip_learn_steering(const hbip_solver *solver, hbip_penalty *penalty,
                                const hbip_steering_style *style, const real *u, hbip_error *error)
{
    const hbip_problem *problem = solver->problem;
    hbip_forget_steering(penalty);
    hbip_for_blocks(problem->frame->sites, even_out_noise,
                    &(evening_pass){&problem->data, u, solver->idle}, 0, NULL);
    return hbip_steering_learn(problem->frame, style, solver->idle, &penalty->steering, error);
}

void hbip_forget_steering(hbip_penalty *penalty)
{
    free(penalty->steering);
    penalty->steering = NULL;
}
