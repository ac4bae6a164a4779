#include "fft.h"

#include <pthread.h>
#include <stdint.h>

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

/* The least length from `minimum` on that is `step` times a power of two times one of `factors`. */
static size_t least_length(size_t minimum, size_t step, const size_t *factors)
{
    size_t best = SIZE_MAX;
    for (; *factors; factors++) {
        size_t length = step * *factors;
        while (length < minimum)
            length *= 2;
        best = length < best ? length : best;
    }
    return best;
}

size_t hbip_fft_size(size_t minimum)
{
    /* Estimated plans keep to vector kernels where the length has many factors of 2. */
    static const size_t factors[] = {1, 3, 5, 9, 15, 25, 0};
    return minimum <= 1 ? 1
                        : least_length(minimum,
                                       minimum <= 32    ? 2
                                       : minimum <= 128 ? 8
                                                        : 16,
                                       factors);
}

void hbip_fft_lock(void)
{
    pthread_mutex_lock(&planner);
}

void hbip_fft_unlock(void)
{
    pthread_mutex_unlock(&planner);
}
