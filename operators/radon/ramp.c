#include "ramp.h"

#include "convolution.h"
#include "memory.h"

#include <stdlib.h>

/* The transform of r^(-3/2) is |k|^(-1/2). On a lattice that needs -4 zeta(3/4) beta(3/4) at r = 0.
   Cutting it off at the grid's radius gives frequency 0 about its weight in A'A. */
static const double at_origin = 10.08;

static double tap_at(double distance, double radius)
{
    return distance == 0 ? at_origin : distance <= radius ? 1 / (distance * sqrt(distance)) : 0;
}

hbip_status hbip_inverse_ramp_create(hbip_shape grid, hbip_operator **result, hbip_error *error)
{
    const size_t radius = hbip_smaller(grid.y, grid.x) / 2;
    const hbip_shape shape = {{1, 2 * radius + 1, 2 * radius + 1}};
    float *taps = hbip_allocate(hbip_voxels(shape), sizeof *taps);
    if (!taps)
        return hbip_out_of_memory(error);
    double total = 0;
    for (size_t y = 0; y < shape.y; y++)
        for (size_t x = 0; x < shape.x; x++) {
            const double dy = (double)y - (double)radius;
            const double dx = (double)x - (double)radius;
            const double tap = tap_at(sqrt(dy * dy + dx * dx), (double)radius);
            taps[hbip_index(shape, 0, y, x)] = (float)tap;
            total += tap;
        }
    for (size_t i = 0; i < hbip_voxels(shape); i++)
        taps[i] /= (float)total;
    const hbip_status status = hbip_cyclic_convolution_create(grid, taps, shape, result, error);
    free(taps);
    return status;
}
