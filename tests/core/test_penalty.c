#include "penalty.h"
#include "vectors.h"

/* Rewrites `bands` coefficients of one site. */
static double apply(hbip_penalty penalty, size_t first_band, size_t bands, real *z)
{
    const hbip_rewrite rewrite = hbip_penalty_gradient(&penalty);
    return rewrite.apply(rewrite.context, &(hbip_block){z, 1, 0, 1, first_band, bands});
}

static double single(double eta, real *z)
{
    return apply((hbip_penalty){1, eta, HBIP_GROUP_NONE, .precision = &(real){1}}, 0, 1, z);
}

/* The negative log density of a Gaussian z whose variance theta is gamma-distributed. */
static double energy(double z, double eta, double theta)
{
    return (z * z / (2 * theta) + theta - eta * log(theta)) / M_SQRT2;
}

static double least_energy(double z, double eta)
{
    double low = eta / 2, high = 2 * (eta + fabs(z));
    for (int i = 0; i < 200; i++) {
        const double third = (high - low) / 3;
        if (energy(z, eta, low + third) < energy(z, eta, high - third))
            high -= third;
        else
            low += third;
    }
    return energy(z, eta, low);
}

static void is_the_energy_at_the_best_variance(void **state)
{
    (void)state;
    const double etas[] = {1e-4, 0.1, 1, 30}, sizes[] = {0, 1e-3, -0.2, 1, -7, 500};
    for (const double *eta = etas; eta < etas + COUNT(etas); eta++)
        for (const double *z = sizes; z < sizes + COUNT(sizes); z++) {
            real slope = *z;
            const double value = single(*eta, &slope);
            const double theta = *eta / 2 + sqrt(*eta * *eta / 4 + *z * *z / 2);
            assert_close(value, least_energy(*z, *eta) - least_energy(0, *eta), 1e-11);
            assert_close(value, (2 * (theta - *eta) - *eta * log(theta / *eta)) / M_SQRT2, 1e-11);
            assert_close(slope, *z / (M_SQRT2 * theta), 1e-14);
        }
}

static void tends_to_the_absolute_value_and_to_a_square(void **state)
{
    (void)state;
    real z = -3;
    assert_close(single(1e-12, &z), 3, 1e-9);
    assert_close(z, -1, 1e-9);
    z = -3;
    assert_close(1e9 * single(1e9, &z), 9 / (2 * M_SQRT2), 1e-9);
}

static void groups_take_the_norm_of_their_covariance(void **state)
{
    (void)state;
    const real precision[] = {99, 4, 0, 0.25}; /* The block starts at band 1. */
    real z[] = {1.5, 7, -8}, slope = 5;
    const double expected = 2 * single(0.3, &slope);
    assert_close(apply((hbip_penalty){2, 0.3, HBIP_GROUP_SITES, .precision = precision}, 1, 3, z),
                 expected, 1e-13);
    assert_close(z[0], 2 * slope * 4 * 1.5 / 5, 1e-13);
    assert_close(z[1], 0, 0);
    assert_close(z[2], 2 * slope * 0.25 * -8 / 5, 1e-13);

    const double apart = 2 * (single(0.3, &(real){3}) + single(0.3, &(real){4}));
    assert_close(apply((hbip_penalty){2, 0.3, HBIP_GROUP_NONE, .precision = precision}, 1, 3,
                       (real[]){1.5, 7, -8}),
                 apart, 1e-13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_the_energy_at_the_best_variance),
        cmocka_unit_test(tends_to_the_absolute_value_and_to_a_square),
        cmocka_unit_test(groups_take_the_norm_of_their_covariance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
