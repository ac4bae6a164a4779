/* The inverse diagonal of Newton's equations, roughly, from products alone. It takes A to have no
   negative entries, and the frame's bands to be short filters on the image's grid. */
#include "newton_system.h"

#include "parallel.h"

/* The row sums of A' W A are its largest eigenvalues; most of a blur's are far smaller. */
static const real data_share = (real)0.25;

static hbip_status set_row_sums(hbip_system *self, hbip_error *error)
{
    hbip_operator *model = self->problem->model;
    for (size_t i = 0; i < self->unknowns; i++)
        self->work[i] = data_share;
    const hbip_status status = model->slots->forward(model, self->work, self->image, error);
    if (status != HBIP_OK)
        return status;
    for (size_t i = 0; i < self->data; i++)
        self->image[i] *= self->weight[i];
    return model->slots->adjoint(model, self->image, self->diagonal, error);
}

/* Each run of bands adds its filters' energy times the weight of IAS at the same site. */
static hbip_status add_penalty(hbip_system *self, hbip_error *error)
{
    const hbip_shape grid = self->problem->model->grid;
    const hbip_groups *groups = &self->groups;
    hbip_clear(self->work, self->unknowns * sizeof(real));
    self->work[hbip_index(grid, grid.z / 2, grid.y / 2, grid.x / 2)] = 1;
    const hbip_status status = hbip_system_analyse(self->problem, self->work, self->change, error);
    for (size_t r = 0; status == HBIP_OK && r < groups->runs; r++) {
        const real *response = self->change + groups->starts[r] * groups->sites;
        const size_t length = (groups->starts[r + 1] - groups->starts[r]) * groups->sites;
        const real energy = (real)(self->problem->penalty.lambda * M_SQRT1_2 *
                                   hbip_dot(length, response, response));
        const real *theta = self->theta + r * groups->sites;
        for (size_t i = 0; i < hbip_smaller(self->unknowns, groups->sites); i++)
            self->diagonal[i] += energy / theta[i];
    }
    return status;
}

hbip_status hbip_system_fit_diagonal(hbip_system *self, hbip_error *error)
{
    hbip_status status = set_row_sums(self, error);
    for (size_t i = 0; i < self->unknowns; i++)
        self->diagonal[i] = self->diagonal[i] > 0 ? self->diagonal[i] : 0;
    if (status == HBIP_OK)
        status = add_penalty(self, error);
    for (size_t i = 0; i < self->unknowns; i++) {
        const real entry = self->diagonal[i] + (self->barrier ? self->barrier[i] : 0);
        self->diagonal[i] = entry > 0 ? 1 / entry : 1;
    }
    return status;
}
