/* Decoded strips and tiles. A codec decodes only whole ones, and callers ask for a few rows at a
   time, so without this a plane of one strip would be decoded hundreds of times. */
#ifndef HBIP_CHUNK_CACHE_H
#define HBIP_CHUNK_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HBIP_MOST_CACHED_CHUNKS = 256 };

typedef struct {
    uint64_t directory; /* Of its page; 0 for no chunk. */
    uint32_t index;
} hbip_chunk_name;

/* For one file at a time. It starts zeroed. */
typedef struct {
    char *bytes;
    size_t slots, slot_bytes;
    hbip_chunk_name held[HBIP_MOST_CACHED_CHUNKS];
} hbip_chunk_cache;

/* Makes room for a row of `across` chunks, or for as many as fit 16 MB, and at least for one. What
   it holds stays if the sizes do. False without memory. */
bool hbip_chunk_cache_fit(hbip_chunk_cache *cache, size_t across, size_t chunk_bytes);

void hbip_chunk_cache_forget(hbip_chunk_cache *cache);
void hbip_chunk_cache_release(hbip_chunk_cache *cache);

#endif
