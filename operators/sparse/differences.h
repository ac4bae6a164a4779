/* The Dictionary LASSO's matrices D, built a block of rows at a time. */
#ifndef HBIP_DIFFERENCES_H
#define HBIP_DIFFERENCES_H

#include "triplets.h"

/* Start from {.columns = d}, and end with hbip_triplets_finish. */
typedef struct {
    hbip_triplets entries;
    size_t rows, columns;
} hbip_differences;

/* Every difference of that order that fits along one axis of a grid in C order. `stride` is the
   product of the later axes' lengths. Unless `sites` is NULL, sites[row] gets the first unknown
   that each new row reads. */
void hbip_differences_along(hbip_differences *self, int order, size_t length, size_t stride,
                            int64_t *sites);

/* One row: weight (u[from] - u[to]). */
void hbip_differences_edge(hbip_differences *self, size_t from, size_t to, double weight);

#endif
