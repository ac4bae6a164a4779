#include "memory.h"
#include "projector.h"

#include <stdlib.h>

typedef struct {
    hbip_operator base;
    hbip_projector *projector;
} radon;

static double travel(hbip_operator *self, hbip_trip trip)
{
    hbip_projector *projector = ((radon *)self)->projector;
    return projector->run(projector, &trip);
}

static hbip_status forward(hbip_operator *self, const real *input, real *output, hbip_error *error)
{
    (void)error;
    travel(self, (hbip_trip){.volume = input, .kept = output});
    return HBIP_OK;
}

static hbip_status adjoint(hbip_operator *self, const real *output, real *input, hbip_error *error)
{
    (void)error;
    travel(self, (hbip_trip){.given = output, .result = input, .mode = HBIP_REPLACE});
    return HBIP_OK;
}

static hbip_status stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                          hbip_output_mode mode, real *result, double *sum, hbip_error *error)
{
    (void)error;
    *sum = travel(self,
                  (hbip_trip){.volume = input, .rewrite = rewrite, .result = result, .mode = mode});
    return HBIP_OK;
}

static void destroy(hbip_operator *self)
{
    radon *r = (radon *)self;
    r->projector->destroy(r->projector);
    free(r);
}

hbip_status hbip_radon_create(const hbip_scan *scan, hbip_shape grid, hbip_operator **result,
                              hbip_error *error)
{
    static const hbip_operator_slots slots = {
        .forward = forward, .adjoint = adjoint, .stream = stream, .destroy = destroy};
    const hbip_status status = hbip_scan_check(scan, grid, error);
    if (status != HBIP_OK)
        return status;
    radon *r = malloc(sizeof *r);
    hbip_projector *projector = r ? hbip_projector_create(scan, grid) : NULL;
    if (!projector) {
        free(r);
        return hbip_out_of_memory(error);
    }
    const size_t rays = scan->views * scan->rows * scan->detectors;
    *r = (radon){.base = {.slots = &slots, .grid = grid, .sites = rays, .bands = 1},
                 .projector = projector};
    *result = &r->base;
    return HBIP_OK;
}
