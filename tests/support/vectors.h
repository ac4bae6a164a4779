/* Vectors of `real` for the tests of either precision. Release them with free(). */
#ifndef HBIP_TEST_VECTORS_H
#define HBIP_TEST_VECTORS_H

#include "memory.h"
#include "operator.h"
#include "support.h"

#include <stdlib.h>

#define assert_ok(call) assert_int_equal(call, HBIP_OK)

static inline real *filled(size_t count, double value)
{
    real *vector = hbip_allocate(count + 1, sizeof *vector);
    assert_non_null(vector);
    for (size_t i = 0; i < count; i++)
        vector[i] = (real)value;
    return vector;
}

/* Uniform between `low` and `high`. */
static inline real *random_vector(size_t count, double low, double high, uint64_t seed)
{
    real *vector = filled(count, 0);
    for (size_t i = 0; i < count; i++)
        vector[i] = (real)(low + (high - low) * random_uniform(&seed));
    return vector;
}

static inline double dot(size_t count, const real *a, const real *b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* NaN if either holds one. */
static inline double largest_difference(size_t count, const real *a, const real *b)
{
    double largest = 0;
    for (size_t i = 0; i < count && !isnan(largest); i++)
        if (!(fabs((double)a[i] - b[i]) <= largest))
            largest = fabs((double)a[i] - b[i]);
    return largest;
}

/* These two start from NaN, which exposes an entry that is not written. */
static inline real *forward_of(hbip_operator *op, const real *input)
{
    real *output = filled(hbip_operator_outputs(op), NAN);
    assert_ok(op->slots->forward(op, input, output, NULL));
    return output;
}

static inline real *adjoint_of(hbip_operator *op, const real *output)
{
    real *input = filled(hbip_operator_inputs(op), NAN);
    assert_ok(op->slots->adjoint(op, output, input, NULL));
    return input;
}

#endif
