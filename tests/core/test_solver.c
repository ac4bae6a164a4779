/* Built in both precisions. */
#include "lbfgs.h"
#include "small_problem.h"

enum { N = UNKNOWNS };

static const hbip_control exhaustive = {.max_iterations = 20000};
/* A minimum is found to about the square root of the precision. */
#define ACCURACY (100 * sqrt(HBIP_REAL_EPSILON))

static hbip_status run_from(const hbip_problem *p, hbip_control control, real *u,
                            hbip_outcome *outcome, hbip_error *error)
{
    hbip_solver *solver = NULL;
    assert_ok(hbip_lbfgs_create(p, &solver, NULL));
    const hbip_status status = hbip_solver_run(solver, &control, u, outcome, error);
    hbip_solver_destroy(solver);
    return status;
}

static hbip_outcome solve(const hbip_problem *p, hbip_control control, real u[N])
{
    for (size_t j = 0; j < N; j++)
        u[j] = 1;
    hbip_outcome outcome;
    assert_ok(run_from(p, control, u, &outcome, NULL));
    return outcome;
}

/* Gauss-Jordan, on positive definite equations whose last column is the right side. */
static void eliminate(double system[N][N + 1], real u[N])
{
    for (size_t pivot = 0; pivot < N; pivot++)
        for (size_t i = 0; i < N; i++) {
            const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
            for (size_t j = 0; j <= N; j++)
                system[i][j] -= factor * system[pivot][j];
        }
    for (size_t i = 0; i < N; i++)
        u[i] = (real)(system[i][N] / system[i][i]);
}

static void add_equation(double system[N][N + 1], const real row[N], double weight, double target)
{
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j <= N; j++)
            system[i][j] += weight * row[i] * (j < N ? row[j] : target);
}

static double best_variance(const hbip_problem *p, const real *z, size_t band, size_t site)
{
    double square = 0;
    for (size_t b = 0; b < p->frame->bands; b++)
        if (p->penalty.grouping == HBIP_GROUP_NONE
                ? b == band
                : p->frame->band[b].level == p->frame->band[band].level)
            square += p->penalty.precision[b] * z[b * N + site] * z[b * N + site];
    return p->penalty.eta / 2 + sqrt(p->penalty.eta * p->penalty.eta / 4 + square / 2);
}

/* One round of IAS: the best variances for u, then the best u for those. */
static void alternate(const hbip_problem *p, real u[N])
{
    double system[N][N + 1] = {{0}};
    for (size_t i = 0; i < ROWS; i++)
        add_equation(system, ((dense *)p->model)->entries + i * N, 1, p->data.values[i]);
    const size_t outputs = hbip_operator_outputs(p->frame);
    real *z = forward_of(p->frame, u), *impulse = filled(outputs, 0);
    for (size_t k = 0; k < outputs; k++) {
        impulse[k] = 1;
        real *row = adjoint_of(p->frame, impulse);
        impulse[k] = 0;
        const double theta = best_variance(p, z, k / N, k % N);
        add_equation(system, row,
                     p->penalty.lambda * p->penalty.precision[k / N] / (M_SQRT2 * theta), 0);
        free(row);
    }
    eliminate(system, u);
    free(impulse);
    free(z);
}

static void compare_with_ias(hbip_problem *p, int rounds)
{
    real u[N], expected[N] = {0};
    for (int round = 0; round < rounds; round++)
        alternate(p, expected);
    assert_int_equal(solve(p, exhaustive, u).stop, HBIP_CONVERGED);
    assert_close(largest_difference(N, u, expected), 0, ACCURACY);
    release_problem(p);
}

static void a_large_eta_gives_the_normal_equations(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT);
    p.penalty.lambda = p.penalty.eta = 1e6;
    compare_with_ias(&p, 1);
}

static void reaches_the_fixed_point_of_ias(void **state)
{
    (void)state;
    for (hbip_frame_kind kind = HBIP_FRAMELET; kind <= HBIP_SAMPLES; kind++)
        for (hbip_grouping grouping = HBIP_GROUP_SITES; grouping <= HBIP_GROUP_NONE; grouping++) {
            hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_SIGNED, kind);
            p.penalty.grouping = grouping;
            compare_with_ias(&p, 100);
        }
}

static void meets_the_kkt_conditions(void **state)
{
    (void)state;
    for (hbip_likelihood l = HBIP_GAUSSIAN; l <= HBIP_POISSON_GAUSSIAN; l++) {
        hbip_problem p = small_problem(l, HBIP_NONNEGATIVE, HBIP_SAMPLES);
        p.penalty.lambda = 0.05;
        p.data.offset = 2; /* Pushes the dark half against the constraint. */
        real u[N], gradient[N];
        solve(&p, exhaustive, u);
        p.unknown = HBIP_SIGNED;
        assert_ok(hbip_objective(&p, u, u, gradient, &(hbip_value){0}, NULL));
        int active = 0;
        for (size_t j = 0; j < N; j++) {
            assert_true(u[j] >= 0);
            assert_close(fmin(u[j], gradient[j]), 0, ACCURACY);
            active += gradient[j] > ACCURACY;
        }
        assert_in_range(active, 1, N - 1);
        release_problem(&p);
    }
}

static void stops_near_the_tolerated_gap(void **state)
{
    (void)state;
    for (hbip_unknown unknown = HBIP_SIGNED; unknown <= HBIP_AMPLITUDE; unknown++)
        for (int digits = 1; digits <= 4; digits++) {
            hbip_problem p = small_problem(HBIP_POISSON_GAUSSIAN, unknown, HBIP_GRADIENT);
            if (unknown == HBIP_SIGNED)
                p.data.likelihood = HBIP_GAUSSIAN;
            real u[N];
            const double tolerance = pow(10, -digits);
            const hbip_outcome best = solve(&p, exhaustive, u);
            const hbip_outcome early = solve(&p, (hbip_control){1000, .tolerance = tolerance}, u);
            assert_int_equal(early.stop, HBIP_CONVERGED);
            assert_true(digits > 1 || early.iterations < best.iterations);
            assert_close(hbip_total(early.value), hbip_total(best.value),
                         3 * tolerance * best.value.penalty);
            release_problem(&p);
        }
}

typedef struct {
    size_t reports_left;
    double fraction;
} observer;

static bool watch(void *context, double fraction)
{
    observer *o = context;
    assert_true(o->fraction <= fraction && fraction <= 1);
    o->fraction = fraction;
    return o->reports_left-- > 0;
}

static void a_limit_or_the_caller_stops_it_at_the_best_estimate_so_far(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_POISSON_GAUSSIAN, HBIP_AMPLITUDE, HBIP_HESSIAN);
    double before = INFINITY;
    for (size_t k = 0; k < 10; k++) {
        real u[N], v[N];
        const hbip_outcome limited = solve(&p, (hbip_control){.max_iterations = k}, u);
        const hbip_outcome cancelled =
            solve(&p, (hbip_control){99, 0, {watch, &(observer){k, 0}}}, v);
        assert_int_equal(limited.stop, HBIP_ITERATION_LIMIT);
        assert_int_equal(cancelled.stop, HBIP_STOPPED_BY_CALLER);
        assert_int_equal(limited.iterations, k);
        assert_memory_equal(u, v, sizeof u);
        assert_true(hbip_total(limited.value) < before);
        before = hbip_total(limited.value);
    }
    release_problem(&p);
}

static void progress_rises_and_a_warm_restart_is_short(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_POISSON_GAUSSIAN, HBIP_AMPLITUDE, HBIP_GRADIENT);
    observer o = {SIZE_MAX, 0};
    hbip_solver *solver = NULL;
    hbip_outcome cold, warm;
    real *u = filled(N, 1);
    assert_ok(hbip_lbfgs_create(&p, &solver, NULL));
    assert_ok(hbip_solver_run(solver, &(hbip_control){1000, 1e-4, {watch, &o}}, u, &cold, NULL));
    assert_true(o.fraction > 0.5);
    assert_ok(hbip_solver_run(solver, &(hbip_control){1000, .tolerance = 1e-4}, u, &warm, NULL));
    assert_true(2 * warm.iterations < cold.iterations);
    assert_close(hbip_total(warm.value), hbip_total(cold.value), 3e-4 * cold.value.penalty);
    hbip_solver_destroy(solver);
    free(u);
    release_problem(&p);
}

static void a_failing_operator_fails_the_solve(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_NONNEGATIVE, HBIP_GRADIENT);
    dense *matrix = (dense *)p.model;
    real *u = filled(N, 1);
    hbip_outcome outcome;
    for (size_t calls = 0; calls < 10; calls++) {
        hbip_error error = {{0}};
        matrix->calls_left = calls;
        assert_int_equal(run_from(&p, exhaustive, u, &outcome, &error), HBIP_IO);
        assert_string_equal(error.message, "the matrix is gone");
        assert_true(isfinite(dot(N, u, u)));
    }
    matrix->calls_left = SIZE_MAX;
    matrix->entries[0] = NAN;
    assert_int_equal(run_from(&p, exhaustive, u, &outcome, NULL), HBIP_NUMERICAL);
    free(u);
    release_problem(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_eta_gives_the_normal_equations),
        cmocka_unit_test(reaches_the_fixed_point_of_ias),
        cmocka_unit_test(meets_the_kkt_conditions),
        cmocka_unit_test(stops_near_the_tolerated_gap),
        cmocka_unit_test(a_limit_or_the_caller_stops_it_at_the_best_estimate_so_far),
        cmocka_unit_test(progress_rises_and_a_warm_restart_is_short),
        cmocka_unit_test(a_failing_operator_fails_the_solve)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
