#include "number.h"

#include "plain_locale.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Both fit a mantissa of 64 bits exactly: 10^19 < 2^64 and 5^27 < 2^64. */
enum { MOST_DIGITS = 19, LARGEST_POWER = 27 };

/* Appends a run of digits to `whole`, and returns its length. */
static long take_digits(const char **at, uint64_t *whole)
{
    const char *start = *at;
    for (; **at >= '0' && **at <= '9'; ++*at)
        *whole = 10 * *whole + (uint64_t)(**at - '0');
    return *at - start;
}

static bool take_minus(const char **at)
{
    const bool minus = **at == '-';
    *at += minus || **at == '+';
    return minus;
}

/* whole 10^power, rounded as strtod would. Rounding to long double first can mislead only if it
   lands half way between two doubles; the result is then NaN. */
static double scale(uint64_t whole, long power)
{
    static const long double powers[LARGEST_POWER + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    const long double wide = power < 0 ? whole / powers[-power] : whole * powers[power];
    const double near = (double)wide;
    const long double opposite = wide + (wide - near);
    return wide != near && opposite == (double)opposite ? NAN : near;
}

/* Large matrices spend their time here, and strtod takes several times as long. NaN for all but
   plain decimals of moderate size. */
static double parse_plain(const char *text, const char **end)
{
    const bool negative = take_minus(&text);
    uint64_t whole = 0, exponent = 0;
    long digits = take_digits(&text, &whole), power = 0;
    if (*text == '.') {
        text++;
        power = -take_digits(&text, &whole);
        digits -= power;
    }
    if (*text == 'e' || *text == 'E') {
        text++;
        const bool small = take_minus(&text);
        const long length = take_digits(&text, &exponent);
        if (length < 1 || length > 3)
            return NAN;
        power += small ? -(long)exponent : (long)exponent;
    }
    const bool hexadecimal = *text == 'x' || *text == 'X';
    if (LDBL_MANT_DIG < 64 || digits < 1 || digits > MOST_DIGITS || labs(power) > LARGEST_POWER ||
        hexadecimal)
        return NAN;
    *end = text;
    return copysign(scale(whole, power), negative ? -1 : 1);
}

static double parse_any(const char *text, const char **end)
{
    locale_t host = hbip_plain_locale_enter();
    const double number = strtod(text, (char **)end);
    hbip_plain_locale_leave(host);
    return number;
}

double hbip_parse_number(const char *text, const char **rest)
{
    const char *end = text;
    double number = parse_plain(text, &end);
    if (isnan(number))
        number = parse_any(text, &end);
    if (rest)
        *rest = end;
    return end > text && (rest || *end == '\0') ? number : NAN;
}
