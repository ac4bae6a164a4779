#include "steering.h"

#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

/* Blurs by [1 2 1] / 4 over which S is averaged in the plane: a Gaussian of 1.7 sites. */
enum { BLURS = 6 };

/* C's largest eigenvalue, less 1. With more, the estimate's noise would keep itself alive. */
static const real anisotropy = 20;

static size_t entry(size_t row, size_t column)
{
    return row * (row + 1) / 2 + column;
}

static real *entries(const hbip_steering *self, size_t row, size_t column)
{
    return self->factor + entry(row, column) * self->sites;
}

static real *slopes(const hbip_steering *self, const hbip_block *block, size_t axis)
{
    return block->values + self->band[axis] * block->stride;
}

static void find_slopes(hbip_steering *self, const hbip_operator *frame)
{
    for (int axis = HBIP_X; axis >= 0; axis--)
        for (size_t b = 0; b < frame->bands; b++) {
            const int *order = frame->band[b].order;
            if (frame->band[b].level == 0 && order[axis] == 1 &&
                order[0] + order[1] + order[2] == 1)
                self->band[self->axes++] = b;
        }
}

static double keep_products(const void *context, const hbip_block *block)
{
    const hbip_steering *self = context;
    for (size_t row = 0; row < self->axes && block->first_band == 0; row++)
        for (size_t column = 0; column <= row; column++) {
            real *product = entries(self, row, column) + block->first_site;
            const real *a = slopes(self, block, row);
            const real *b = slopes(self, block, column);
            for (size_t i = 0; i < block->sites; i++)
                product[i] = a[i] * b[i];
        }
    return 0;
}

HBIP_KERNEL static void blend(size_t count, const real *before, const real *at, const real *after,
                              real *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (before[i] + 2 * at[i] + after[i]) / 4;
}

static void blur_planes(hbip_shape grid, real *values, real *spare)
{
    const size_t n = grid.x;
#pragma omp parallel for
    for (size_t row = 0; row < grid.z * grid.y; row++) {
        const real *at = values + row * n;
        const size_t y = row % grid.y;
        blend(n, y > 0 ? at - n : at, at, y + 1 < grid.y ? at + n : at, spare + row * n);
    }
#pragma omp parallel for
    for (size_t row = 0; row < grid.z * grid.y; row++) {
        const real *at = spare + row * n;
        values[row * n] = at[0];
        values[row * n + n - 1] = at[n - 1];
        if (n > 2)
            blend(n - 2, at, at + 1, at + 2, values + row * n + 1);
    }
}

typedef struct {
    const hbip_steering *self;
    real inverse_square; /* Of the edge. */
} factor_pass;

static void factorise(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const factor_pass *pass = context;
    const hbip_steering *self = pass->self;
    const size_t stored = entry(self->axes, 0);
    for (size_t i = first; i < first + count; i++) {
        real s[6] = {0};
        for (size_t e = 0; e < stored; e++)
            s[e] = pass->inverse_square * self->factor[e * self->sites + i];
        const real trace = s[0] + s[2] + s[5];
        const real k = anisotropy / (1 + trace);
        const real a = 1 / hbip_sqrt(1 + k * s[0]);
        const real yx = k * s[1] * a;
        const real zx = k * s[3] * a;
        const real b = 1 / hbip_sqrt(1 + k * s[2] - yx * yx);
        const real zy = (k * s[4] - zx * yx) * b;
        const real c = 1 / hbip_sqrt(1 + k * s[5] - zx * zx - zy * zy);
        const real inverse[] = {a, -yx * a * b, b, (zy * yx * b - zx) * a * c, -zy * b * c, c};
        for (size_t e = 0; e < stored; e++)
            self->factor[e * self->sites + i] = inverse[e];
        self->factor[stored * self->sites + i] = 1 / hbip_sqrt(hbip_sqrt(1 + k * trace));
    }
}

hbip_status hbip_steering_learn(hbip_steering *self, hbip_operator *frame, const real *estimate,
                                double edge, hbip_error *error)
{
    *self = (hbip_steering){.sites = frame->sites};
    find_slopes(self, frame);
    if (self->axes == 0)
        return HBIP_OK;
    const size_t stored = entry(self->axes, 0);
    self->factor = hbip_allocate((stored + 1) * self->sites, sizeof(real));
    if (!self->factor)
        return hbip_out_of_memory(error);
    real *spare = self->factor + stored * self->sites;
    double unused = 0;
    const hbip_status status = hbip_operator_stream(
        frame, estimate, (hbip_rewrite){keep_products, self}, HBIP_REPLACE, spare, &unused, error);
    for (size_t e = 0; e < stored; e++)
        for (int pass = 0; pass < BLURS; pass++)
            blur_planes(frame->grid, self->factor + e * self->sites, spare);
    factor_pass pass = {self, (real)(1 / (edge * edge))};
    hbip_for_blocks(self->sites, factorise, &pass, 0, NULL);
    return status;
}

HBIP_INLINE void multiply(size_t count, const real *restrict by, real *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= by[i];
}

HBIP_INLINE void add_product(size_t count, const real *restrict a, const real *restrict b,
                             real *restrict sum)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += a[i] * b[i];
}

/* In place, so each row goes before those that it reads. */
HBIP_KERNEL static void steer(const hbip_steering *self, const hbip_block *block, bool transposed)
{
    const size_t n = block->sites;
    for (size_t k = 0; k < self->axes; k++) {
        const size_t row = transposed ? k : self->axes - 1 - k;
        multiply(n, entries(self, row, row) + block->first_site, slopes(self, block, row));
        for (size_t other = transposed ? row + 1 : 0; other < (transposed ? self->axes : row);
             other++) {
            const real *by = transposed ? entries(self, other, row) : entries(self, row, other);
            add_product(n, by + block->first_site, slopes(self, block, other),
                        slopes(self, block, row));
        }
    }
    for (size_t b = 0; b < block->bands; b++) {
        bool slope = false;
        for (size_t k = 0; k < self->axes; k++)
            slope = slope || self->band[k] == b;
        if (!slope)
            multiply(n, entries(self, self->axes, 0) + block->first_site,
                     block->values + b * block->stride);
    }
}

void hbip_steer(const hbip_steering *self, const hbip_block *block, bool transposed)
{
    steer(self, block, transposed);
}
