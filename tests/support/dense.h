/* A matrix as an operator, written as a user would: only the slots that are required. */
#ifndef HBIP_TEST_DENSE_H
#define HBIP_TEST_DENSE_H

#include "vectors.h"

typedef struct {
    hbip_operator base;
    real *entries;     /* Row by row. */
    size_t calls_left; /* When they run out, every call fails with HBIP_IO. */
} dense;

static inline hbip_status dense_multiply(dense *self, bool transposed, const real *from, real *to,
                                         hbip_error *error)
{
    if (self->calls_left == 0)
        return hbip_fail(error, HBIP_IO, "the matrix is gone");
    self->calls_left--;
    const size_t rows = self->base.sites, columns = self->base.grid.x;
    memset(to, 0, (transposed ? columns : rows) * sizeof *to);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            to[transposed ? j : i] += self->entries[i * columns + j] * from[transposed ? i : j];
    return HBIP_OK;
}

static inline hbip_status dense_forward(hbip_operator *self, const real *input, real *output,
                                        hbip_error *error)
{
    return dense_multiply((dense *)self, false, input, output, error);
}

static inline hbip_status dense_adjoint(hbip_operator *self, const real *output, real *input,
                                        hbip_error *error)
{
    return dense_multiply((dense *)self, true, output, input, error);
}

static inline void dense_destroy(hbip_operator *self)
{
    free(((dense *)self)->entries);
    free(self);
}

/* Seeded entries between `least` and 1. */
static inline dense *dense_create(size_t rows, size_t columns, double least)
{
    static const hbip_operator_slots slots = {
        .forward = dense_forward, .adjoint = dense_adjoint, .destroy = dense_destroy};
    dense *self = malloc(sizeof *self);
    assert_non_null(self);
    *self = (dense){{.slots = &slots, .grid = {{1, 1, columns}}, .sites = rows, .bands = 1},
                    random_vector(rows * columns, least, 1, 77),
                    SIZE_MAX};
    return self;
}

#endif
