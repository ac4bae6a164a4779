/* Matrices in double precision, as views of the caller's arrays. */
#ifndef HBIP_MATRIX_H
#define HBIP_MATRIX_H

#include "hbip/status.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    HBIP_IDENTITY,     /* No arrays. A zeroed hbip_matrix is the identity of whatever size fits. */
    HBIP_COLUMN_MAJOR, /* Entry (i, j) is values[i + j * rows]. */
    HBIP_ROW_MAJOR,    /* Entry (i, j) is values[i * columns + j]. */
    /* Column j holds values[k] in row indices[k], for starts[j] <= k < starts[j + 1]. Rows count
       from 0, and rise strictly within a column. */
    HBIP_CSC,
    HBIP_MATRIX_FREE /* `map` multiplies by the matrix and by its transpose. A D or C of this kind
                        is first expanded into its entries. */
} hbip_layout;

typedef struct {
    hbip_layout layout;
    size_t rows, columns; /* Below 2^31 each. */
    const double *values;
    const int64_t *starts;
    const int32_t *indices;
    struct hbip_operator *map; /* In double precision. */
} hbip_matrix;

#ifdef __cplusplus
extern "C" {
#endif

/* Only for a matrix that hbip made: frees its arrays, and zeroes it. */
HBIP_API void hbip_matrix_release(hbip_matrix *matrix);

#ifdef __cplusplus
}
#endif

#endif
