/* Shapes that find mistakes: degenerate, prime, and past the sizes of chunks, strips and blocks. */
#ifndef HBIP_TEST_SHAPES_H
#define HBIP_TEST_SHAPES_H

#include "shape.h"

static const hbip_shape awkward_shapes[] = {
    {{1, 1, 1}},   {{1, 1, 5}},    {{1, 7, 1}},   {{5, 1, 1}},  {{2, 2, 2}},
    {{3, 1, 4}},   {{1, 16, 32}},  {{4, 6, 8}},   {{5, 7, 11}}, {{1, 67, 13}},
    {{2, 3, 193}}, {{1, 9, 1031}}, {{1, 515, 3}}, {{3, 35, 5}}};

#endif
