#include "groups.h"
#include "vectors.h"

enum { SIZE = 6, GROUPS = 3 };

static const size_t starts[] = {0, 1, 3, 6};
static const hbip_groups groups = {starts, GROUPS, 1};
static const double eta = 0.3;
static const double z[SIZE] = {0.7, -0.2, 0.4, 1.5, 0.1, -0.8};
static const double dual[SIZE] = {-0.5, 0.3, 0.6, 0.2, -0.7, 0.1};

static void slope_at(const double *at, double *theta, double *slope)
{
    hbip_groups_variances(&groups, eta, at, theta);
    hbip_curvature_slope(&(hbip_curvature){groups, eta, at, theta, NULL}, NULL, slope);
}

static void slope_and_curvature_are_the_derivatives(void **state)
{
    (void)state;
    const double h = 1e-7;
    double theta[GROUPS], slope[SIZE];
    slope_at(z, theta, slope);
    for (size_t k = 0; k < SIZE; k++) {
        double moved[SIZE], moved_slope[SIZE], unused[GROUPS], column[SIZE] = {0};
        memcpy(moved, z, sizeof z);
        moved[k] += h;
        column[k] = 1;
        slope_at(moved, unused, moved_slope);
        hbip_curvature_apply(&(hbip_curvature){groups, eta, z, theta, slope}, column);
        assert_close(hbip_groups_value(&groups, eta, moved) - hbip_groups_value(&groups, eta, z),
                     h * slope[k], 1e-6 * h);
        for (size_t i = 0; i < SIZE; i++)
            assert_close(moved_slope[i] - slope[i], h * column[i], 1e-6 * h);
    }
}

static void the_root_squares_to_the_curvature(void **state)
{
    (void)state;
    double theta[GROUPS], slope[SIZE];
    slope_at(z, theta, slope);
    const double *duals[] = {NULL, slope, dual};
    for (size_t k = 0; k < COUNT(duals); k++) {
        const hbip_curvature curvature = {groups, eta, z, theta, duals[k]};
        double once[SIZE] = {1, 2, 3, 4, 5, 6}, twice[SIZE] = {1, 2, 3, 4, 5, 6};
        hbip_curvature_apply(&curvature, once);
        for (size_t j = 0; j < 2 * (size_t)GROUPS; j++)
            hbip_curvature_root(&curvature, j / 2, 1, twice + starts[j / 2]);
        assert_close(largest_difference(SIZE, once, twice), 0, 1e-13);
    }
}

static void a_block_bends_as_the_whole_does(void **state)
{
    (void)state;
    const hbip_groups bands = {(const size_t[]){0, 1, 3}, 2, 2};
    const double roots[] = {2, 0.5, 3};
    double theta[4], whole[SIZE] = {1, 2, 3, 4, 5, 6}, last_site[] = {4, 0, 0, 6};
    hbip_groups_variances(&bands, eta, z, theta);
    const hbip_scaled_curvature scaled = {{bands, eta, z, theta, dual}, 7, roots};
    for (size_t k = 0; k < SIZE; k++)
        whole[k] *= roots[k / 2];
    hbip_curvature_apply(&scaled.curvature, whole);
    const hbip_rewrite rewrite = hbip_curvature_rewrite(&scaled);
    rewrite.apply(rewrite.context, &(hbip_block){last_site, 3, 1, 1, .first_band = 1, .bands = 2});
    assert_close(last_site[0], 7 * roots[1] * whole[3], 1e-12);
    assert_close(last_site[3], 7 * roots[2] * whole[5], 1e-12);
}

static void the_gap_is_that_of_fenchel_and_young(void **state)
{
    (void)state;
    for (int smooth = 0; smooth < 2; smooth++) {
        double expected = hbip_groups_value(&groups, smooth * eta, z) - dot(SIZE, dual, z);
        for (size_t j = 0; j < GROUPS; j++) {
            const double *p = dual + starts[j];
            expected -= smooth * eta * M_SQRT1_2 * log(1 - dot(starts[j + 1] - starts[j], p, p));
        }
        assert_close(hbip_groups_gap(&groups, smooth * eta, z, dual, 1), expected, 1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(slope_and_curvature_are_the_derivatives),
                                       cmocka_unit_test(the_root_squares_to_the_curvature),
                                       cmocka_unit_test(a_block_bends_as_the_whole_does),
                                       cmocka_unit_test(the_gap_is_that_of_fenchel_and_young)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
