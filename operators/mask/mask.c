#include "mask.h"

#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

typedef struct {
    hbip_operator base;
    const real *seen;
} mask;

typedef struct {
    const real *seen, *input;
    hbip_rewrite rewrite; /* Optional. */
    hbip_output_mode mode;
    real *result;
} mask_pass;

HBIP_KERNEL static void hide(size_t count, const real *restrict seen, real *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = isfinite(seen[i]) ? values[i] : 0;
}

static void pass_block(void *context, size_t first, size_t count, double *sums)
{
    const mask_pass *pass = context;
    _Alignas(HBIP_ALIGNMENT) real values[HBIP_BLOCK];
    memcpy(values, pass->input + first, count * sizeof *values);
    if (pass->rewrite.apply) {
        if (pass->seen)
            hide(count, pass->seen + first, values);
        sums[0] += hbip_rewrite_run(pass->rewrite, values, first, count);
    }
    if (pass->seen)
        hide(count, pass->seen + first, values);
    hbip_deliver(count, values, pass->mode, pass->result + first);
}

static hbip_status stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                          hbip_output_mode mode, real *result, double *sum, hbip_error *error)
{
    (void)error;
    mask_pass pass = {((mask *)self)->seen, input, rewrite, mode, result};
    hbip_for_blocks(self->sites, pass_block, &pass, 1, sum);
    return HBIP_OK;
}

static hbip_status apply(hbip_operator *self, const real *from, real *to, hbip_error *error)
{
    double unused = 0;
    return stream(self, from, (hbip_rewrite){0}, HBIP_REPLACE, to, &unused, error);
}

static void destroy(hbip_operator *self)
{
    free(self);
}

hbip_status hbip_mask_create(hbip_shape shape, const real *seen, hbip_operator **result,
                             hbip_error *error)
{
    static const hbip_operator_slots slots = {
        .forward = apply, .adjoint = apply, .stream = stream, .destroy = destroy};
    mask *m = malloc(sizeof *m);
    if (!m)
        return hbip_out_of_memory(error);
    *m = (mask){{.slots = &slots, .grid = shape, .sites = hbip_voxels(shape), .bands = 1}, seen};
    *result = &m->base;
    return HBIP_OK;
}
