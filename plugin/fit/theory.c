#include "hbip/theory.h"

#include "memory.h"
#include "products.h"
#include "shape.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

hbip_decomposability hbip_decomposability_of(size_t groups, double eta)
{
    const double c2 = (double)groups * eta / M_SQRT2;
    return (hbip_decomposability){eta / 2, c2, 0, eta > 0 ? c2 * (1 - log(eta)) : 0};
}

/* lambda c2(eta) = lambda^2 / 100 at unit curvature, in units where lambda is 1. */
double hbip_small_eta(size_t groups, double lambda)
{
    const double product = M_SQRT2 / 100 / (double)groups;
    double eta = product;
    for (int step = 0; step < 20; step++)
        eta = product / (2 - log(eta));
    return eta * lambda;
}

/* The form that the approximation term and the term for eta share. */
static double misfit_term(const hbip_bound_setting *s, double a, double b)
{
    return (s->tolerance * (a * a + b * b) + s->lambda * (a + b)) / s->curvature;
}

hbip_bound hbip_bound_of(const hbip_bound_setting *setting)
{
    size_t support = 0;
    double inside = 0, outside = 0;
    for (size_t j = 0; j < setting->groups; j++) {
        const bool large = setting->magnitudes[j] > setting->threshold;
        support += large;
        *(large ? &inside : &outside) += setting->magnitudes[j];
    }
    const hbip_decomposability c = hbip_decomposability_of(setting->groups, setting->eta);
    return (hbip_bound){
        .support = support,
        .estimation = pow(setting->lambda / setting->curvature, 2) * (double)support,
        .approximation = misfit_term(setting, outside, 0),
        .smoothing =
            misfit_term(setting, (c.c1_lower + c.c1_upper) * inside, c.c2_lower + c.c2_upper),
        .eta_is_small = setting->eta < 0.5,
        .tolerance_is_small =
            sqrt(setting->tolerance * (double)support) <= sqrt(setting->curvature) / 32};
}

/* Column by column, from products with unit vectors, which every layout has. */
static hbip_status expand(const hbip_matrix *matrix, bool transposed, double *dense,
                          hbip_error *error)
{
    const size_t rows = transposed ? matrix->columns : matrix->rows;
    const size_t columns = transposed ? matrix->rows : matrix->columns;
    double *unit = hbip_allocate_zeroed(columns, sizeof *unit);
    hbip_status status = unit ? HBIP_OK : hbip_out_of_memory(error);
    for (size_t j = 0; !status && j < columns; j++) {
        unit[j] = 1;
        status = hbip_matrix_multiply(matrix, transposed, unit, dense + j * rows, error);
        unit[j] = 0;
    }
    free(unit);
    return status;
}

static hbip_status singular_values(const hbip_matrix *matrix, double *values, hbip_error *error)
{
    double *dense = hbip_allocate(matrix->rows * matrix->columns, sizeof *dense);
    hbip_status status = dense ? expand(matrix, matrix->rows < matrix->columns, dense, error)
                               : hbip_out_of_memory(error);
    const lapack_int m = (lapack_int)hbip_larger(matrix->rows, matrix->columns);
    const lapack_int d = (lapack_int)hbip_smaller(matrix->rows, matrix->columns);
    if (!status && LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', m, d, dense, m, values, NULL, 1, NULL, 1))
        status = hbip_fail(error, HBIP_NUMERICAL, "the singular values of D could not be computed");
    free(dense);
    return status;
}

hbip_status hbip_conditioning_of(const hbip_matrix *matrix, hbip_conditioning *result,
                                 hbip_error *error)
{
    *result = (hbip_conditioning){matrix->columns, 1, 1, 1};
    if (matrix->layout == HBIP_IDENTITY)
        return HBIP_OK;
    const size_t count = hbip_smaller(matrix->rows, matrix->columns);
    if (count == 0 || matrix->rows * matrix->columns > HBIP_CONDITIONING_LIMIT)
        return hbip_fail(error, HBIP_INVALID,
                         "D is %zu x %zu, and its condition number is computed for 1 to %d entries",
                         matrix->rows, matrix->columns, HBIP_CONDITIONING_LIMIT);
    if (hbip_matrix_check(matrix, "D", error))
        return HBIP_INVALID;
    double *values = hbip_allocate(count, sizeof *values);
    const hbip_status status =
        values ? singular_values(matrix, values, error) : hbip_out_of_memory(error);
    if (!status) {
        const double rounding =
            values[0] * DBL_EPSILON * (double)hbip_larger(matrix->rows, matrix->columns);
        size_t rank = count;
        while (rank > 0 && values[rank - 1] <= rounding)
            rank--;
        const double smallest = rank ? values[rank - 1] : 0;
        *result = (hbip_conditioning){rank, values[0], smallest, values[0] / smallest};
    }
    free(values);
    return status;
}
