#ifndef HBIP_MEMORY_H
#define HBIP_MEMORY_H

#include "hbip/status.h"

#include <stddef.h>

/* Bytes. Enough for any vector instruction, and a whole cache line. */
enum { HBIP_ALIGNMENT = 64 };

/* Aligned and uninitialised; release it with free(). NULL if it fails or the size overflows. */
void *hbip_allocate(size_t count, size_t size);

/* As hbip_allocate, and zeroed. */
void *hbip_allocate_zeroed(size_t count, size_t size);

static inline hbip_status hbip_out_of_memory(hbip_error *error)
{
    hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    return HBIP_NO_MEMORY;
}

#endif
