#ifndef HBIP_GROWTH_H
#define HBIP_GROWTH_H

#include <stdlib.h>

/* Makes room for one more item in an array of `count` that only this function has allocated: its
   capacity is the next power of two. On failure it gives NULL, and `items` stays valid. */
static inline void *hbip_grow(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

#endif
