#include "analysis.h"

#include "memory.h"
#include "sensitivity.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

/* C may be this far from symmetric, relative to its diagonal, as after a file's rounding. */
static const double asymmetry = 1e-6;

typedef struct {
    int64_t label;
    size_t row;
} labelled_row;

static int by_label(const void *a, const void *b)
{
    const labelled_row *x = a;
    const labelled_row *y = b;
    if (x->label != y->label)
        return x->label < y->label ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

hbip_status hbip_partition_create(size_t rows, const int64_t *labels, hbip_partition *result,
                                  hbip_error *error)
{
    *result = (hbip_partition){0, hbip_allocate(rows + 1, sizeof(size_t)),
                               hbip_allocate(rows, sizeof(size_t))};
    labelled_row *sorted = hbip_allocate(labels ? rows : 0, sizeof *sorted);
    if (!result->starts || !result->members || !sorted) {
        free(sorted);
        return hbip_out_of_memory(error);
    }
    for (size_t i = 0; labels && i < rows; i++)
        sorted[i] = (labelled_row){labels[i], i};
    qsort(sorted, labels ? rows : 0, sizeof *sorted, by_label);
    for (size_t i = 0; i < rows; i++) {
        result->members[i] = labels ? sorted[i].row : i;
        if (!labels || i == 0 || sorted[i].label != sorted[i - 1].label)
            result->starts[result->count++] = i;
    }
    result->starts[result->count] = rows;
    free(sorted);
    return HBIP_OK;
}

void hbip_partition_release(hbip_partition *partition)
{
    free(partition->starts);
    free(partition->members);
}

static int by_index(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Lists the columns that a group touches. `place` is zero before and after. */
static size_t unite_columns(const hbip_rows *d, const hbip_partition *partition, size_t group,
                            int32_t *place, int32_t *columns)
{
    size_t width = 0;
    for (size_t i = partition->starts[group]; i < partition->starts[group + 1]; i++) {
        const size_t row = partition->members[i];
        for (int64_t k = d->starts[row]; k < d->starts[row + 1]; k++)
            if (place[d->indices[k]]++ == 0)
                columns[width++] = d->indices[k];
    }
    for (size_t k = 0; k < width; k++)
        place[columns[k]] = 0;
    return width;
}

static void fill_group(const hbip_rows *d, const hbip_partition *partition, size_t group,
                       const int32_t *columns, hbip_rows *b)
{
    for (size_t i = partition->starts[group]; i < partition->starts[group + 1]; i++) {
        memcpy(b->indices + b->starts[i], columns, hbip_row_width(b, i) * sizeof *columns);
        const size_t row = partition->members[i];
        int64_t at = b->starts[i];
        for (int64_t k = d->starts[row]; k < d->starts[row + 1]; k++) {
            while (b->indices[at] != d->indices[k])
                at++;
            b->values[at] = d->values[k];
        }
    }
}

static hbip_status gather_blocks(const hbip_rows *d, const hbip_partition *partition, hbip_rows *b,
                                 hbip_error *error)
{
    *b = (hbip_rows){d->count, d->columns,
                     .starts = hbip_allocate_zeroed(d->count + 1, sizeof(int64_t))};
    int32_t *place = hbip_allocate_zeroed(2 * d->columns, sizeof *place);
    if (!b->starts || !place) {
        free(place);
        return hbip_out_of_memory(error);
    }
    int32_t *columns = place + d->columns;
    for (size_t j = 0; j < partition->count; j++) {
        const size_t width = unite_columns(d, partition, j, place, columns);
        for (size_t i = partition->starts[j]; i < partition->starts[j + 1]; i++)
            b->starts[i + 1] = b->starts[i] + (int64_t)width;
    }
    const hbip_status status = hbip_rows_allocate_entries(b, error);
    for (size_t j = 0; status == HBIP_OK && j < partition->count; j++) {
        const size_t width = unite_columns(d, partition, j, place, columns);
        if (partition->starts[j + 1] - partition->starts[j] > 1)
            qsort(columns, width, sizeof *columns, by_index);
        fill_group(d, partition, j, columns, b);
    }
    free(place);
    return status;
}

/* The Cholesky factor of the block of C on the rising rows `members`, column-major. */
static hbip_status factor_block(const hbip_rows *c, const size_t *members, size_t size,
                                double *factor, hbip_error *error)
{
    memset(factor, 0, size * size * sizeof *factor);
    for (size_t i = 0; i < size; i++) {
        size_t j = 0;
        for (int64_t k = c->starts[members[i]]; k < c->starts[members[i] + 1]; k++) {
            while (j < size && members[j] != (size_t)c->indices[k])
                j++;
            if (j == size)
                return hbip_fail(error, HBIP_INVALID,
                                 "the covariance C links rows %zu and %zu, which are in different "
                                 "groups",
                                 members[i] + 1, (size_t)c->indices[k] + 1);
            factor[i + j * size] = c->values[k];
        }
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            if (fabs(factor[i + j * size] - factor[j + i * size]) >
                asymmetry * sqrt(fabs(factor[i + i * size] * factor[j + j * size])))
                return hbip_fail(error, HBIP_INVALID,
                                 "the covariance C is not symmetric in rows %zu and %zu",
                                 members[j] + 1, members[i] + 1);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)size, factor, (int)size) != 0)
        return hbip_fail(error, HBIP_INVALID,
                         "the covariance C is not positive definite in the group of row %zu",
                         members[0] + 1);
    return HBIP_OK;
}

typedef struct {
    hbip_rows covariance;
    double *factor;                /* NULL for C = I. */
    hbip_sensitivity *sensitivity; /* NULL for S = I. */
} whitener;

static hbip_status whiten_group(const whitener *w, const hbip_partition *partition, size_t group,
                                double *scale, hbip_rows *b, hbip_error *error)
{
    const size_t first = partition->starts[group];
    const size_t size = partition->starts[group + 1] - first;
    const size_t width = hbip_row_width(b, first);
    double *block = b->values + b->starts[first];
    hbip_status status = HBIP_OK;
    if (w->factor)
        status = factor_block(&w->covariance, partition->members + first, size, w->factor, error);
    if (status == HBIP_OK && w->sensitivity)
        status = hbip_sensitivity_of(w->sensitivity, b, first, size, w->factor, scale, error);
    if (status != HBIP_OK || width == 0)
        return status;
    for (size_t k = 0; w->sensitivity && k < size * width; k++)
        block[k] *= *scale;
    if (w->factor)
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)width,
                    (int)size, 1, w->factor, (int)size, block, (int)width);
    return HBIP_OK;
}

static hbip_status whiten(const hbip_partition *partition, const hbip_matrix *covariance,
                          const hbip_matrix *sensed, double *scales, hbip_rows *b,
                          hbip_error *error)
{
    size_t largest = 0;
    for (size_t j = 0; j < partition->count; j++)
        largest = hbip_larger(largest, partition->starts[j + 1] - partition->starts[j]);
    whitener w = {0};
    hbip_status status = HBIP_OK;
    if (covariance->layout != HBIP_IDENTITY) {
        w.factor = hbip_allocate(largest * largest, sizeof *w.factor);
        status =
            w.factor ? hbip_rows_of(covariance, &w.covariance, error) : hbip_out_of_memory(error);
    }
    if (status == HBIP_OK && sensed)
        status = hbip_sensitivity_create(sensed, largest, &w.sensitivity, error);
    for (size_t j = 0; status == HBIP_OK && (w.factor || sensed) && j < partition->count; j++)
        status = whiten_group(&w, partition, j, scales + j, b, error);
    hbip_sensitivity_destroy(w.sensitivity);
    hbip_rows_release(&w.covariance);
    free(w.factor);
    return status;
}

hbip_status hbip_analysis_create(const hbip_matrix *analysis, const hbip_partition *partition,
                                 const hbip_matrix *covariance, const hbip_matrix *sensed,
                                 double *scales, hbip_rows *result, hbip_error *error)
{
    bool in_order = partition->count == analysis->rows;
    for (size_t i = 0; in_order && i < analysis->rows; i++)
        in_order = partition->members[i] == i;
    hbip_status status = hbip_rows_of(analysis, result, error);
    if (status == HBIP_OK && !in_order) {
        hbip_rows rows = *result;
        status = gather_blocks(&rows, partition, result, error);
        hbip_rows_release(&rows);
    }
    return status == HBIP_OK ? whiten(partition, covariance, sensed, scales, result, error)
                             : status;
}
