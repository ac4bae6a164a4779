/* Single columns of a matrix that is column-major or CSC. */
#ifndef HBIP_COLUMNS_H
#define HBIP_COLUMNS_H

#include "hbip/matrix.h"

double hbip_dense_dot(size_t count, const double *a, const double *b);

size_t hbip_column_entries(const hbip_matrix *matrix, size_t column);
double hbip_column_square(const hbip_matrix *matrix, size_t column);
double hbip_column_dot(const hbip_matrix *matrix, size_t column, const double *vector);

/* vector -= factor * column. Returns the column's dot product with the vector as it was. */
double hbip_column_subtract(const hbip_matrix *matrix, size_t column, double factor,
                            double *vector);

/* A row-major matrix's entries in column-major order, to be freed. NULL if memory runs out. */
double *hbip_column_major_copy(const hbip_matrix *matrix);

#endif
