/* Comparing an estimate with a reference whose units are unknown. */
#ifndef HBIP_LIKENESS_H
#define HBIP_LIKENESS_H

#include "restore/restoration.h"

typedef struct {
    double gain, offset; /* Of the least-squares line: reference = offset + gain u. */
    double psnr;         /* Of what the line leaves, in dB, with the reference's range as peak. */
} hbip_likeness;

/* Over the field of view, where the reference is finite. It must not be constant there. */
hbip_likeness hbip_compare(const hbip_window *field, const float *u, const float *reference);

#endif
