/* Transforms of real rows, for convolution alone.

   A real row of length 2 M is folded into the complex one (u[n] + i u[n + M]) exp(i pi n / 2 M).
   Products of the transforms of such rows are convolutions that wrap around with a change of sign,
   which padding hides as it hides any wrapping. So one complex transform of length M does the job
   of FFTW's real one, in half the time. */
#ifndef HBIP_ROW_FFT_H
#define HBIP_ROW_FFT_H

#include <fftw3.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t half;  /* M */
    float *twist; /* The M cosines, then the M sines. */
    fftwf_plan forward, backward;
} hbip_row_fft;

/* The least length from `minimum` on that is quick. It is even. */
size_t hbip_row_fft_size(size_t minimum);

/* Floats of scratch that a row needs. It holds the row at its start. */
size_t hbip_row_fft_scratch(size_t length);

/* For arrays that are aligned like the two examples. The caller holds the planner's lock, here and
   to destroy. False when out of memory. */
bool hbip_row_fft_create(hbip_row_fft *fft, size_t length, float *scratch,
                         fftwf_complex *frequencies);
void hbip_row_fft_destroy(hbip_row_fft *fft);

/* The first leaves the row as it is. A round trip multiplies by M. */
void hbip_row_fft_forward(const hbip_row_fft *fft, float *scratch, fftwf_complex *frequencies);
void hbip_row_fft_backward(const hbip_row_fft *fft, fftwf_complex *frequencies, float *scratch);

#endif
