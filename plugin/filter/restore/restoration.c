#include "restoration.h"

#include "convolution.h"
#include "lbfgs.h"
#include "mask.h"
#include "memory.h"

#include <stdlib.h>

static hbip_status create_model(hbip_restoration *self, const hbip_psf *psf, hbip_volume volume,
                                hbip_error *error)
{
    hbip_operator **model = &self->problem.model;
    if (psf->values) {
        self->window = hbip_convolution_window(volume.shape, psf->shape);
        return hbip_convolution_create(self->window, psf->values, psf->shape, model, error);
    }
    self->window = hbip_whole_window(volume.shape);
    const bool complete = hbip_summarise(volume).count == hbip_voxels(volume.shape);
    return hbip_mask_create(volume.shape, complete ? NULL : volume.values, model, error);
}

hbip_status hbip_restoration_create(hbip_restoration *self, const hbip_plan *plan,
                                    hbip_volume volume, hbip_error *error)
{
    *self = (hbip_restoration){.problem.data = plan->data};
    self->problem.data.values = volume.values;
    hbip_status status = create_model(self, &plan->psf, volume, error);
    if (status == HBIP_OK)
        status = hbip_prior_create(&plan->prior, &self->problem, error);
    if (status == HBIP_OK)
        status = hbip_lbfgs_create(&self->problem, &self->solver, error);
    if (status != HBIP_OK)
        return status;
    self->u = hbip_allocate(hbip_voxels(self->window.outer), sizeof *self->u);
    return self->u ? HBIP_OK : hbip_out_of_memory(error);
}

static void release_problem(hbip_restoration *self)
{
    hbip_solver_destroy(self->solver);
    hbip_prior_release(&self->problem);
    hbip_operator_destroy(self->problem.model);
    self->solver = NULL;
    self->problem = (hbip_problem){0};
}

void hbip_restoration_finish(hbip_restoration *self, double baseline, float *output)
{
    const double unit = self->problem.data.unit;
    /* First, so that the output's pages can take the place of the solver's. */
    release_problem(self);
    const hbip_shape field = self->window.inner;
#pragma omp parallel for
    for (size_t row = 0; row < field.z * field.y; row++) {
        const float *from = self->u + hbip_window_row(&self->window, row / field.y, row % field.y);
        for (size_t x = 0; x < field.x; x++)
            output[row * field.x + x] = (float)(baseline + unit * from[x]);
    }
}

void hbip_restoration_release(hbip_restoration *self)
{
    release_problem(self);
    free(self->u);
    self->u = NULL;
}
