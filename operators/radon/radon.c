#include "memory.h"
#include "projector.h"
#include "ramp.h"

#include <stdlib.h>

/* With fewer, the preconditioner's transforms cost more than they gain. */
enum { MANY_VIEWS = 400 };

typedef struct {
    hbip_operator base;
    hbip_projector *projector;
    hbip_operator *ramp; /* Made when a solver first asks for a preconditioner. */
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

static hbip_status set_preconditioner(hbip_operator *self, const real *response, hbip_error *error)
{
    radon *r = (radon *)self;
    const hbip_status status =
        r->ramp ? HBIP_OK : hbip_inverse_ramp_create(self->grid, &r->ramp, error);
    return status == HBIP_OK ? r->ramp->slots->set_preconditioner(r->ramp, response, error)
                             : status;
}

static void precondition(hbip_operator *self, real *vector)
{
    hbip_operator *ramp = ((radon *)self)->ramp;
    ramp->slots->precondition(ramp, vector);
}

static void destroy(hbip_operator *self)
{
    radon *r = (radon *)self;
    r->projector->destroy(r->projector);
    hbip_operator_destroy(r->ramp);
    free(r);
}

hbip_status hbip_radon_create(const hbip_scan *scan, hbip_shape grid, hbip_operator **result,
                              hbip_error *error)
{
    static const hbip_operator_slots plain = {
        .forward = forward, .adjoint = adjoint, .stream = stream, .destroy = destroy};
    static const hbip_operator_slots preconditioned = {
        forward, adjoint, stream, destroy, set_preconditioner, precondition};
    const hbip_operator_slots *slots = scan->views >= MANY_VIEWS ? &preconditioned : &plain;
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
    *r = (radon){.base = {.slots = slots, .grid = grid, .sites = rays, .bands = 1},
                 .projector = projector};
    *result = &r->base;
    return HBIP_OK;
}
