/* The analysis operator in the form that solvers take: B = S L^-1 D, where C = L L', with its rows
   in the order of their groups. The penalty is then the plain norm of each run of B u. */
#ifndef HBIP_ANALYSIS_H
#define HBIP_ANALYSIS_H

#include "rows.h"

/* Group j holds the rows members[k] of D, for starts[j] <= k < starts[j + 1]. */
typedef struct {
    size_t count;
    size_t *starts, *members;
} hbip_partition;

/* By rising label. Without labels, a group a row. Release the result even after a failure. */
hbip_status hbip_partition_create(size_t rows, const int64_t *labels, hbip_partition *result,
                                  hbip_error *error);
void hbip_partition_release(hbip_partition *partition);

/* The rows of a group all list the same columns, so its values are a dense row-major block. The
   covariance may be the identity. If `sensed` is a matrix A, `scales` gets the groups'
   sensitivities (hbip/solve.h) and B is scaled by them. Release the result even after a failure. */
hbip_status hbip_analysis_create(const hbip_matrix *analysis, const hbip_partition *partition,
                                 const hbip_matrix *covariance, const hbip_matrix *sensed,
                                 double *scales, hbip_rows *result, hbip_error *error);

#endif
