/* These run inside parallel loops on a few kilobytes at a time, where BLAS would bring threads of
   its own, and has no sparse form. */
#include "columns.h"

#include "memory.h"
#include "real.h"
#include "shape.h"

#include <stdbool.h>

/* Independent sums, enough to hide the latency of the widest vector additions. */
enum { LANES = 32, TILE = 64 };

HBIP_INLINE double total_of(double sums[LANES])
{
#pragma GCC unroll 5
    for (int width = LANES / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            sums[lane] += sums[lane + width];
    return sums[0];
}

HBIP_KERNEL static double dense_dot(size_t count, const double *a, const double *b)
{
    double sums[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    double sum = total_of(sums);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

HBIP_KERNEL static double dense_subtract(size_t count, const double *restrict a, double factor,
                                         double *restrict b)
{
    double sums[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++) {
            sums[lane] += a[i + lane] * b[i + lane];
            b[i + lane] -= factor * a[i + lane];
        }
    double sum = total_of(sums);
    for (; i < count; i++) {
        sum += a[i] * b[i];
        b[i] -= factor * a[i];
    }
    return sum;
}

double hbip_dense_dot(size_t count, const double *a, const double *b)
{
    return dense_dot(count, a, b);
}

size_t hbip_column_entries(const hbip_matrix *matrix, size_t column)
{
    return matrix->layout == HBIP_CSC
               ? (size_t)(matrix->starts[column + 1] - matrix->starts[column])
               : matrix->rows;
}

double hbip_column_square(const hbip_matrix *matrix, size_t column)
{
    const bool sparse = matrix->layout == HBIP_CSC;
    const size_t first = sparse ? (size_t)matrix->starts[column] : column * matrix->rows;
    const size_t count = hbip_column_entries(matrix, column);
    return dense_dot(count, matrix->values + first, matrix->values + first);
}

double hbip_column_dot(const hbip_matrix *matrix, size_t column, const double *vector)
{
    if (matrix->layout != HBIP_CSC)
        return dense_dot(matrix->rows, matrix->values + column * matrix->rows, vector);
    const int64_t end = matrix->starts[column + 1];
    int64_t k = matrix->starts[column];
    double even = 0;
    double odd = 0;
    for (; k + 1 < end; k += 2) {
        even += matrix->values[k] * vector[matrix->indices[k]];
        odd += matrix->values[k + 1] * vector[matrix->indices[k + 1]];
    }
    return even + odd + (k < end ? matrix->values[k] * vector[matrix->indices[k]] : 0);
}

double hbip_column_subtract(const hbip_matrix *matrix, size_t column, double factor, double *vector)
{
    if (matrix->layout != HBIP_CSC)
        return dense_subtract(matrix->rows, matrix->values + column * matrix->rows, factor, vector);
    double sum = 0;
    for (int64_t k = matrix->starts[column]; k < matrix->starts[column + 1]; k++) {
        const double value = matrix->values[k];
        sum += value * vector[matrix->indices[k]];
        vector[matrix->indices[k]] -= factor * value;
    }
    return sum;
}

double *hbip_column_major_copy(const hbip_matrix *matrix)
{
    const size_t rows = matrix->rows;
    const size_t columns = matrix->columns;
    double *copy = hbip_allocate(rows * columns, sizeof *copy);
    if (!copy)
        return NULL;
#pragma omp parallel for collapse(2)
    for (size_t left = 0; left < columns; left += TILE)
        for (size_t top = 0; top < rows; top += TILE)
            for (size_t j = left; j < hbip_smaller(left + TILE, columns); j++)
                for (size_t i = top; i < hbip_smaller(top + TILE, rows); i++)
                    copy[i + j * rows] = matrix->values[i * columns + j];
    return copy;
}
