/* The quick path for decimals gives strtod's bits, and ends where it does. */
#include "number.h"
#include "random.h"
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(const char *text)
{
    char *end = NULL;
    const char *rest = NULL;
    const double expected = strtod(text, &end), found = hbip_parse_number(text, &rest);
    assert_ptr_equal(rest, end);
    if (end == text)
        assert_true(isnan(found));
    else if (found != expected || signbit(found) != signbit(expected))
        fail_msg("%s gave %a, not %a", text, found, expected);
}

static void odd_forms(void **state)
{
    (void)state;
    static const char *const forms[] = {"",
                                        "-",
                                        ".",
                                        "e5",
                                        "1e",
                                        "1e+",
                                        "5.",
                                        ".5",
                                        "-0",
                                        "+1E+2",
                                        " 7",
                                        "0x10",
                                        "1.5.2",
                                        "1,5",
                                        "inf",
                                        "1e23",
                                        "1e400",
                                        "4.9e-324",
                                        "1e0005",
                                        "9007199254740993",
                                        "9007199254740993.001",
                                        "9999999999999999999",
                                        "18446744073709551616",
                                        "0.00000000000000000000123"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        check(forms[i]);
}

/* About one in 2000 lands half way between two doubles when it is first rounded. */
static void random_decimals(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 200000; i++) {
        char text[64];
        const unsigned long long digits = hbip_random_bits(i) >> i % 32;
        (void)snprintf(text, sizeof text, "%llue%d", digits, (int)(i % 61) - 30);
        check(text);
        (void)snprintf(text, sizeof text, "%.*g", (int)(i % 20), -1e-16 * (double)digits);
        check(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(odd_forms),
                                       cmocka_unit_test(random_decimals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
