#include "fft.h"

#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static bool is_quick(size_t length)
{
    if (length > 1 && length % 2 != 0)
        return false;
    /* A length with both 5 and 7 as factors takes a third pass. */
    const bool fives = length % 5 == 0;
    static const size_t radices[] = {2, 3, 5};
    for (size_t i = 0; i < sizeof radices / sizeof *radices; i++)
        while (length % radices[i] == 0)
            length /= radices[i];
    return length == 1 || (length == 7 && !fives);
}

size_t hbip_fft_size(size_t minimum)
{
    size_t length = minimum ? minimum : 1;
    while (!is_quick(length))
        length++;
    return length;
}

void hbip_fft_lock(void)
{
    pthread_mutex_lock(&planner);
}

void hbip_fft_unlock(void)
{
    pthread_mutex_unlock(&planner);
}
