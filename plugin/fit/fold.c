#include "fold.h"

#include "memory.h"
#include "model.h"
#include "products.h"
#include "random.h"
#include "triplets.h"

#include <math.h>
#include <stdlib.h>

/* Each run of `count` rows gives one to every fold, so sorted rows are shared out evenly. */
static bool is_held_out(const hbip_fold *fold, size_t row)
{
    return (row + hbip_random_bits(row / fold->count) % fold->count) % fold->count == fold->index;
}

/* places[i] is where row i goes, or negative. */
static hbip_status keep_sparse_rows(const hbip_matrix *from, const int32_t *places, size_t rows,
                                    hbip_matrix *to, hbip_error *error)
{
    hbip_triplets kept = {0};
    for (size_t j = 0; j < from->columns; j++)
        for (int64_t k = from->starts[j]; k < from->starts[j + 1]; k++)
            if (places[from->indices[k]] >= 0)
                hbip_triplets_add(&kept, (size_t)places[from->indices[k]], j, from->values[k]);
    return hbip_triplets_finish(&kept, rows, from->columns, to, error);
}

static hbip_status keep_dense_rows(const hbip_matrix *from, const int32_t *places, size_t rows,
                                   hbip_matrix *to, hbip_error *error)
{
    double *values = hbip_allocate(rows * from->columns, sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    *to = (hbip_matrix){HBIP_COLUMN_MAJOR, rows, from->columns, .values = values};
    const bool by_rows = from->layout == HBIP_ROW_MAJOR;
    for (size_t j = 0; j < from->columns; j++)
        for (size_t i = 0; i < from->rows; i++)
            if (places[i] >= 0)
                *values++ = from->values[by_rows ? i * from->columns + j : i + j * from->rows];
    return HBIP_OK;
}

static hbip_status drop_rows(hbip_fold *fold, double *data, hbip_error *error)
{
    const hbip_regression_problem *whole = fold->whole;
    int32_t *places = hbip_allocate(whole->data_count, sizeof *places);
    if (!places)
        return hbip_out_of_memory(error);
    size_t rows = 0;
    for (size_t i = 0; i < whole->data_count; i++) {
        places[i] = is_held_out(fold, i) ? -1 : (int32_t)rows;
        if (places[i] >= 0)
            data[rows++] = whole->data[i];
    }
    fold->problem.data_count = rows;
    const hbip_status status =
        (whole->matrix.layout == HBIP_CSC ? keep_sparse_rows : keep_dense_rows)(
            &whole->matrix, places, rows, &fold->problem.matrix, error);
    free(places);
    return status;
}

/* Without its row of the identity, a point between two levels or in a small part of a graph would
   have no unique value. So it keeps a faint pull towards the mean of the other rows. */
static hbip_status fade_rows(hbip_fold *fold, double *data, hbip_error *error)
{
    const size_t n = fold->whole->data_count;
    const double *y = fold->whole->data;
    const double kept = (double)(n - fold->held_out);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += is_held_out(fold, i) ? 0 : y[i];
    const double faint = 1e-3, full = sqrt((double)n / kept);
    hbip_triplets diagonal = {0};
    for (size_t i = 0; i < n; i++) {
        const bool held = is_held_out(fold, i);
        hbip_triplets_add(&diagonal, i, i, held ? faint : full);
        data[i] = held ? faint * sum / kept : full * y[i];
    }
    return hbip_triplets_finish(&diagonal, n, n, &fold->problem.matrix, error);
}

hbip_status hbip_fold_create(const hbip_regression_problem *whole, size_t index, size_t count,
                             hbip_fold *fold, hbip_error *error)
{
    double *data = hbip_allocate(whole->data_count, sizeof *data);
    *fold = (hbip_fold){*whole, whole, index, count,
                        .prediction = hbip_allocate(whole->data_count, sizeof *data)};
    fold->problem.matrix = (hbip_matrix){0};
    fold->problem.data = data;
    for (size_t i = 0; i < whole->data_count; i++)
        fold->held_out += is_held_out(fold, i);
    if (!data || !fold->prediction)
        return hbip_out_of_memory(error);
    if (whole->matrix.layout == HBIP_MATRIX_FREE)
        return hbip_fail(error, HBIP_INVALID,
                         "cross-validation needs the rows of A: give lambda or another rule");
    return (whole->matrix.layout == HBIP_IDENTITY ? fade_rows : drop_rows)(fold, data, error);
}

hbip_status hbip_fold_loss(hbip_fold *fold, const double *u, double *loss, hbip_error *error)
{
    const hbip_regression_problem *whole = fold->whole;
    const hbip_matrix matrix = hbip_matrix_sized(whole->matrix, whole->data_count);
    const hbip_status status = hbip_matrix_multiply(&matrix, false, u, fold->prediction, error);
    *loss = 0;
    for (size_t i = 0; !status && i < whole->data_count; i++)
        if (is_held_out(fold, i))
            *loss += pow(whole->data[i] - fold->prediction[i], 2);
    return status;
}

void hbip_fold_release(hbip_fold *fold)
{
    hbip_matrix_release(&fold->problem.matrix);
    free((void *)fold->problem.data);
    free(fold->prediction);
}
