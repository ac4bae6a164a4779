/* Sparse matrices, assembled entry by entry. */
#ifndef HBIP_TRIPLETS_H
#define HBIP_TRIPLETS_H

#include "hbip/matrix.h"
#include "hbip/status.h"

#include <stdbool.h>

/* Start from {0}. */
typedef struct {
    struct hbip_triplet *entries;
    size_t count, capacity;
    bool incomplete; /* An allocation failed. */
} hbip_triplets;

/* In any order. Entries at one place add up. */
void hbip_triplets_add(hbip_triplets *self, size_t row, size_t column, double value);

/* Makes a CSC matrix for hbip_matrix_release, and empties `self` whether or not that succeeds. */
hbip_status hbip_triplets_finish(hbip_triplets *self, size_t rows, size_t columns,
                                 hbip_matrix *matrix, hbip_error *error);

void hbip_triplets_release(hbip_triplets *self);

#endif
