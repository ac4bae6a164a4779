/* Seeded random numbers that are the same on every machine and for any thread count. */
#ifndef HBIP_RANDOM_H
#define HBIP_RANDOM_H

#include <stdint.h>

/* The `index`th value of the SplitMix64 sequence. */
static inline uint64_t hbip_random_bits(uint64_t index)
{
    uint64_t z = (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

#endif
