#include "adapter.h"

#include "memory.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>

enum { POWER_ITERATIONS = 12 };

/* Far above rounding, and far below what a slip in an index or a factor gives. */
static const double adjoint_tolerance = 0.01;

static void scale(size_t count, double factor, float *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(factor * values[i]);
}

/* In double throughout, as A may be in any units. */
static double dot(size_t count, const float *a, const float *b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static hbip_status apply(const hbip_adapter *self, hbip_product *product, const float *from,
                         size_t count, float *to, hbip_error *error)
{
    hbip_error cause = {"the operator failed"};
    const hbip_status status = product(self->own->user, from, to, &cause);
    if (status != HBIP_OK)
        return hbip_fail(error, status, "%s: %s", self->own->name, cause.message);
    scale(count, 1 / self->norm, to);
    return HBIP_OK;
}

static hbip_status forward(hbip_operator *base, const float *u, float *y, hbip_error *error)
{
    const hbip_adapter *self = (hbip_adapter *)base;
    return apply(self, self->own->forward, u, base->sites, y, error);
}

static hbip_status adjoint(hbip_operator *base, const float *y, float *u, hbip_error *error)
{
    const hbip_adapter *self = (hbip_adapter *)base;
    return apply(self, self->own->adjoint, y, hbip_operator_inputs(base), u, error);
}

/* The caller owns the struct, and it holds nothing else. */
static void destroy(hbip_operator *base)
{
    (void)base;
}

static const hbip_operator_slots slots = {
    .forward = forward, .adjoint = adjoint, .destroy = destroy};

/* One step of the power method on `u`, which also tests that (A u, A u) = (u, A'A u). `gain` gets
   |A u| / |u|. */
static hbip_status iterate(hbip_adapter *self, float *u, float *back, float *y, double *gain,
                           hbip_error *error)
{
    const size_t unknowns = hbip_operator_inputs(&self->base);
    const char *name = self->own->name;
    hbip_status status = forward(&self->base, u, y, error);
    if (status != HBIP_OK)
        return status;
    const double energy = dot(self->base.sites, y, y);
    if (!(energy > 0 && isfinite(energy)))
        return hbip_fail(error, HBIP_INVALID, "%s: forward gives %s", name,
                         energy == 0 ? "only zeros" : "values that are not finite");
    *gain = sqrt(energy / dot(unknowns, u, u));
    scale(self->base.sites, 1 / *gain, y);
    status = adjoint(&self->base, y, back, error);
    if (status != HBIP_OK)
        return status;
    const double ratio = dot(unknowns, u, back) * *gain / energy;
    if (!(fabs(ratio - 1) <= adjoint_tolerance))
        return hbip_fail(error, HBIP_INVALID,
                         "%s: adjoint is not the transpose of forward: (u, A'A u) is %.3g times "
                         "(A u, A u)",
                         name, ratio);
    for (size_t i = 0; i < unknowns; i++)
        u[i] = (float)(back[i] / *gain);
    return HBIP_OK;
}

static hbip_status measure(hbip_adapter *self, float *u, float *back, float *y, hbip_error *error)
{
    for (size_t i = 0; i < hbip_operator_inputs(&self->base); i++)
        u[i] = (float)(ldexp((double)hbip_random_bits(i), -64) - 0.5);
    double of_noise = 1;
    hbip_status status = iterate(self, u, back, y, &of_noise, error);
    double largest = of_noise;
    for (int k = 0; k < POWER_ITERATIONS && status == HBIP_OK; k++)
        status = iterate(self, u, back, y, &largest, error);
    self->norm = largest;
    self->column_norm = of_noise / largest;
    return status;
}

hbip_status hbip_adapter_open(hbip_adapter *self, const hbip_custom_operator *own,
                              hbip_error *error)
{
    *self = (hbip_adapter){.base = {.slots = &slots,
                                    .grid = hbip_extent_shape(own->unknown),
                                    .sites = hbip_voxels(hbip_extent_shape(own->data)),
                                    .bands = 1},
                           .own = own,
                           .norm = 1};
    const size_t unknowns = hbip_operator_inputs(&self->base);
    float *u = hbip_allocate(2 * unknowns + self->base.sites, sizeof *u);
    const hbip_status status =
        u ? measure(self, u, u + unknowns, u + 2 * unknowns, error) : hbip_out_of_memory(error);
    free(u);
    return status;
}

hbip_status hbip_adapter_back_project(hbip_adapter *self, const float *y, float *u,
                                      hbip_error *error)
{
    const size_t count = self->base.sites;
    float *predicted = hbip_allocate(count, sizeof *predicted);
    if (!predicted)
        return hbip_out_of_memory(error);
    hbip_status status = adjoint(&self->base, y, u, error);
    if (status == HBIP_OK)
        status = forward(&self->base, u, predicted, error);
    const double energy = status == HBIP_OK ? dot(count, predicted, predicted) : 0;
    if (energy > 0)
        scale(hbip_operator_inputs(&self->base), dot(count, predicted, y) / energy, u);
    free(predicted);
    return status;
}
