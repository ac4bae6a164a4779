#include "operator.h"

#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

hbip_status hbip_operator_prepare(hbip_operator *self, hbip_error *error)
{
    if (self->slots->stream || self->whole)
        return HBIP_OK;
    self->whole = hbip_allocate(hbip_operator_outputs(self) + hbip_operator_inputs(self),
                                sizeof *self->whole);
    return self->whole ? HBIP_OK : hbip_out_of_memory(error);
}

typedef struct {
    const hbip_operator *self;
    hbip_rewrite rewrite;
} whole_pass;

static size_t bands_in_level(const hbip_operator *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->bands && (!self->band || self->band[end].level == self->band[first].level))
        end++;
    return end - first;
}

static void rewrite_sites(void *context, size_t first, size_t count, double *sums)
{
    const whole_pass *pass = context;
    const hbip_operator *self = pass->self;
    hbip_block block = {.stride = self->sites, .first_site = first, .sites = count};
    for (; block.first_band < self->bands; block.first_band += block.bands) {
        block.bands = bands_in_level(self, block.first_band);
        block.values = self->whole + block.first_band * self->sites + first;
        sums[0] += pass->rewrite.apply(pass->rewrite.context, &block);
    }
}

hbip_status hbip_operator_stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                                 hbip_output_mode mode, real *result, double *sum,
                                 hbip_error *error)
{
    if (self->slots->stream)
        return self->slots->stream(self, input, rewrite, mode, result, sum, error);

    hbip_status status = self->slots->forward(self, input, self->whole, error);
    if (status != HBIP_OK)
        return status;
    whole_pass pass = {self, rewrite};
    hbip_for_blocks(self->sites, rewrite_sites, &pass, 1, sum);
    if (!result)
        return HBIP_OK;
    real *synthesis = self->whole + hbip_operator_outputs(self);
    status = self->slots->adjoint(self, self->whole, synthesis, error);
    if (status == HBIP_OK)
        hbip_deliver(hbip_operator_inputs(self), synthesis, mode, result);
    return status;
}

hbip_status hbip_operator_inspect(hbip_operator *self, const real *input, hbip_rewrite inspect,
                                  hbip_error *error)
{
    double unused = 0;
    return hbip_operator_stream(self, input, inspect, HBIP_ADD, NULL, &unused, error);
}

void hbip_operator_destroy(hbip_operator *self)
{
    if (!self)
        return;
    free(self->whole);
    self->slots->destroy(self);
}

double hbip_rewrite_run(hbip_rewrite rewrite, real *values, size_t first_site, size_t sites)
{
    double sum = 0;
    for (size_t done = 0; done < sites; done += HBIP_BLOCK) {
        const hbip_block block = {.values = values + done,
                                  .first_site = first_site + done,
                                  .sites = hbip_smaller(HBIP_BLOCK, sites - done),
                                  .bands = 1};
        sum += rewrite.apply(rewrite.context, &block);
    }
    return sum;
}

HBIP_KERNEL static void add(size_t count, const real *restrict from, real *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] += from[i];
}

void hbip_deliver(size_t count, const real *from, hbip_output_mode mode, real *to)
{
    if (mode == HBIP_ADD)
        add(count, from, to);
    else
        memcpy(to, from, count * sizeof *to);
}
