#include "quantile.h"

#include "random.h"

#include <stdbool.h>

/* Moves the values below the pivot, or up to it, to the front, and counts them. Has no branch that
   noise would make unpredictable. */
static size_t partition(double *values, size_t count, double pivot, bool inclusive)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += inclusive ? !(value > pivot) : value < pivot;
    }
    return front;
}

double hbip_select(double *values, size_t count, size_t rank)
{
    for (;;) {
        const double pivot = values[hbip_random_bits(count) % count];
        size_t front = partition(values, count, pivot, false);
        if (rank < front) {
            count = front;
            continue;
        }
        if (front == 0)
            front = partition(values, count, pivot, true);
        if (rank < front)
            return pivot;
        values += front;
        count -= front;
        rank -= front;
    }
}
