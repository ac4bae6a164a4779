#include "extrapolation.h"

#include "columns.h"
#include "memory.h"
#include "shape.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH = HBIP_EXTRAPOLATION_DEPTH };

/* Successive steps are nearly parallel. This keeps their products positive definite. */
static const double ridge = 1e-12;

bool hbip_extrapolation_reset(hbip_extrapolation *self, size_t length)
{
    if (length > self->capacity || !self->iterates) {
        free(self->iterates);
        self->capacity = 2 * length;
        self->iterates = hbip_allocate(self->capacity, sizeof(double[2][DEPTH]));
    }
    if (!self->iterates)
        return false;
    self->steps = self->iterates + DEPTH * length;
    self->length = length;
    self->count = 0;
    return true;
}

double *hbip_extrapolation_iterate(const hbip_extrapolation *self)
{
    return self->iterates + self->count % DEPTH * self->length;
}

double *hbip_extrapolation_step(const hbip_extrapolation *self)
{
    return self->steps + self->count % DEPTH * self->length;
}

double hbip_extrapolation_record(hbip_extrapolation *self)
{
    const double *step = hbip_extrapolation_step(self);
    const size_t slot = self->count++ % DEPTH;
    for (size_t k = 0; k < hbip_smaller(self->count, DEPTH); k++)
        self->products[slot][k] = self->products[k][slot] =
            hbip_dense_dot(self->length, step, self->steps + k * self->length);
    return sqrt(self->products[slot][slot]);
}

bool hbip_extrapolate(const hbip_extrapolation *self, double *guess)
{
    const size_t held = hbip_smaller(self->count, DEPTH);
    double system[DEPTH][DEPTH];
    double weights[DEPTH];
    memcpy(system, self->products, sizeof system);
    for (size_t k = 0; k < held; k++) {
        system[k][k] *= 1 + ridge;
        weights[k] = 1;
    }
    const lapack_int order = (lapack_int)held;
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', order, 1, system[0], DEPTH, weights, DEPTH) != 0)
        return false;
    double total = 0;
    for (size_t k = 0; k < held; k++)
        total += weights[k];

    /* Differences from the last iterate lose no digits to large weights. */
    const double *last = self->iterates + (self->count - 1) % DEPTH * self->length;
    memset(guess, 0, self->length * sizeof *guess);
    for (size_t k = 0; k < held; k++) {
        const double *iterate = self->iterates + k * self->length;
        const double weight = weights[k] / total;
        for (size_t i = 0; i < self->length; i++)
            guess[i] += weight * (iterate[i] - last[i]);
    }
    for (size_t i = 0; i < self->length; i++)
        guess[i] += last[i];
    return isfinite(total) && total > 0;
}

void hbip_extrapolation_release(hbip_extrapolation *self)
{
    free(self->iterates);
}
