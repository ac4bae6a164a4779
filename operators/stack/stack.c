#include "stack.h"

#include "memory.h"

#include <stdlib.h>

typedef struct {
    hbip_operator base;
    size_t channels;
    hbip_band *band;
    real *coefficients; /* Of one channel. */
    hbip_operator *parts[];
} stack;

static hbip_status forward_models(hbip_operator *self, const real *input, real *output,
                                  hbip_error *error)
{
    const stack *s = (stack *)self;
    hbip_status status = HBIP_OK;
    for (size_t c = 0; c < s->channels && status == HBIP_OK; c++) {
        hbip_operator *part = s->parts[c];
        status = part->slots->forward(part, input + c * hbip_operator_inputs(part),
                                      output + c * part->sites, error);
    }
    return status;
}

static hbip_status adjoint_models(hbip_operator *self, const real *output, real *input,
                                  hbip_error *error)
{
    const stack *s = (stack *)self;
    hbip_status status = HBIP_OK;
    for (size_t c = 0; c < s->channels && status == HBIP_OK; c++) {
        hbip_operator *part = s->parts[c];
        status = part->slots->adjoint(part, output + c * part->sites,
                                      input + c * hbip_operator_inputs(part), error);
    }
    return status;
}

static void copy_bands(const hbip_operator *frame, const real *from, size_t from_step, real *to,
                       size_t to_step)
{
    const size_t sites = frame->sites;
#pragma omp parallel for
    for (size_t b = 0; b < frame->bands; b++)
        memcpy(to + b * to_step * sites, from + b * from_step * sites, sites * sizeof *to);
}

static hbip_status analyse(hbip_operator *self, const real *input, real *output, hbip_error *error)
{
    const stack *s = (stack *)self;
    hbip_operator *frame = s->parts[0];
    for (size_t c = 0; c < s->channels; c++) {
        const hbip_status status = frame->slots->forward(
            frame, input + c * hbip_operator_inputs(frame), s->coefficients, error);
        if (status != HBIP_OK)
            return status;
        copy_bands(frame, s->coefficients, 1, output + c * self->sites, s->channels);
    }
    return HBIP_OK;
}

static hbip_status synthesise(hbip_operator *self, const real *output, real *input,
                              hbip_error *error)
{
    const stack *s = (stack *)self;
    hbip_operator *frame = s->parts[0];
    hbip_status status = HBIP_OK;
    for (size_t c = 0; c < s->channels && status == HBIP_OK; c++) {
        copy_bands(frame, output + c * self->sites, s->channels, s->coefficients, 1);
        status = frame->slots->adjoint(frame, s->coefficients,
                                       input + c * hbip_operator_inputs(frame), error);
    }
    return status;
}

static void destroy(hbip_operator *self)
{
    stack *s = (stack *)self;
    free(s->band);
    free(s->coefficients);
    free(s);
}

/* With the first part's outputs. NULL if memory runs out. */
static stack *stack_of(const hbip_operator_slots *slots, hbip_operator *const *parts, size_t count,
                       size_t channels)
{
    stack *s = calloc(1, sizeof *s + count * sizeof(hbip_operator *));
    if (!s)
        return NULL;
    s->base = (hbip_operator){
        .slots = slots, .grid = parts[0]->grid, .sites = parts[0]->sites, .bands = parts[0]->bands};
    s->base.grid.z *= channels;
    s->channels = channels;
    for (size_t c = 0; c < count; c++)
        s->parts[c] = parts[c];
    return s;
}

hbip_status hbip_stack_models(hbip_operator *const *parts, size_t channels, hbip_operator **result,
                              hbip_error *error)
{
    static const hbip_operator_slots slots = {
        .forward = forward_models, .adjoint = adjoint_models, .destroy = destroy};
    stack *s = stack_of(&slots, parts, channels, channels);
    if (!s)
        return hbip_out_of_memory(error);
    s->base.sites *= channels;
    *result = &s->base;
    return HBIP_OK;
}

hbip_status hbip_stack_frame(hbip_operator *frame, size_t channels, hbip_operator **result,
                             hbip_error *error)
{
    static const hbip_operator_slots slots = {
        .forward = analyse, .adjoint = synthesise, .destroy = destroy};
    stack *s = stack_of(&slots, &frame, 1, channels);
    if (!s)
        return hbip_out_of_memory(error);
    s->base.bands *= channels;
    s->base.band = s->band = hbip_allocate(s->base.bands, sizeof *s->band);
    s->coefficients = hbip_allocate(hbip_operator_outputs(frame), sizeof *s->coefficients);
    if (!s->band || !s->coefficients) {
        destroy(&s->base);
        return hbip_out_of_memory(error);
    }
    for (size_t b = 0; b < s->base.bands; b++)
        s->band[b] = frame->band[b / channels];
    *result = &s->base;
    return HBIP_OK;
}
