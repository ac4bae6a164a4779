/* Complex transforms along a strided axis, of a batch of neighbouring lines at once.

   The length is split into coprime factors, and by Good's mapping the transform becomes a
   multidimensional one with no twiddle factors. FFTW then runs it as its fixed-size vector
   kernels, with no planning time and about twice as fast as its estimated one-dimensional plan.
   The price is that samples must be stored in the order of `slot`, and that frequencies come out
   in another order, which a convolution never needs to know. */
#ifndef HBIP_AXIS_FFT_H
#define HBIP_AXIS_FFT_H

#include <fftw3.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t *slot; /* Sample i belongs at slot[i] * stride. */
    fftwf_plan forward, backward;
} hbip_axis_fft;

/* The length from `minimum` on that is quickest. */
size_t hbip_axis_fft_size(size_t minimum);

/* In-place plans for `lines` adjacent lines, for any array aligned like `example`. The caller
   holds the planner's lock, here and to destroy. False when out of memory. */
bool hbip_axis_fft_create(hbip_axis_fft *fft, size_t length, size_t stride, size_t lines,
                          fftwf_complex *example);
void hbip_axis_fft_destroy(hbip_axis_fft *fft);

#endif
