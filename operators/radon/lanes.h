/* The widest vectors of the instruction set that a file is compiled for. Compilers leave a gather
   scalar, or send it through memory, where these do it in registers. */
#ifndef HBIP_LANES_H
#define HBIP_LANES_H

#include "real.h"

/* HBIP_IN_FOURS shuffles two vectors by the same four indices in each run of four lanes. */
#define HBIP_FOUR(run, i, j, k, l) (run) + (i), (run) + (j), (run) + (k), (run) + (l)
#if defined(__AVX512F__)
#include <immintrin.h>
enum { HBIP_LANES = 16 };
#define HBIP_IN_FOURS(a, b, ...)                                                        \
    __builtin_shufflevector(a, b, HBIP_FOUR(0, __VA_ARGS__), HBIP_FOUR(4, __VA_ARGS__), \
                            HBIP_FOUR(8, __VA_ARGS__), HBIP_FOUR(12, __VA_ARGS__))
#elif defined(__AVX2__)
#include <immintrin.h>
enum { HBIP_LANES = 8 };
#define HBIP_IN_FOURS(a, b, ...) \
    __builtin_shufflevector(a, b, HBIP_FOUR(0, __VA_ARGS__), HBIP_FOUR(4, __VA_ARGS__))
#else
enum { HBIP_LANES = 4 };
#define HBIP_IN_FOURS(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#endif

/* They may lie at any address of a float. */
typedef float hbip_lanes __attribute__((vector_size(4 * HBIP_LANES), aligned(4), may_alias));
typedef int hbip_lane_ints __attribute__((vector_size(4 * HBIP_LANES), aligned(4), may_alias));

HBIP_INLINE hbip_lanes hbip_load(const float *values)
{
    return *(const hbip_lanes *)values;
}

/* 0, 1, 2, ... */
HBIP_INLINE hbip_lanes hbip_lane_numbers(void)
{
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return hbip_load(numbers);
}

HBIP_INLINE hbip_lanes hbip_splat(float value)
{
    return value - (hbip_lanes){0};
}

HBIP_INLINE hbip_lane_ints hbip_truncate(hbip_lanes values)
{
    return __builtin_convertvector(values, hbip_lane_ints);
}

HBIP_INLINE hbip_lanes hbip_floats(hbip_lane_ints values)
{
    return __builtin_convertvector(values, hbip_lanes);
}

HBIP_INLINE hbip_lanes hbip_lesser(hbip_lanes a, hbip_lanes b)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_min_ps(a, b);
#else
    const hbip_lane_ints less = a < b;
    return (hbip_lanes)((less & (hbip_lane_ints)a) | (~less & (hbip_lane_ints)b));
#endif
}

HBIP_INLINE hbip_lanes hbip_at_most(hbip_lanes values, float bound)
{
    return hbip_lesser(values, hbip_splat(bound));
}

HBIP_INLINE hbip_lanes hbip_at_least(hbip_lanes values, float bound)
{
#if defined(__AVX512F__)
    return _mm512_max_ps(values, hbip_splat(bound));
#elif defined(__AVX2__)
    return _mm256_max_ps(values, hbip_splat(bound));
#else
    return -hbip_at_most(-values, -bound);
#endif
}

HBIP_INLINE hbip_lanes hbip_magnitude(hbip_lanes values)
{
    return (hbip_lanes)((hbip_lane_ints)values & INT32_MAX);
}

/* window[index], for indices below 2 HBIP_LANES. All of those values may be read. */
HBIP_INLINE hbip_lanes hbip_pick(const float *window, hbip_lane_ints index)
{
#if defined(__AVX512F__)
    return _mm512_permutex2var_ps(hbip_load(window), (__m512i)index,
                                  hbip_load(window + HBIP_LANES));
#elif defined(__AVX2__)
    return _mm256_blendv_ps(
        _mm256_permutevar8x32_ps(hbip_load(window), (__m256i)index),
        _mm256_permutevar8x32_ps(hbip_load(window + HBIP_LANES), (__m256i)index),
        (__m256)(index << 28));
#else
    return (hbip_lanes){window[index[0]], window[index[1]], window[index[2]], window[index[3]]};
#endif
}

/* Stores a group of four values for each lane: its a, b, c and d. */
HBIP_INLINE void hbip_interleave(hbip_lanes a, hbip_lanes b, hbip_lanes c, hbip_lanes d,
                                 float *groups)
{
    enum { L = HBIP_LANES };
    const hbip_lanes ab[] = {HBIP_IN_FOURS(a, b, 0, L, 1, L + 1),
                             HBIP_IN_FOURS(a, b, 2, L + 2, 3, L + 3)};
    const hbip_lanes cd[] = {HBIP_IN_FOURS(c, d, 0, L, 1, L + 1),
                             HBIP_IN_FOURS(c, d, 2, L + 2, 3, L + 3)};
    hbip_lanes *to = (hbip_lanes *)groups;
    for (size_t i = 0; i < 2; i++) {
        to[2 * i] = HBIP_IN_FOURS(ab[i], cd[i], 0, 1, L, L + 1);
        to[2 * i + 1] = HBIP_IN_FOURS(ab[i], cd[i], 2, 3, L + 2, L + 3);
    }
}

/* Which of those groups belongs to a lane. */
HBIP_INLINE size_t hbip_interleaved_place(size_t lane)
{
    return lane % 4 * (HBIP_LANES / 4) + lane / 4;
}

#endif
