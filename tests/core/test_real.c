/* The single-precision arithmetic. */
#include "real.h"
#include "support.h"

static void log1p_matches_libm(void **state)
{
    (void)state;
    assert_close(hbip_log1p(0), 0, 0);
    for (int step = -30000; step <= 38000; step++) {
        const float x = (float)pow(10, step / 1000.0);
        assert_close(hbip_log1p(x) / log1p(x), 1, 4 * FLT_EPSILON);
        if (x < 1)
            assert_close(hbip_log1p(-x) / log1p(-x), 1, 4 * FLT_EPSILON);
    }
}

static void brief_numbers_round_to_eight_bits(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        const float x = (float)(random_normal(&seed) * pow(10, i % 41 - 20));
        const float rounded = hbip_widen(hbip_shorten(x));
        assert_close(rounded / x, 1, 1.0 / 256);
        assert_close(hbip_widen(hbip_shorten(rounded / 4)), rounded / 4, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(log1p_matches_libm),
                                       cmocka_unit_test(brief_numbers_round_to_eight_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
