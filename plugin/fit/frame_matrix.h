/* A wavelet frame as a sparse matrix, which the solvers can factorise. */
#ifndef HBIP_FIT_FRAME_MATRIX_H
#define HBIP_FIT_FRAME_MATRIX_H

#include "frames.h"
#include "hbip/matrix.h"

enum { HBIP_MOST_FRAME_ENTRIES = 30000000 };

/* W', band after band, in time proportional to its entries. Release it with hbip_matrix_release. */
hbip_status hbip_frame_matrix(hbip_frame_kind kind, hbip_shape shape, int levels,
                              hbip_matrix *matrix, hbip_error *error);

#endif
