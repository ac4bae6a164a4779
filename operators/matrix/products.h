/* Checking a matrix, and multiplying by it. The identity must be given its size. */
#ifndef HBIP_PRODUCTS_H
#define HBIP_PRODUCTS_H

#include "hbip/matrix.h"
#include "operator.h"

static inline bool hbip_matrix_is_dense(const hbip_matrix *matrix)
{
    return matrix->layout == HBIP_COLUMN_MAJOR || matrix->layout == HBIP_ROW_MAJOR;
}

/* The length of `values`. */
size_t hbip_matrix_entries(const hbip_matrix *matrix);

/* Its structure and that its entries are finite. Messages call it `name`, and count from 1. */
hbip_status hbip_matrix_check(const hbip_matrix *matrix, const char *name, hbip_error *error);

/* Whichever way it is stored. */
bool hbip_matrix_is_identity(const hbip_matrix *matrix);

/* A column of a dense or CSC matrix: values[k * stride] is in row indices[k], or k without them. */
typedef struct {
    const double *values;
    const int32_t *indices;
    size_t count, stride;
} hbip_column;

hbip_column hbip_matrix_column(const hbip_matrix *matrix, size_t column);

static inline size_t hbip_column_row(hbip_column column, size_t k)
{
    return column.indices ? (size_t)column.indices[k] : k;
}

/* output = M input, or M' input. */
hbip_status hbip_matrix_multiply(const hbip_matrix *matrix, bool transposed, const double *input,
                                 double *output, hbip_error *error);

/* The squared norm of each column. Without entries, an estimate of their mean. */
hbip_status hbip_matrix_column_squares(const hbip_matrix *matrix, double *squares,
                                       hbip_error *error);

/* M or M' as an operator. The matrix's arrays must outlive it. */
hbip_status hbip_matrix_operator_create(const hbip_matrix *matrix, bool transposed,
                                        hbip_operator **result, hbip_error *error);

/* Entry i of a fixed sequence that is spread over (-1, 1) without pattern. */
double hbip_matrix_probe(size_t i);

#endif
