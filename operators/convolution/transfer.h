/* What a convolution does to each frequency. */
#ifndef HBIP_TRANSFER_H
#define HBIP_TRANSFER_H

#include "real.h"
#include "spectrum.h"

/* Every array is divided by the `gain` of a round trip. */
typedef struct {
    float gain;
    float *re, *im;      /* The PSF's transform. A PSF with point symmetry has no `im`. */
    hbip_brief *inverse; /* The preconditioner. */
} hbip_transfer;

/* Each takes an hbip_transfer as its context. The first two fill it, the others apply it. */
hbip_frequency_task hbip_transfer_keep, hbip_transfer_keep_inverse;
hbip_frequency_task hbip_transfer_blur, hbip_transfer_correlate, hbip_transfer_invert;

#endif
