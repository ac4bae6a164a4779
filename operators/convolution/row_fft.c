#include "row_fft.h"

#include "memory.h"
#include "real.h"
#include "shape.h"

#include <stdlib.h>

enum { VECTOR = 16 };

size_t hbip_row_fft_size(size_t minimum)
{
    /* Halves whose estimated plans keep to vector kernels. Others take twice as long. */
    static const size_t quick[] = {1,   2,   4,   8,   12,   16,   20,   24,   32,   40,  48,  64,
                                   80,  96,  120, 128, 144,  160,  192,  240,  256,  320, 384, 400,
                                   512, 640, 768, 960, 1024, 1280, 1536, 1920, 2048, 0};
    for (size_t scale = 2;; scale *= 2)
        for (const size_t *half = quick; *half; half++)
            if (scale * *half >= minimum)
                return scale * *half;
}

size_t hbip_row_fft_scratch(size_t length)
{
    return 2 * hbip_round_up(length, VECTOR);
}

static fftwf_complex *folded(const hbip_row_fft *fft, float *scratch)
{
    return (fftwf_complex *)(scratch + hbip_round_up(2 * fft->half, VECTOR));
}

bool hbip_row_fft_create(hbip_row_fft *fft, size_t length, float *scratch,
                         fftwf_complex *frequencies)
{
    fft->half = length / 2;
    fft->twist = hbip_allocate(length, sizeof *fft->twist);
    for (size_t n = 0; fft->twist && n < fft->half; n++) {
        fft->twist[n] = (float)cos(M_PI * (double)n / (double)length);
        fft->twist[fft->half + n] = (float)sin(M_PI * (double)n / (double)length);
    }
    fftwf_complex *row = folded(fft, scratch);
    const int half = (int)fft->half;
    fft->forward = fftwf_plan_dft_1d(half, row, frequencies, FFTW_FORWARD, FFTW_ESTIMATE);
    fft->backward = fftwf_plan_dft_1d(half, frequencies, row, FFTW_BACKWARD, FFTW_ESTIMATE);
    return fft->twist && fft->forward && fft->backward;
}

void hbip_row_fft_destroy(hbip_row_fft *fft)
{
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->backward);
    free(fft->twist);
}

HBIP_KERNEL static void fold(size_t half, const float *restrict twist, const float *restrict row,
                             float *restrict pairs)
{
    for (size_t n = 0; n < half; n++) {
        pairs[2 * n] = row[n] * twist[n] - row[half + n] * twist[half + n];
        pairs[2 * n + 1] = row[n] * twist[half + n] + row[half + n] * twist[n];
    }
}

HBIP_KERNEL static void unfold(size_t half, const float *restrict twist,
                               const float *restrict pairs, float *restrict row)
{
#pragma omp simd
    for (size_t n = 0; n < half; n++) {
        row[n] = pairs[2 * n] * twist[n] + pairs[2 * n + 1] * twist[half + n];
        row[half + n] = pairs[2 * n + 1] * twist[n] - pairs[2 * n] * twist[half + n];
    }
}

void hbip_row_fft_forward(const hbip_row_fft *fft, float *scratch, fftwf_complex *frequencies)
{
    fold(fft->half, fft->twist, scratch, *folded(fft, scratch));
    fftwf_execute_dft(fft->forward, folded(fft, scratch), frequencies);
}

void hbip_row_fft_backward(const hbip_row_fft *fft, fftwf_complex *frequencies, float *scratch)
{
    fftwf_execute_dft(fft->backward, frequencies, folded(fft, scratch));
    unfold(fft->half, fft->twist, *folded(fft, scratch), scratch);
}
