#include "triplets.h"

#include "memory.h"

#include <stdlib.h>

typedef struct hbip_triplet {
    int32_t row, column;
    double value;
} triplet;

void hbip_triplets_add(hbip_triplets *self, size_t row, size_t column, double value)
{
    if (self->incomplete)
        return;
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        triplet *grown = reallocarray(self->entries, self->capacity, sizeof *grown);
        self->incomplete = !grown;
        if (!grown)
            return;
        self->entries = grown;
    }
    self->entries[self->count++] = (triplet){(int32_t)row, (int32_t)column, value};
}

static int by_row(const void *a, const void *b)
{
    return ((const triplet *)a)->row - ((const triplet *)b)->row;
}

/* Placing the entries in order of row leaves each column sorted. Most files are in such an order.
 */
static bool rows_rise_within_columns(const hbip_triplets *self, int64_t *last_row)
{
    for (const triplet *at = self->entries; at < self->entries + self->count; at++) {
        if (at->row < last_row[at->column])
            return false;
        last_row[at->column] = at->row;
    }
    return true;
}

/* Leaves in ends[j] where column j ends. */
static void scatter(const hbip_triplets *self, size_t columns, int64_t *ends, int32_t *rows,
                    double *values)
{
    for (size_t j = 0; j <= columns; j++)
        ends[j] = 0;
    for (size_t k = 0; k < self->count; k++)
        ends[self->entries[k].column + 1]++;
    for (size_t j = 0; j < columns; j++)
        ends[j + 1] += ends[j];
    for (size_t k = 0; k < self->count; k++) {
        const int64_t place = ends[self->entries[k].column]++;
        rows[place] = self->entries[k].row;
        values[place] = self->entries[k].value;
    }
}

/* Turns the columns' ends into their starts meanwhile. */
static void add_up_repeats(size_t columns, int64_t *bounds, int32_t *rows, double *values)
{
    int64_t from = 0, to = 0;
    for (size_t j = 0; j < columns; j++) {
        const int64_t end = bounds[j];
        for (bounds[j] = to; from < end; from++) {
            if (to > bounds[j] && rows[to - 1] == rows[from]) {
                values[to - 1] += values[from];
            } else {
                rows[to] = rows[from];
                values[to++] = values[from];
            }
        }
    }
    bounds[columns] = to;
}

hbip_status hbip_triplets_finish(hbip_triplets *self, size_t rows, size_t columns,
                                 hbip_matrix *matrix, hbip_error *error)
{
    int64_t *starts = hbip_allocate_zeroed(columns + 1, sizeof *starts);
    int32_t *indices = hbip_allocate(self->count + 1, sizeof *indices);
    double *values = hbip_allocate(self->count + 1, sizeof *values);
    *matrix = (hbip_matrix){HBIP_CSC,          rows, columns, .values = values, .starts = starts,
                            .indices = indices};
    const bool complete = starts && indices && values && !self->incomplete;
    if (complete) {
        if (self->count && !rows_rise_within_columns(self, starts))
            qsort(self->entries, self->count, sizeof *self->entries, by_row);
        scatter(self, columns, starts, indices, values);
        add_up_repeats(columns, starts, indices, values);
    } else {
        hbip_matrix_release(matrix);
    }
    hbip_triplets_release(self);
    return complete ? HBIP_OK : hbip_out_of_memory(error);
}

void hbip_triplets_release(hbip_triplets *self)
{
    free(self->entries);
    *self = (hbip_triplets){0};
}

void hbip_matrix_release(hbip_matrix *matrix)
{
    free((void *)matrix->values);
    free((void *)matrix->starts);
    free((void *)matrix->indices);
    *matrix = (hbip_matrix){0};
}
