#include "sensitivity.h"

#include "memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

struct hbip_sensitivity {
    const hbip_matrix *matrix;
    /* A times a row of D, and for an operator A' times that. Zero between uses, so that with a
       sparse A no step costs more than the entries that it meets. */
    double *image, *normal;
    double *gram, *work;
};

hbip_status hbip_sensitivity_create(const hbip_matrix *matrix, size_t largest,
                                    hbip_sensitivity **result, hbip_error *error)
{
    hbip_sensitivity *self = malloc(sizeof *self);
    double *memory = hbip_allocate_zeroed(matrix->rows + matrix->columns + largest * (largest + 4),
                                          sizeof *memory);
    if (!self || !memory) {
        free(self);
        free(memory);
        return hbip_out_of_memory(error);
    }
    double *gram = memory + matrix->rows + matrix->columns;
    *self =
        (hbip_sensitivity){matrix, memory, memory + matrix->rows, gram, gram + largest * largest};
    *result = self;
    return HBIP_OK;
}

void hbip_sensitivity_destroy(hbip_sensitivity *self)
{
    if (self)
        free(self->image);
    free(self);
}

static bool has_entries(const hbip_sensitivity *self)
{
    return self->matrix->layout != HBIP_MATRIX_FREE && self->matrix->layout != HBIP_IDENTITY;
}

/* Adds a row of D, through A where it has entries, to `image` or else to `normal`. With `keep` 0,
   it clears what that touched. */
static void spread(hbip_sensitivity *self, const hbip_rows *rows, size_t row, double keep)
{
    for (int64_t k = rows->starts[row]; k < rows->starts[row + 1]; k++) {
        const double value = rows->values[k];
        if (!has_entries(self)) {
            self->normal[rows->indices[k]] = keep * value;
        } else if (value != 0) {
            const hbip_column column = hbip_matrix_column(self->matrix, (size_t)rows->indices[k]);
            for (size_t i = 0; i < column.count; i++) {
                double *entry = self->image + hbip_column_row(column, i);
                *entry = keep * (*entry + value * column.values[i * column.stride]);
            }
        }
    }
}

/* The product of A times this row with A times the row that was spread. */
static double collect(const hbip_sensitivity *self, const hbip_rows *rows, size_t row)
{
    double sum = 0;
    for (int64_t k = rows->starts[row]; k < rows->starts[row + 1]; k++) {
        const double value = rows->values[k];
        if (!has_entries(self)) {
            sum += value * self->normal[rows->indices[k]];
        } else if (value != 0) {
            const hbip_column column = hbip_matrix_column(self->matrix, (size_t)rows->indices[k]);
            double product = 0;
#pragma omp simd reduction(+ : product)
            for (size_t i = 0; i < column.count; i++)
                product +=
                    column.values[i * column.stride] * self->image[hbip_column_row(column, i)];
            sum += value * product;
        }
    }
    return sum;
}

static hbip_status fill_gram(hbip_sensitivity *self, const hbip_rows *rows, size_t first,
                             size_t size, hbip_error *error)
{
    const hbip_matrix *a = self->matrix;
    for (size_t i = 0; i < size; i++) {
        spread(self, rows, first + i, 1);
        if (a->layout == HBIP_MATRIX_FREE) {
            hbip_status status = hbip_matrix_multiply(a, false, self->normal, self->image, error);
            if (status == HBIP_OK)
                status = hbip_matrix_multiply(a, true, self->image, self->normal, error);
            if (status != HBIP_OK)
                return status;
        }
        for (size_t j = 0; j <= i; j++)
            self->gram[i + j * size] = self->gram[j + i * size] = collect(self, rows, first + j);
        if (a->layout == HBIP_MATRIX_FREE)
            memset(self->normal, 0, a->columns * sizeof *self->normal);
        else if (hbip_matrix_is_dense(a))
            memset(self->image, 0, a->rows * sizeof *self->image);
        else
            spread(self, rows, first + i, 0);
    }
    return HBIP_OK;
}

hbip_status hbip_sensitivity_of(hbip_sensitivity *self, const hbip_rows *rows, size_t first,
                                size_t size, const double *factor, double *result,
                                hbip_error *error)
{
    const hbip_status status = fill_gram(self, rows, first, size, error);
    if (status != HBIP_OK)
        return status;
    const int n = (int)size;
    if (factor) {
        cblas_dtrmm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1,
                    factor, n, self->gram, n);
        cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, n, n, 1, factor,
                    n, self->gram, n);
    }
    if (size > 1 && LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'N', 'L', n, self->gram, n, self->work,
                                       self->work + size, 3 * n) != 0)
        return hbip_fail(error, HBIP_NUMERICAL, "the norm of a group's block could not be found");
    const double square = size > 1 ? self->work[size - 1] : self->gram[0];
    *result = square > 0 ? sqrt(square / (double)self->matrix->rows) : 1;
    return HBIP_OK;
}
