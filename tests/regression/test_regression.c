/* The minimiser, against closed forms and the conditions of optimality. */
#include "problems.h"

enum { N = 20, D = 30, M = 40, PAIRS = M / 2 };

static void a_group_is_soft_thresholded_when_a_is_the_identity(void **state)
{
    (void)state;
    const double y[] = {3, 0.1, 4, -0.2};
    hbip_regression_problem p = {.data = y, .data_count = 4};
    label(&p, 4, 2);
    const hbip_regression_result r = solved(p, 0.25, 0, HBIP_METHOD_NEWTON);
    assert_close(largest_difference(4, r.u, (double[]){2.4, 0, 3.2, 0}), 0, 1e-11);
    assert_close(largest_difference(2, r.theta, (double[]){4 * M_SQRT1_2, 0}), 0, 1e-11);
}

/* Rows j and j + PAIRS of a tall D form a group, with the covariance [2 1; 1 1]. */
static hbip_regression_problem paired(void)
{
    hbip_regression_problem p = observed(gaussian(N, D, 1), 2);
    p.analysis = gaussian(M, D, 3);
    p.covariance = blank(M, M);
    label(&p, M, PAIRS);
    for (size_t j = 0; j < PAIRS; j++) {
        *entry(p.covariance, j, j) = 2;
        *entry(p.covariance, j, j + PAIRS) = *entry(p.covariance, j + PAIRS, j) = 1;
        *entry(p.covariance, j + PAIRS, j + PAIRS) = 1;
    }
    return p;
}

/* The largest eigenvalue of C G / n, where G is the Gram matrix of A times the group's rows. */
static double squared_sensitivity(hbip_regression_problem p, size_t j)
{
    double a = 0, b = 0, c = 0;
    for (size_t i = 0; i < N; i++) {
        const double first = dot(D, entry(p.matrix, i, 0), entry(p.analysis, j, 0));
        const double second = dot(D, entry(p.matrix, i, 0), entry(p.analysis, j + PAIRS, 0));
        a += first * first / N;
        b += first * second / N;
        c += second * second / N;
    }
    const double half_trace = a + b + c / 2;
    return half_trace + sqrt(half_trace * half_trace - (a * c - b * b));
}

static void check_optimality(hbip_regression_problem p, double lambda, double eta,
                             hbip_regression_result r)
{
    double gradient[D] = {0};
    for (size_t i = 0; i < N; i++)
        for (size_t k = 0; k < D; k++)
            gradient[k] +=
                *entry(p.matrix, i, k) * (dot(D, entry(p.matrix, i, 0), r.u) - p.data[i]) / N;
    for (size_t j = 0; j < PAIRS; j++) {
        const double *rows[] = {entry(p.analysis, j, 0), entry(p.analysis, j + PAIRS, 0)};
        const double z[] = {dot(D, rows[0], r.u), dot(D, rows[1], r.u)};
        const double scale = p.scale == HBIP_SCALE_NONE ? 1 : squared_sensitivity(p, j);
        const double w[] = {scale * (z[0] - z[1]), scale * (2 * z[1] - z[0])};
        const double theta = eta / 2 + sqrt(eta * eta / 4 + dot(2, z, w) / 2);
        assert_close(r.theta[j], theta, 1e-10 * theta);
        for (size_t k = 0; k < D; k++)
            gradient[k] += lambda * (rows[0][k] * w[0] + rows[1][k] * w[1]) / (M_SQRT2 * theta);
    }
    for (size_t k = 0; k < D; k++)
        assert_close(p.nonnegative ? fmin(r.u[k], gradient[k]) : gradient[k], 0, 1e-5);
}

static void groups_covariances_and_scales_meet_the_conditions(void **state)
{
    (void)state;
    hbip_regression_problem p = paired();
    for (hbip_method method = HBIP_METHOD_AUTO; method <= HBIP_METHOD_NEWTON; method++)
        for (int variant = 0; variant < 4; variant++) {
            p.nonnegative = variant % 2;
            p.scale = variant / 2 ? HBIP_SCALE_SENSITIVITY : HBIP_SCALE_NONE;
            check_optimality(p, 0.05, 0.1, solved(p, 0.05, 0.1, method));
        }
}

static void an_iteration_of_ias_is_the_papers_update(void **state)
{
    (void)state;
    const hbip_regression_problem p = observed(gaussian(N, D, 1), 2);
    hbip_regression_options options = {0.3, 0.01, HBIP_METHOD_IAS, .max_iterations = 2};
    const double *theta = attempt(p, options).theta;
    options.max_iterations++;
    const hbip_regression_result next = attempt(p, options);
    assert_int_equal(next.ending, HBIP_EXHAUSTED);
    for (size_t k = 0; k < D; k++) {
        double pull = 0;
        for (size_t i = 0; i < N; i++)
            pull +=
                *entry(p.matrix, i, k) * (p.data[i] - dot(D, entry(p.matrix, i, 0), next.u)) / N;
        assert_close(pull, 0.3 * next.u[k] / (M_SQRT2 * theta[k]), 1e-11);
    }
}

static void the_gap_bounds_the_excess_at_every_iteration(void **state)
{
    (void)state;
    hbip_regression_problem p = paired();
    for (int variant = 0; variant < 6; variant++) {
        p.nonnegative = variant % 2;
        hbip_regression_options options = {0.2, variant < 2 ? 0 : 0.01,
                                           .method =
                                               variant < 4 ? HBIP_METHOD_NEWTON : HBIP_METHOD_IAS};
        const double least = solved(p, options.lambda, options.eta, HBIP_METHOD_NEWTON).objective;
        for (options.max_iterations = 1; options.max_iterations < 20; options.max_iterations++) {
            const hbip_regression_result r = attempt(p, options);
            assert_true(r.objective - least <= r.gap + 1e-14 * least);
        }
    }
}

static void newton_needs_few_iterations_at_a_small_eta(void **state)
{
    (void)state;
    enum { ROWS = 200, COLUMNS = 1000, SPIKES = 10 };
    const hbip_matrix a = gaussian(ROWS, COLUMNS, 4);
    double y[ROWS];
    uint64_t seed = 5;
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = random_normal(&seed);
        for (size_t j = 0; j < SPIKES; j++)
            y[i] += *entry(a, i, j) * (1 + 2.0 * (double)j / (SPIKES - 1));
    }
    const hbip_regression_problem p = {a, y, ROWS, .scale = HBIP_SCALE_SENSITIVITY};
    for (int constant = 1; constant <= 4; constant += 3) {
        const double lambda = constant * sqrt(log(COLUMNS) / ROWS);
        assert_in_range(solved(p, lambda, 1e-6, HBIP_METHOD_NEWTON).iterations, 1, 20);
    }
}

static void morozovs_stop_fits_the_data_to_the_noise(void **state)
{
    (void)state;
    const hbip_regression_problem p = observed(gaussian(N, D, 1), 2);
    const hbip_regression_result r =
        attempt(p, (hbip_regression_options){0.01, 0.01, .morozov = 1.5});
    double square = 0;
    for (size_t i = 0; i < N; i++)
        square += pow(p.data[i] - dot(D, entry(p.matrix, i, 0), r.u), 2);
    assert_close(sqrt(square / N), 1.5, 1e-9);
    assert_int_equal(r.ending, HBIP_SOLVED);
    assert_true(isnan(r.gap));
}

/* The short D is dense enough for LAPACK. */
static void morozovs_stop_settles_with_differences(void **state)
{
    (void)state;
    for (size_t width = 1; width <= 20; width += 19) {
        const size_t length = 8 * width;
        hbip_regression_problem p = observed(gaussian(80, length, 1), 2);
        p.analysis = differences(length);
        const hbip_regression_result r =
            attempt(p, (hbip_regression_options){1e-3, 1e-5, .morozov = 1});
        assert_int_equal(r.ending, HBIP_SOLVED);
        /* The plateaus that `observed` made, though lambda is far too small to find them. */
        for (size_t i = 0; i < length; i++)
            assert_close(r.u[i], i / width == 1 ? 2 : i / width == 4 ? -1 : 0, 0.5);
    }
}

static void the_units_of_the_data_do_not_matter(void **state)
{
    (void)state;
    hbip_regression_problem p = paired();
    p.nonnegative = true;
    const hbip_regression_result expected = solved(p, 0.1, 0, HBIP_METHOD_NEWTON);
    for (int power = -30; power <= 30; power += 60) {
        const double unit = pow(10, power);
        double *y = zeros(N);
        for (size_t i = 0; i < N; i++)
            y[i] = unit * p.data[i];
        hbip_regression_problem scaled = p;
        scaled.data = y;
        const hbip_regression_result r = solved(scaled, 0.1 * unit, 0, HBIP_METHOD_NEWTON);
        for (size_t j = 0; j < r.unknowns; j++)
            assert_close(r.u[j] / unit, expected.u[j], 1e-5);
    }
}

static void a_warm_path_gives_the_cold_answers(void **state)
{
    (void)state;
    hbip_regression_problem p = paired();
    p.nonnegative = true;
    const hbip_regression_options path[] = {{.lambda = 50},
                                            {.lambda = 0.1},
                                            {0.1, 0.1, .method = HBIP_METHOD_IAS},
                                            {0.05, .eta = 1e-5},
                                            {.lambda = 0.3, .cold = true}};
    hbip_regression *regression = NULL;
    assert_ok(hbip_regression_create(&p, &regression, NULL));
    for (size_t k = 0; k < COUNT(path); k++) {
        hbip_regression_result r;
        assert_ok(hbip_regression_solve(regression, &path[k], &r, NULL));
        assert_same(r, solved(p, path[k].lambda, path[k].eta, HBIP_METHOD_NEWTON));
    }
    hbip_regression_destroy(regression);
}

static void zero_data_give_zero(void **state)
{
    (void)state;
    hbip_regression_problem p = paired();
    p.data = zeros(N);
    p.nonnegative = true;
    assert_memory_equal(solved(p, 1, 0, HBIP_METHOD_AUTO).u, zeros(D), D * sizeof(double));
}

static void data_that_cost_nothing_are_fitted_exactly(void **state)
{
    (void)state;
    double ones[D], y[N];
    for (size_t k = 0; k < D; k++)
        ones[k] = 1;
    const hbip_regression_problem p = {gaussian(N, D, 1), y, N, .analysis = differences(D)};
    for (size_t i = 0; i < N; i++)
        y[i] = dot(D, entry(p.matrix, i, 0), ones);
    const hbip_regression_result r = attempt(p, (hbip_regression_options){.lambda = 0.1});
    assert_int_equal(r.ending, HBIP_SOLVED);
    assert_close(largest_difference(D, r.u, ones), 0, 1e-13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_soft_thresholded_when_a_is_the_identity),
        cmocka_unit_test(groups_covariances_and_scales_meet_the_conditions),
        cmocka_unit_test(an_iteration_of_ias_is_the_papers_update),
        cmocka_unit_test(the_gap_bounds_the_excess_at_every_iteration),
        cmocka_unit_test(newton_needs_few_iterations_at_a_small_eta),
        cmocka_unit_test(morozovs_stop_fits_the_data_to_the_noise),
        cmocka_unit_test(morozovs_stop_settles_with_differences),
        cmocka_unit_test(the_units_of_the_data_do_not_matter),
        cmocka_unit_test(a_warm_path_gives_the_cold_answers),
        cmocka_unit_test(zero_data_give_zero),
        cmocka_unit_test(data_that_cost_nothing_are_fitted_exactly)};
    return cmocka_run_group_tests(tests, NULL, release_all);
}
