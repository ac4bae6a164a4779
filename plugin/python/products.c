#include "bridge.h"
#include "operator.h"

#include <stdlib.h>

typedef struct {
    hbip_operator base;
    hbip_product *forward, *adjoint;
} products;

static hbip_status explain(hbip_status status, hbip_error *error)
{
    return status ? hbip_fail(error, status, "the operator failed") : HBIP_OK;
}

static hbip_status apply_forward(hbip_operator *self, const double *input, double *output,
                                 hbip_error *error)
{
    return explain(((products *)self)->forward(input, output), error);
}

static hbip_status apply_adjoint(hbip_operator *self, const double *output, double *input,
                                 hbip_error *error)
{
    return explain(((products *)self)->adjoint(output, input), error);
}

static void destroy(hbip_operator *self)
{
    free(self);
}

hbip_operator *hbip_products_create(size_t rows, size_t columns, hbip_product *forward,
                                    hbip_product *adjoint)
{
    static const hbip_operator_slots slots = {
        .forward = apply_forward, .adjoint = apply_adjoint, .destroy = destroy};
    products *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (products){
        {.slots = &slots, .grid = {{1, 1, columns}}, .sites = rows, .bands = 1}, forward, adjoint};
    return &made->base;
}

void hbip_products_destroy(hbip_operator *map)
{
    hbip_operator_destroy(map);
}
