#include "coupling.h"

#include "memory.h"
#include "stack.h"

#include <stdlib.h>

static hbip_status stack_operators(hbip_problem *problem, const hbip_restoration *parts,
                                   size_t count, hbip_error *error)
{
    hbip_operator **models = hbip_allocate(count, sizeof(hbip_operator *));
    if (!models)
        return hbip_out_of_memory(error);
    for (size_t c = 0; c < count; c++)
        models[c] = parts[c].problem.model;
    const hbip_status status = hbip_stack_models(models, count, &problem->model, error);
    free(models);
    if (status != HBIP_OK)
        return status;
    return hbip_stack_frame(parts[0].problem.frame, count, &problem->frame, error);
}

static hbip_status couple_penalties(hbip_coupling *self, const hbip_restoration *parts,
                                    size_t count, hbip_error *error)
{
    const size_t bands = self->problem.frame->bands;
    self->precision = hbip_allocate(bands, sizeof *self->precision);
    if (!self->precision)
        return hbip_out_of_memory(error);
    double lambda = 1;
    double eta = 1;
    for (size_t c = 0; c < count; c++) {
        lambda *= pow(parts[c].problem.penalty.lambda, 1 / (double)count);
        eta *= pow(parts[c].problem.penalty.eta, 1 / (double)count);
    }
    for (size_t b = 0; b < bands; b++) {
        const hbip_penalty *own = &parts[b % count].problem.penalty;
        const double stiffness =
            (lambda > 0 ? own->lambda / lambda : 1) * (eta > 0 ? eta / own->eta : 1);
        self->precision[b] = (float)(stiffness * own->precision[b / count]);
    }
    const double root = sqrt((double)count);
    self->problem.penalty =
        (hbip_penalty){root * lambda, root * eta, HBIP_GROUP_SITES, .precision = self->precision};
    return HBIP_OK;
}

/* Photon counts beside a channel with Gaussian noise count as Gaussian too, with the variance that
   their estimate predicts. */
static hbip_status weigh(const hbip_restoration *part, float *weights, hbip_error *error)
{
    const hbip_data_term *data = &part->problem.data;
    hbip_operator *model = part->problem.model;
    const hbip_status status = model->slots->forward(model, part->u, weights, error);
    for (size_t i = 0; i < model->sites && status == HBIP_OK; i++) {
        const double light = fmax(weights[i], 0) + (data->background ? data->background[i] : 0);
        weights[i] = data->likelihood == HBIP_GAUSSIAN ? 1 : (float)(1 / (light + data->shift));
    }
    return status;
}

/* The term has one shift. What a channel has beyond it goes into its data and its background. */
static hbip_status couple_data(hbip_coupling *self, const hbip_restoration *parts, size_t count,
                               hbip_error *error)
{
    hbip_data_term *all = &self->problem.data;
    *all = (hbip_data_term){HBIP_POISSON_GAUSSIAN, .unit = 1, .shift = INFINITY};
    for (size_t c = 0; c < count; c++) {
        all->shift = fmin(all->shift, parts[c].problem.data.shift);
        if (parts[c].problem.data.likelihood == HBIP_GAUSSIAN)
            all->likelihood = HBIP_GAUSSIAN;
    }
    const bool gaussian = all->likelihood == HBIP_GAUSSIAN;
    const size_t sites = parts[0].problem.model->sites;
    all->values = self->values = hbip_allocate(count * sites, sizeof(float));
    all->background = self->background = hbip_allocate(count * sites, sizeof(float));
    all->weights = self->weights = gaussian ? hbip_allocate(count * sites, sizeof(float)) : NULL;
    if (!self->values || !self->background || (gaussian && !self->weights))
        return hbip_out_of_memory(error);

    hbip_status status = HBIP_OK;
    for (size_t c = 0; c < count && status == HBIP_OK; c++) {
        const hbip_data_term *own = &parts[c].problem.data;
        const double excess = gaussian ? 0 : own->shift - all->shift;
        for (size_t i = 0; i < sites; i++) {
            const size_t at = c * sites + i;
            self->values[at] = (float)((own->values[i] - own->offset) / own->unit + excess);
            self->background[at] = (float)((own->background ? own->background[i] : 0) + excess);
        }
        if (gaussian)
            status = weigh(&parts[c], self->weights + c * sites, error);
    }
    return status;
}

hbip_status hbip_coupling_create(hbip_coupling *self, const hbip_restoration *parts, size_t count,
                                 hbip_error *error)
{
    const size_t voxels = hbip_voxels(parts[0].window.outer);
    *self = (hbip_coupling){.problem.unknown = parts[0].problem.unknown,
                            .u = hbip_allocate(count * voxels, sizeof(float))};
    if (!self->u)
        return hbip_out_of_memory(error);
    for (size_t c = 0; c < count; c++)
        memcpy(self->u + c * voxels, parts[c].u, voxels * sizeof(float));
    hbip_status status = stack_operators(&self->problem, parts, count, error);
    if (status == HBIP_OK)
        status = couple_penalties(self, parts, count, error);
    return status == HBIP_OK ? couple_data(self, parts, count, error) : status;
}

void hbip_coupling_release(hbip_coupling *self)
{
    hbip_operator_destroy(self->problem.model);
    hbip_operator_destroy(self->problem.frame);
    free(self->u);
    free(self->values);
    free(self->weights);
    free(self->background);
    free(self->precision);
}
