#include "samples.h"

#include <string.h>

typedef void converter(const void *first, size_t step, size_t count, float *to);

/* Subnormals aside, a half is a float with a shorter exponent and mantissa. */
static float half_to_float(uint16_t half)
{
    const uint32_t magnitude = half & 0x7fffu;
    const uint32_t bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224u << 23 : 112u << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    value = magnitude < 0x0400 ? (float)magnitude * 0x1p-24f : value;
    return half & 0x8000 ? -value : value;
}

/* The loop with no step is there to be vectorised. */
#define CONVERTER(name, type, to_float)                                                \
    static void name(const void *first, size_t step, size_t count, float *restrict to) \
    {                                                                                  \
        const type *from = first;                                                      \
        if (step == 1)                                                                 \
            for (size_t i = 0; i < count; i++)                                         \
                to[i] = to_float(from[i]);                                             \
        else                                                                           \
            for (size_t i = 0; i < count; i++)                                         \
                to[i] = to_float(from[i * step]);                                      \
    }

CONVERTER(from_uint8, uint8_t, (float))
CONVERTER(from_uint16, uint16_t, (float))
CONVERTER(from_uint32, uint32_t, (float))
CONVERTER(from_uint64, uint64_t, (float))
CONVERTER(from_int8, int8_t, (float))
CONVERTER(from_int16, int16_t, (float))
CONVERTER(from_int32, int32_t, (float))
CONVERTER(from_int64, int64_t, (float))
CONVERTER(from_float16, uint16_t, half_to_float)
CONVERTER(from_float32, float, (float))
CONVERTER(from_float64, double, (float))

static converter *find_converter(const hbip_page *page)
{
    static converter *const by_format_and_width[][4] = {
        [SAMPLEFORMAT_UINT] = {from_uint8, from_uint16, from_uint32, from_uint64},
        [SAMPLEFORMAT_INT] = {from_int8, from_int16, from_int32, from_int64},
        [SAMPLEFORMAT_IEEEFP] = {NULL, from_float16, from_float32, from_float64}};
    for (int width = 0; width < 4 && page->format <= SAMPLEFORMAT_IEEEFP; width++)
        if (page->bits == 8 << width)
            return by_format_and_width[page->format][width];
    return NULL;
}

/* Packed samples run from each byte's highest bit, in either byte order. */
static float unpack(const uint8_t *row, size_t index, unsigned bits)
{
    const size_t start = index * bits, end = start + bits;
    uint32_t window = 0;
    for (size_t byte = start / 8; byte < (end + 7) / 8; byte++)
        window = window << 8 | row[byte];
    return (float)(window >> (-end & 7) & ((1u << bits) - 1));
}

hbip_status hbip_check_sample_type(const hbip_page *page, hbip_error *error)
{
    const bool packed = page->format == SAMPLEFORMAT_UINT && page->bits > 0 && page->bits < 16;
    if (packed || find_converter(page))
        return HBIP_OK;
    if (page->format == SAMPLEFORMAT_COMPLEXINT || page->format == SAMPLEFORMAT_COMPLEXIEEEFP)
        return hbip_fail(error, HBIP_INVALID, "complex samples are not supported");
    return hbip_fail(error, HBIP_INVALID, "sample format %u with %u bits is not supported",
                     page->format, page->bits);
}

void hbip_convert_samples(const hbip_page *page, const void *row, size_t first, size_t step,
                          size_t count, float *to)
{
    converter *convert = find_converter(page);
    if (convert)
        convert((const char *)row + first * (page->bits / 8), step, count, to);
    else
        for (size_t i = 0; i < count; i++)
            to[i] = unpack(row, first + i * step, page->bits);
}
