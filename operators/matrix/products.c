#include "products.h"

#include "memory.h"
#include "random.h"

#include <cblas.h>
#include <stdlib.h>

size_t hbip_matrix_entries(const hbip_matrix *matrix)
{
    if (matrix->layout == HBIP_CSC)
        return (size_t)matrix->starts[matrix->columns];
    return hbip_matrix_is_dense(matrix) ? matrix->rows * matrix->columns : 0;
}

hbip_column hbip_matrix_column(const hbip_matrix *matrix, size_t column)
{
    if (matrix->layout == HBIP_COLUMN_MAJOR)
        return (hbip_column){matrix->values + column * matrix->rows, NULL, matrix->rows, 1};
    if (matrix->layout == HBIP_ROW_MAJOR)
        return (hbip_column){matrix->values + column, NULL, matrix->rows, matrix->columns};
    const int64_t first = matrix->starts[column];
    return (hbip_column){matrix->values + first, matrix->indices + first,
                         (size_t)(matrix->starts[column + 1] - first), 1};
}

static bool is_well_compressed(const hbip_matrix *matrix)
{
    if (!matrix->starts || matrix->starts[0] != 0)
        return false;
    for (size_t j = 0; j < matrix->columns; j++)
        if (matrix->starts[j + 1] < matrix->starts[j])
            return false;
    if (hbip_matrix_entries(matrix) > 0 && !matrix->indices)
        return false;
    for (size_t j = 0; j < matrix->columns; j++) {
        int32_t last = -1;
        for (int64_t k = matrix->starts[j]; k < matrix->starts[j + 1]; k++) {
            if (matrix->indices[k] <= last || (size_t)matrix->indices[k] >= matrix->rows)
                return false;
            last = matrix->indices[k];
        }
    }
    return true;
}

HBIP_KERNEL static bool all_finite(size_t count, const double *values)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += 0 * values[k];
    return sum == 0;
}

static hbip_status check_entries(const hbip_matrix *matrix, const char *name, hbip_error *error)
{
    if (hbip_matrix_entries(matrix) > 0 && !matrix->values)
        return hbip_fail(error, HBIP_INVALID, "%s has no values", name);
    if (all_finite(hbip_matrix_entries(matrix), matrix->values))
        return HBIP_OK;
    for (size_t j = 0; j < matrix->columns; j++) {
        const hbip_column column = hbip_matrix_column(matrix, j);
        for (size_t k = 0; k < column.count; k++)
            if (!isfinite(column.values[k * column.stride]))
                return hbip_fail(error, HBIP_INVALID, "%s holds %s in row %zu, column %zu", name,
                                 isnan(column.values[k * column.stride]) ? "NaN" : "an infinity",
                                 hbip_column_row(column, k) + 1, j + 1);
    }
    return HBIP_OK;
}

hbip_status hbip_matrix_check(const hbip_matrix *matrix, const char *name, hbip_error *error)
{
    if (matrix->rows == 0 || matrix->columns == 0)
        return hbip_fail(error, HBIP_INVALID, "%s is empty", name);
    if (matrix->rows > INT32_MAX || matrix->columns > INT32_MAX)
        return hbip_fail(error, HBIP_INVALID, "%s has more than %d rows or columns", name,
                         INT32_MAX);
    if (matrix->layout == HBIP_CSC && !is_well_compressed(matrix))
        return hbip_fail(error, HBIP_INVALID,
                         "%s is not in CSC form: its starts and rows must rise, within its shape",
                         name);
    if (matrix->layout == HBIP_MATRIX_FREE &&
        (!matrix->map || hbip_operator_outputs(matrix->map) != matrix->rows ||
         hbip_operator_inputs(matrix->map) != matrix->columns))
        return hbip_fail(error, HBIP_INVALID, "the operator given for %s is not %zu x %zu", name,
                         matrix->rows, matrix->columns);
    return check_entries(matrix, name, error);
}

bool hbip_matrix_is_identity(const hbip_matrix *matrix)
{
    if (matrix->layout == HBIP_IDENTITY)
        return true;
    if (matrix->layout == HBIP_MATRIX_FREE || matrix->rows != matrix->columns)
        return false;
    for (size_t j = 0; j < matrix->columns; j++) {
        const hbip_column column = hbip_matrix_column(matrix, j);
        bool found = false;
        for (size_t k = 0; k < column.count; k++) {
            const bool diagonal = hbip_column_row(column, k) == j;
            if (column.values[k * column.stride] != (diagonal ? 1 : 0))
                return false;
            found = found || diagonal;
        }
        if (!found)
            return false;
    }
    return true;
}

static void scatter_columns(const hbip_matrix *matrix, const double *input, double *output)
{
    memset(output, 0, matrix->rows * sizeof *output);
    for (size_t j = 0; j < matrix->columns; j++)
        for (int64_t k = matrix->starts[j]; k < matrix->starts[j + 1]; k++)
            output[matrix->indices[k]] += matrix->values[k] * input[j];
}

static void gather_columns(const hbip_matrix *matrix, const double *input, double *output)
{
    for (size_t j = 0; j < matrix->columns; j++) {
        double sum = 0;
        for (int64_t k = matrix->starts[j]; k < matrix->starts[j + 1]; k++)
            sum += matrix->values[k] * input[matrix->indices[k]];
        output[j] = sum;
    }
}

hbip_status hbip_matrix_multiply(const hbip_matrix *matrix, bool transposed, const double *input,
                                 double *output, hbip_error *error)
{
    const bool by_rows = matrix->layout == HBIP_ROW_MAJOR;
    hbip_operator *map = matrix->map;
    if (matrix->layout == HBIP_MATRIX_FREE)
        return (transposed ? map->slots->adjoint : map->slots->forward)(map, input, output, error);
    if (matrix->layout == HBIP_IDENTITY)
        memcpy(output, input, matrix->rows * sizeof *output);
    else if (matrix->layout == HBIP_CSC)
        (transposed ? gather_columns : scatter_columns)(matrix, input, output);
    else
        cblas_dgemv(by_rows ? CblasRowMajor : CblasColMajor, transposed ? CblasTrans : CblasNoTrans,
                    (int)matrix->rows, (int)matrix->columns, 1, matrix->values,
                    (int)(by_rows ? matrix->columns : matrix->rows), input, 1, 0, output, 1);
    return HBIP_OK;
}

double hbip_matrix_probe(size_t i)
{
    return (double)(hbip_random_bits(i) >> 11) * DBL_EPSILON - 1;
}

static hbip_status estimate_squares(const hbip_matrix *matrix, double *squares, hbip_error *error)
{
    double *image = hbip_allocate(matrix->rows, sizeof *image);
    if (!image)
        return hbip_out_of_memory(error);
    for (size_t j = 0; j < matrix->columns; j++)
        squares[j] = copysign(1, hbip_matrix_probe(j));
    const hbip_status status = hbip_matrix_multiply(matrix, false, squares, image, error);
    const double total = status == HBIP_OK ? cblas_ddot((int)matrix->rows, image, 1, image, 1) : 0;
    for (size_t j = 0; j < matrix->columns; j++)
        squares[j] = total > 0 ? total / (double)matrix->columns : 1;
    free(image);
    return status;
}

hbip_status hbip_matrix_column_squares(const hbip_matrix *matrix, double *squares,
                                       hbip_error *error)
{
    if (matrix->layout == HBIP_MATRIX_FREE || matrix->layout == HBIP_IDENTITY)
        return estimate_squares(matrix, squares, error);
    for (size_t j = 0; j < matrix->columns; j++) {
        const hbip_column c = hbip_matrix_column(matrix, j);
        squares[j] = cblas_ddot((int)c.count, c.values, (int)c.stride, c.values, (int)c.stride);
    }
    return HBIP_OK;
}

typedef struct {
    hbip_operator base;
    hbip_matrix matrix;
    bool transposed;
} matrix_operator;

static hbip_status forward(hbip_operator *base, const real *input, real *output, hbip_error *error)
{
    const matrix_operator *self = (matrix_operator *)base;
    return hbip_matrix_multiply(&self->matrix, self->transposed, input, output, error);
}

static hbip_status adjoint(hbip_operator *base, const real *output, real *input, hbip_error *error)
{
    const matrix_operator *self = (matrix_operator *)base;
    return hbip_matrix_multiply(&self->matrix, !self->transposed, output, input, error);
}

static void destroy(hbip_operator *base)
{
    free(base);
}

hbip_status hbip_matrix_operator_create(const hbip_matrix *matrix, bool transposed,
                                        hbip_operator **result, hbip_error *error)
{
    static const hbip_operator_slots slots = {forward, adjoint, .destroy = destroy};
    matrix_operator *self = malloc(sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    const hbip_operator base = {.slots = &slots,
                                .grid = {{1, 1, transposed ? matrix->rows : matrix->columns}},
                                .sites = transposed ? matrix->columns : matrix->rows,
                                .bands = 1};
    *self = (matrix_operator){base, *matrix, transposed};
    *result = &self->base;
    return HBIP_OK;
}
