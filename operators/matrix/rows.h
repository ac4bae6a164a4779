/* A matrix compressed by rows, which owns its arrays. Columns rise within a row. */
#ifndef HBIP_ROWS_H
#define HBIP_ROWS_H

#include "products.h"

typedef struct {
    size_t count, columns;
    int64_t *starts;
    int32_t *indices;
    double *values;
} hbip_rows;

/* The entries that are not zero. An operator, unless it is a grid's (graph.h), is applied to every
   unit vector, twice. Release the result even after a failure. */
hbip_status hbip_rows_of(const hbip_matrix *matrix, hbip_rows *result, hbip_error *error);

/* Allocates `indices` and `values` once `starts` is known. The values are zero. */
hbip_status hbip_rows_allocate_entries(hbip_rows *rows, hbip_error *error);

void hbip_rows_release(hbip_rows *rows);

static inline size_t hbip_row_width(const hbip_rows *rows, size_t row)
{
    return (size_t)(rows->starts[row + 1] - rows->starts[row]);
}

static inline size_t hbip_rows_entries(const hbip_rows *rows)
{
    return (size_t)rows->starts[rows->count];
}

static inline hbip_matrix hbip_rows_transposed(const hbip_rows *rows)
{
    return (hbip_matrix){HBIP_CSC,     rows->columns, rows->count, rows->values,
                         rows->starts, rows->indices, NULL};
}

#endif
