#include "split.h"
#include "vectors.h"

static const hbip_shape shape = {{7, 41, 53}};

/* Whether a held-out datum lies within `guard` of voxel i. */
static bool guarded(const real *held_out, hbip_shape guard, size_t i)
{
    const size_t z = i / shape.x / shape.y, y = i / shape.x % shape.y, x = i % shape.x;
    bool found = false;
    for (size_t k = z - hbip_smaller(z, guard.z); k <= z + guard.z && k < shape.z; k++)
        for (size_t j = y - hbip_smaller(y, guard.y); j <= y + guard.y && j < shape.y; j++)
            for (size_t l = x - hbip_smaller(x, guard.x); l <= x + guard.x && l < shape.x; l++)
                found |= isfinite(held_out[hbip_index(shape, k, j, l)]) != 0;
    return found;
}

static void drops_exactly_what_lies_within_the_guard(void **state)
{
    (void)state;
    const hbip_shape guards[] = {{{0, 0, 0}}, {{0, 0, 1}}, {{0, 2, 1}}, {{1, 1, 1}}};
    const size_t n = hbip_voxels(shape);
    real *data = random_vector(n, 0, 1, 1), *fitted = filled(n, 0), *held_out = filled(n, 0);
    for (size_t i = 0; i < n; i += 11)
        data[i] = NAN;
    for (size_t g = 0; g < COUNT(guards); g++) {
        memcpy(fitted, data, n * sizeof *data);
        const size_t count = hbip_hold_out(shape, guards[g], fitted, held_out);
        size_t held = 0, kept = 0;
        for (size_t i = 0; i < n; i++) {
            held += held_out[i] == data[i];
            kept += fitted[i] == data[i];
            assert_true(isnan(held_out[i]) || held_out[i] == data[i]);
            assert_true(isnan(data[i]) || guarded(held_out, guards[g], i) ? isnan(fitted[i])
                                                                          : fitted[i] == data[i]);
        }
        assert_int_equal(count, held);
        assert_true(held > 50 && kept > n / 3);
    }
    free(data);
    free(fitted);
    free(held_out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(drops_exactly_what_lies_within_the_guard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
