#include "axis_fft.h"

#include "memory.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FACTORS = 16, LARGEST_MIXED_KERNEL = 15 };

/* Prime powers, with small ones joined where FFTW has a kernel for their product. */
static int coprime_factors(size_t length, size_t factors[MAX_FACTORS])
{
    int count = 0;
    for (size_t prime = 2; length > 1; prime++) {
        if (prime > LARGEST_MIXED_KERNEL)
            prime = length; /* What is left has no kernel, however it splits. */
        size_t power = 1;
        for (; length % prime == 0; length /= prime)
            power *= prime;
        if (power == 1)
            continue;
        if (count > 0 && factors[count - 1] * power <= LARGEST_MIXED_KERNEL)
            factors[count - 1] *= power;
        else
            factors[count++] = power;
    }
    return count;
}

/* Passes over the data that a factor takes; infinite if FFTW has no vector kernels for it. */
static double passes_of(size_t factor)
{
    if (factor <= LARGEST_MIXED_KERNEL || factor == 25)
        return 1;
    if (factor % 2)
        return INFINITY;
    return factor <= 64 ? 1 : factor == 128 ? 2 : 4;
}

size_t hbip_axis_fft_size(size_t minimum)
{
    /* What else a convolution does with a sample, in passes. */
    const double other_work = 4;
    size_t best = 0;
    double least = INFINITY;
    for (size_t length = minimum; (double)length * other_work < least; length++) {
        size_t factors[MAX_FACTORS];
        double passes = other_work;
        for (int k = coprime_factors(length, factors); k > 0; k--)
            passes += passes_of(factors[k - 1]);
        if (passes * (double)length < least) {
            least = passes * (double)length;
            best = length;
        }
    }
    return best;
}

bool hbip_axis_fft_create(hbip_axis_fft *fft, size_t length, size_t stride, size_t lines,
                          fftwf_complex *example)
{
    size_t factors[MAX_FACTORS];
    const int rank = coprime_factors(length, factors);
    fft->slot = hbip_allocate_zeroed(length, sizeof *fft->slot);
    if (!fft->slot)
        return false;

    /* Residues turn a cyclic shift of the line into one along each factor. */
    fftwf_iodim64 axes[MAX_FACTORS];
    size_t step = length;
    for (int k = 0; k < rank; k++) {
        step /= factors[k];
        const ptrdiff_t distance = (ptrdiff_t)(step * stride);
        axes[k] = (fftwf_iodim64){(ptrdiff_t)factors[k], distance, distance};
        for (size_t i = 0; i < length; i++)
            fft->slot[i] += i % factors[k] * step;
    }
    const fftwf_iodim64 batch = {(ptrdiff_t)lines, 1, 1};
    fft->forward =
        fftwf_plan_guru64_dft(rank, axes, 1, &batch, example, example, FFTW_FORWARD, FFTW_ESTIMATE);
    fft->backward = fftwf_plan_guru64_dft(rank, axes, 1, &batch, example, example, FFTW_BACKWARD,
                                          FFTW_ESTIMATE);
    return fft->forward && fft->backward;
}

void hbip_axis_fft_destroy(hbip_axis_fft *fft)
{
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->backward);
    free(fft->slot);
}
