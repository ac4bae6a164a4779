/* The core is written once against `real`: float for images, double where HBIP_DOUBLE is set. */
#ifndef HBIP_REAL_H
#define HBIP_REAL_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Marks a static leaf function to be compiled for each vector width and picked at run time.
   Clang 14 would export the function that picks, and those of the same name would clash. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define HBIP_KERNEL __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#elif defined(__x86_64__) && defined(__GLIBC__) && __clang_major__ >= 15
#define HBIP_KERNEL __attribute__((target_clones("default", "avx2", "avx512f")))
#else
#define HBIP_KERNEL
#endif

/* What a kernel calls must be inlined, or it would run at the narrowest width. */
#define HBIP_INLINE __attribute__((always_inline)) static inline

/* Before a loop whose iterations do not depend on each other, though its pointers may overlap. */
#ifdef __clang__
#define HBIP_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define HBIP_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef HBIP_DOUBLE

#include "double_names.h"

typedef double real;
typedef double hbip_brief;
#define HBIP_REAL_EPSILON DBL_EPSILON

HBIP_INLINE real hbip_sqrt(real x)
{
    return sqrt(x);
}

HBIP_INLINE real hbip_log1p(real x)
{
    return log1p(x);
}

HBIP_INLINE hbip_brief hbip_shorten(real x)
{
    return x;
}

HBIP_INLINE real hbip_widen(hbip_brief x)
{
    return x;
}

#else

typedef float real;
/* For vectors that only steer a solver: bfloat16, at half the memory and half the traffic. */
typedef uint16_t hbip_brief;
#define HBIP_REAL_EPSILON FLT_EPSILON

HBIP_INLINE uint32_t hbip_bits_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

HBIP_INLINE float hbip_float_of(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

HBIP_INLINE real hbip_sqrt(real x)
{
    return sqrtf(x);
}

/* For finite x > -1. Unlike libm's it vectorises: 1 + x = 2^e m with m near 1, and
   log m = 2 atanh s with s = (m - 1)/(m + 1). */
HBIP_INLINE real hbip_log1p(real x)
{
    const uint32_t root_half = 0x3f3504f3;
    const uint32_t shifted = hbip_bits_of(1 + x) - root_half;
    const int32_t exponent = (int32_t)shifted >> 23;
    const float mantissa = hbip_float_of((shifted & 0x7fffff) + root_half);
    const float excess = exponent == 0 ? x : mantissa - 1;
    const float s = excess / (2 + excess);
    const float t = s * s;
    const float series = 2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9))));
    return (float)exponent * (float)M_LN2 + s * series;
}

HBIP_INLINE hbip_brief hbip_shorten(real x)
{
    return (hbip_brief)((hbip_bits_of(x) + 0x8000) >> 16);
}

HBIP_INLINE real hbip_widen(hbip_brief x)
{
    return hbip_float_of((uint32_t)x << 16);
}

#endif

#endif
