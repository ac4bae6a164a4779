/* The update of IAS by conjugate gradients from u = 0, ended by the discrepancy principle. */
#include "newton_system.h"

#include "parallel.h"

enum { MAX_ITERATIONS = 1000 };

/* The relative change of the coefficients that ends the solve. */
static const double least_change = 1e-4;

/* Shortens the step that would take the data term below the discrepancy, so that u depends
   continuously on theta and the outer iteration can settle. */
static double limit(void *context, double length)
{
    hbip_system *self = context;
    const real *weighted = self->image + self->data;
    double excess = -self->settings.discrepancy;
    for (size_t i = 0; i < self->data; i++)
        if (self->weight[i] > 0)
            excess += (double)self->misfit[i] * self->misfit[i] / (2 * self->weight[i]);
    const double descent = -hbip_dot(self->data, self->misfit, self->image);
    const double square =
        descent * descent - 2 * excess * hbip_dot(self->data, weighted, self->image);
    if (excess <= 0)
        return 0;
    if (descent > 0 && square > 0)
        length = fmin(length, 2 * excess / (descent + sqrt(square)));
    for (size_t i = 0; i < self->data; i++)
        self->misfit[i] += (real)length * weighted[i];
    return length;
}

/* Sets `step` to the next u itself. */
static hbip_status solve(hbip_system *self, hbip_error *error)
{
    hbip_operator *model = self->problem->model;
    hbip_clear(self->misfit, self->data * sizeof(real));
    hbip_rewrite_run(hbip_data_gradient(&self->problem->data), self->misfit, 0, self->data);
    hbip_status status = model->slots->adjoint(model, self->misfit, self->residual, error);
    if (status != HBIP_OK)
        return status;
    for (size_t i = 0; i < self->unknowns; i++)
        self->residual[i] = -self->residual[i];
    const hbip_equations equations = {self->unknowns, hbip_system_multiply,
                                      hbip_system_precondition, limit, self};
    const hbip_accuracy accuracy = {MAX_ITERATIONS, pow(HBIP_REAL_EPSILON, 0.75), INFINITY};
    status = hbip_conjugate_gradients(&equations, accuracy, self->residual, self->step,
                                      self->scratch, error);
    for (size_t i = 0; self->problem->unknown == HBIP_NONNEGATIVE && i < self->unknowns; i++)
        self->step[i] = self->step[i] > 0 ? self->step[i] : 0;
    return status;
}

/* These updates minimise nothing, and may cycle. So u takes less of them whenever they turn back.
 */
static void relax(hbip_system *self, real *u)
{
    real *update = self->step;
    for (size_t i = 0; i < self->unknowns; i++)
        update[i] -= u[i];
    if (self->relaxation == 0)
        self->relaxation = 1;
    else if (hbip_dot(self->unknowns, update, self->last_update) < 0)
        self->relaxation /= 2;
    else
        self->relaxation = fmin(1.1 * self->relaxation, 1);
    for (size_t i = 0; i < self->unknowns; i++) {
        u[i] += (real)self->relaxation * update[i];
        self->last_update[i] = update[i];
    }
}

hbip_status hbip_morozov_step(hbip_system *self, real *u, bool *settled, hbip_error *error)
{
    hbip_status status = hbip_system_linearise(self, u, error);
    if (status == HBIP_OK)
        status = solve(self, error);
    if (status != HBIP_OK)
        return status;
    relax(self, u);
    status = hbip_system_analyse(self->problem, self->step, self->change, error);
    const size_t count = self->coefficients;
    *settled = self->relaxation * sqrt(hbip_dot(count, self->change, self->change)) <=
               least_change * sqrt(hbip_dot(count, self->z, self->z));
    return status;
}
