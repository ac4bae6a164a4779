/* IAS and Newton in single precision, on a small deconvolution. */
#include "convolution.h"
#include "lbfgs.h"
#include "newton.h"
#include "small_problem.h"

#include <omp.h>

enum { FIELD = 31, DATA = FIELD * FIELD, SIDE = FIELD + 2, N = SIDE * SIDE };

typedef hbip_status solver_maker(const hbip_problem *, hbip_solver **, hbip_error *);

/* A disc and a line, blurred, with noise and a missing pixel. */
static hbip_problem deconvolution(hbip_likelihood likelihood, hbip_unknown unknown,
                                  hbip_frame_kind kind, hbip_grouping grouping)
{
    const float psf[] = {0.05F, 0.1F, 0.05F, 0.1F, 0.4F, 0.1F, 0.05F, 0.1F, 0.05F};
    const hbip_window window =
        hbip_framed_window((hbip_shape){{1, FIELD, FIELD}}, (hbip_shape){{0, 1, 1}});
    hbip_problem p = {.unknown = unknown};
    assert_ok(hbip_convolution_create(window, psf, (hbip_shape){{1, 3, 3}}, &p.model, NULL));
    assert_ok(hbip_frame_create(kind, window.outer, 1, &p.frame, NULL));
    real specimen[N];
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            specimen[row * SIDE + column] =
                hypot(row - 15, column - 13) < 8 || column == 27 ? 40 : 0;
    real *y = forward_of(p.model, specimen);
    uint64_t seed = 5;
    for (size_t i = 0; i < DATA; i++)
        y[i] = (real)random_poisson(&seed, y[i] + 2) - 2;
    y[100] = NAN;
    p.data = (hbip_data_term){likelihood, y, .unit = 1, .shift = 2,
                              .weights = random_vector(DATA, 0.5, 1, 6)};
    p.penalty = (hbip_penalty){likelihood == HBIP_GAUSSIAN ? 2 : 0.2, 1, grouping,
                               .precision = random_vector(p.frame->bands, 0.5, 2, 7)};
    return p;
}

static hbip_outcome solve(solver_maker *make, const hbip_problem *p, real u[N])
{
    for (size_t i = 0; i < N; i++)
        u[i] = 5;
    hbip_solver *solver = NULL;
    hbip_outcome outcome;
    assert_ok(make(p, &solver, NULL));
    assert_ok(hbip_solver_run(solver, &(hbip_control){.max_iterations = 3000, .tolerance = 1e-4}, u,
                              &outcome, NULL));
    assert_int_equal(outcome.stop, HBIP_CONVERGED);
    hbip_solver_destroy(solver);
    return outcome;
}

static void compare_solvers(hbip_problem p)
{
    real expected[N], u[N];
    const double least = hbip_total(solve(hbip_lbfgs_create, &p, expected).value);
    solver_maker *makers[] = {hbip_ias_create, hbip_newton_create};
    for (size_t k = 0; k < COUNT(makers); k++) {
        const hbip_outcome outcome = solve(makers[k], &p, u);
        assert_close(hbip_total(outcome.value), least, 2e-5 * least);
        assert_true(makers[k] == hbip_ias_create || outcome.iterations <= 25);
        for (size_t i = 0; i < N; i++) {
            assert_true(p.unknown == HBIP_SIGNED || u[i] >= 0);
            u[i] -= expected[i];
        }
        assert_close(sqrt(dot(N, u, u) / dot(N, expected, expected)), 0, 5e-3);
    }
    release_problem(&p);
}

static void all_solvers_agree(void **state)
{
    (void)state;
    for (hbip_grouping g = HBIP_GROUP_SITES; g <= HBIP_GROUP_NONE; g++) {
        compare_solvers(deconvolution(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT, g));
        compare_solvers(deconvolution(HBIP_GAUSSIAN, HBIP_NONNEGATIVE, HBIP_HAAR, g));
        compare_solvers(deconvolution(HBIP_POISSON_GAUSSIAN, HBIP_NONNEGATIVE, HBIP_FRAMELET, g));
    }
}

static void newton_reaches_eta_zero(void **state)
{
    (void)state;
    hbip_problem p = deconvolution(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT, HBIP_GROUP_SITES);
    real u[N];
    p.penalty.eta = 1e-3;
    const double smooth = hbip_total(solve(hbip_newton_create, &p, u).value);
    p.penalty.eta = 0;
    /* r lies below |z|, by about eta log(|z| / eta). */
    assert_close(hbip_total(solve(hbip_newton_create, &p, u).value), 1.001 * smooth,
                 0.001 * smooth);
    release_problem(&p);
}

static void the_thread_count_changes_no_bit(void **state)
{
    (void)state;
    real u[2][N];
    for (int k = 0; k < 2; k++) {
        omp_set_num_threads(2 - k);
        hbip_problem p =
            deconvolution(HBIP_POISSON_GAUSSIAN, HBIP_NONNEGATIVE, HBIP_GRADIENT, HBIP_GROUP_SITES);
        solve(hbip_newton_create, &p, u[k]);
        release_problem(&p);
    }
    assert_memory_equal(u[0], u[1], sizeof u[0]);
}

static void variances_follow_the_coefficients(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT);
    real *u = random_vector(UNKNOWNS, -3, 3, 1), *z = forward_of(p.frame, u), theta[UNKNOWNS];
    assert_int_equal(hbip_variance_maps(&p.penalty, p.frame), 1);
    const hbip_penalty_survey survey = {&p.penalty, p.frame, theta};
    assert_ok(hbip_operator_inspect(p.frame, u, hbip_penalty_variances(&survey), NULL));
    for (size_t i = 0; i < UNKNOWNS; i++) {
        double square = 0;
        for (size_t b = 0; b < p.frame->bands; b++)
            square += p.penalty.precision[b] * pow(z[b * UNKNOWNS + i], 2);
        assert_close(theta[i] * (theta[i] - p.penalty.eta), square / 2, 1e-4);
    }
    free(u);
    free(z);
    release_problem(&p);
}

static void a_failing_operator_fails_the_solve(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_NONNEGATIVE, HBIP_GRADIENT);
    hbip_solver *solver = NULL;
    assert_ok(hbip_newton_create(&p, &solver, NULL));
    for (size_t calls = 0; calls < 30; calls++) {
        real u[UNKNOWNS] = {0};
        ((dense *)p.model)->calls_left = calls;
        assert_int_equal(hbip_solver_run(solver, &(hbip_control){.max_iterations = 99}, u,
                                         &(hbip_outcome){0}, NULL),
                         HBIP_IO);
    }
    hbip_solver_destroy(solver);
    release_problem(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_thread_count_changes_no_bit),
                                       cmocka_unit_test(all_solvers_agree),
                                       cmocka_unit_test(newton_reaches_eta_zero),
                                       cmocka_unit_test(variances_follow_the_coefficients),
                                       cmocka_unit_test(a_failing_operator_fails_the_solve)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
