#include "rows.h"

#include "graph.h"
#include "memory.h"

#include <stdlib.h>

/* Counts the column's entries in starts[row + 2] if there is no room for them yet. Otherwise it
   stores them at starts[row + 1], which moves on. */
static void take_column(hbip_column column, size_t index, hbip_rows *rows)
{
    for (size_t k = 0; k < column.count; k++) {
        const double value = column.values[k * column.stride];
        const size_t row = hbip_column_row(column, k);
        if (value == 0)
            continue;
        if (!rows->values) {
            rows->starts[row + 2]++;
        } else {
            rows->indices[rows->starts[row + 1]] = (int32_t)index;
            rows->values[rows->starts[row + 1]++] = value;
        }
    }
}

static hbip_status take_products(const hbip_matrix *matrix, hbip_rows *rows, hbip_error *error)
{
    double *unit = hbip_allocate_zeroed(matrix->columns + matrix->rows, sizeof *unit);
    if (!unit)
        return hbip_out_of_memory(error);
    double *image = unit + matrix->columns;
    hbip_status status = HBIP_OK;
    for (size_t j = 0; status == HBIP_OK && j < matrix->columns; j++) {
        unit[j] = 1;
        status = hbip_matrix_multiply(matrix, false, unit, image, error);
        unit[j] = 0;
        if (status == HBIP_OK)
            take_column((hbip_column){image, NULL, matrix->rows, 1}, j, rows);
    }
    free(unit);
    return status;
}

static hbip_status take_columns(const hbip_matrix *matrix, hbip_rows *rows, hbip_error *error)
{
    if (matrix->layout == HBIP_MATRIX_FREE)
        return take_products(matrix, rows, error);
    for (size_t j = 0; j < matrix->columns; j++)
        take_column(matrix->layout == HBIP_IDENTITY
                        ? (hbip_column){&(double){1}, &(int32_t){(int32_t)j}, 1, 1}
                        : hbip_matrix_column(matrix, j),
                    j, rows);
    return HBIP_OK;
}

static hbip_status allocate_entries(hbip_rows *rows, size_t entries, hbip_error *error)
{
    rows->indices = hbip_allocate(entries, sizeof *rows->indices);
    rows->values = hbip_allocate_zeroed(entries, sizeof *rows->values);
    return rows->indices && rows->values ? HBIP_OK : hbip_out_of_memory(error);
}

hbip_status hbip_rows_allocate_entries(hbip_rows *rows, hbip_error *error)
{
    return allocate_entries(rows, hbip_rows_entries(rows), error);
}

hbip_status hbip_rows_of(const hbip_matrix *matrix, hbip_rows *result, hbip_error *error)
{
    if (hbip_matrix_graph(matrix))
        return hbip_graph_rows(hbip_matrix_graph(matrix), result, error);
    *result = (hbip_rows){matrix->rows, matrix->columns,
                          .starts = hbip_allocate_zeroed(matrix->rows + 2, sizeof(int64_t))};
    if (!result->starts)
        return hbip_out_of_memory(error);
    hbip_status status = take_columns(matrix, result, error);
    for (size_t i = 0; i < matrix->rows; i++)
        result->starts[i + 2] += result->starts[i + 1];
    if (status == HBIP_OK)
        status = allocate_entries(result, (size_t)result->starts[matrix->rows + 1], error);
    return status == HBIP_OK ? take_columns(matrix, result, error) : status;
}

void hbip_rows_release(hbip_rows *rows)
{
    free(rows->starts);
    free(rows->indices);
    free(rows->values);
    *rows = (hbip_rows){0};
}
