#include "chunk_cache.h"

#include "memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20 };

bool hbip_chunk_cache_fit(hbip_chunk_cache *cache, size_t across, size_t chunk_bytes)
{
    size_t slots = across < HBIP_MOST_CACHED_CHUNKS ? across : HBIP_MOST_CACHED_CHUNKS;
    while (slots > 1 && chunk_bytes > MOST_BYTES / slots)
        slots--;
    if (cache->bytes && cache->slots == slots && cache->slot_bytes == chunk_bytes)
        return true;
    free(cache->bytes);
    *cache = (hbip_chunk_cache){
        .bytes = hbip_allocate(slots, chunk_bytes), .slots = slots, .slot_bytes = chunk_bytes};
    return cache->bytes != NULL;
}

void hbip_chunk_cache_forget(hbip_chunk_cache *cache)
{
    memset(cache->held, 0, cache->slots * sizeof *cache->held);
}

void hbip_chunk_cache_release(hbip_chunk_cache *cache)
{
    free(cache->bytes);
    *cache = (hbip_chunk_cache){0};
}
