#include "objective.h"
#include "small_problem.h"

static double value_at(const hbip_problem *p, const real *x, real *gradient)
{
    real u[UNKNOWNS];
    hbip_value value;
    hbip_image_of(p->unknown, UNKNOWNS, x, u);
    assert_ok(hbip_objective(p, x, u, gradient, &value, NULL));
    return hbip_total(value);
}

static void compare_with_differences(const hbip_problem *p)
{
    const double step = 1e-5;
    real *x = random_vector(UNKNOWNS, 0.3, 2, 5), gradient[UNKNOWNS], unused[UNKNOWNS];
    value_at(p, x, gradient);
    for (size_t j = 0; j < UNKNOWNS; j++) {
        x[j] += step;
        const double above = value_at(p, x, unused);
        x[j] -= 2 * step;
        const double below = value_at(p, x, unused);
        x[j] += step;
        assert_close(gradient[j], (above - below) / (2 * step), 1e-6);
    }
    free(x);
}

static void make_data_awkward(hbip_data_term *data)
{
    real *y = (real *)data->values;
    y[0] = NAN;
    y[1] = INFINITY;
    y[2] = -9;
    data->offset = 2;
    data->unit = 1.7;
    data->weights = random_vector(ROWS, 0, 2, 6);
}

static void gradients_match_finite_differences(void **state)
{
    (void)state;
    for (hbip_likelihood l = HBIP_GAUSSIAN; l <= HBIP_POISSON_GAUSSIAN; l++)
        for (hbip_unknown unknown = HBIP_SIGNED; unknown <= HBIP_AMPLITUDE; unknown++)
            for (hbip_frame_kind kind = HBIP_FRAMELET; kind <= HBIP_SAMPLES; kind++)
                for (hbip_grouping g = HBIP_GROUP_SITES; g <= HBIP_GROUP_NONE; g++) {
                    hbip_problem p = small_problem(l, unknown, kind);
                    p.penalty.grouping = g;
                    compare_with_differences(&p);
                    make_data_awkward(&p.data);
                    compare_with_differences(&p);
                    release_problem(&p);
                }
}

static void likelihoods_match_their_formulas(void **state)
{
    (void)state;
    /* y = 5, missing and -3. */
    hbip_data_term data = {HBIP_GAUSSIAN, (real[]){20, NAN, 4}, 10, 2, (real[]){3, 1, 1}, NULL, 1};
    assert_close(hbip_rewrite_run(hbip_data_gradient(&data), (real[]){7, 7, 1}, 0, 3), 6 + 8,
                 1e-13);

    data.likelihood = HBIP_POISSON_GAUSSIAN;
    real m[] = {7, 7, 1};
    assert_close(hbip_rewrite_run(hbip_data_gradient(&data), m, 0, 2),
                 3 * (8 - 6 - 6 * log(8.0 / 6)), 1e-13);
    assert_close(m[1], 0, 0);

    real information[] = {7, 7, 1};
    assert_close(hbip_rewrite_run(hbip_data_information(&data), information, 0, 3), 2, 0);
    assert_close(largest_difference(3, information, (real[]){3 * 7.0 / 8, 0, 0.5}), 0, 1e-15);
}

static void the_gradient_is_unbiased_in_the_dark(void **state)
{
    (void)state;
    const hbip_data_term data = {HBIP_POISSON_GAUSSIAN, (real[]){-5, 5}, .unit = 1, .shift = 2};
    real m[] = {0, 0};
    hbip_rewrite_run(hbip_data_gradient(&data), m, 0, 2);
    assert_close(m[0], 2.5, 1e-14);
    assert_close(m[1], -2.5, 1e-14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradients_match_finite_differences),
                                       cmocka_unit_test(likelihoods_match_their_formulas),
                                       cmocka_unit_test(the_gradient_is_unbiased_in_the_dark)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
