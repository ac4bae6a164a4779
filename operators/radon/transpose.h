#ifndef HBIP_TRANSPOSE_H
#define HBIP_TRANSPOSE_H

#include "operator.h"

/* to[c * to_pitch + r] = from[r * from_pitch + c], or += that, for every row r and column c. */
void hbip_transpose(size_t rows, size_t columns, const real *from, size_t from_pitch,
                    hbip_output_mode mode, real *to, size_t to_pitch);

#endif
