/* What every user of FFTW shares. */
#ifndef HBIP_FFT_H
#define HBIP_FFT_H

#include <stddef.h>

/* The smallest length of at least `minimum` that FFTW transforms quickly. */
size_t hbip_fft_size(size_t minimum);

/* FFTW's planner is not thread-safe: hold this lock to make or destroy a plan. */
void hbip_fft_lock(void);
void hbip_fft_unlock(void);

#endif
