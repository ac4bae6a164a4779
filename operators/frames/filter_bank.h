/* One level of a separable, undecimated bank of three-tap filters. Every frame here is made of
   these. A level is streamed row by row, so its bands never exist whole. */
#ifndef HBIP_FILTER_BANK_H
#define HBIP_FILTER_BANK_H

#include "operator.h"
#include "shape.h"

enum { HBIP_TAPS = 3, HBIP_FILTERS = 3 };

typedef struct {
    real taps[HBIP_FILTERS][HBIP_TAPS]; /* Filter k takes a derivative of order k. */
    bool paired;                        /* They have the form [a b a], [-c 0 c], [-a b -a]. */
    bool periodic;                      /* Otherwise the volume is mirrored at its faces. */
} hbip_filter_bank;

typedef struct {
    const hbip_filter_bank *bank;
    hbip_shape shape;
    size_t dilation;       /* The distance between taps. */
    const hbip_band *band; /* Orders are 0 along an axis of length 1, which is not filtered. */
    size_t bands;
    int threads;
    real *scratch;
    size_t scratch_size; /* For each thread: at least hbip_level_scratch() values. */
} hbip_level;

size_t hbip_level_scratch(size_t dilation);

/* Analyses `input`, rewrites each block, and adds its synthesis to `result`; returns the sum of the
   rewrites. A NULL `input` skips the analysis, and a NULL `result` the synthesis. */
double hbip_level_stream(const hbip_level *level, const real *input, hbip_rewrite rewrite,
                         real *result);

#endif
