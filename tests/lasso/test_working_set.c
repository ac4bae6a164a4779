/* Working sets, against closed forms and the optimality conditions. */
#include "support.h"
#include "working_set.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 70, COLUMNS = 300, ENTRIES = ROWS * COLUMNS };

typedef struct {
    double by_column[COLUMNS][ROWS], by_row[ROWS][COLUMNS], packed[ENTRIES];
    int64_t column_starts[COLUMNS + 1];
    int32_t indices[ENTRIES];
    double data[ROWS], scales[COLUMNS], u[COLUMNS];
    size_t starts[COLUMNS + 1], members[COLUMNS];
    hbip_separable_problem problem;
} example;

static void use_layout(example *e, hbip_layout layout)
{
    int64_t count = 0;
    for (size_t j = 0; j < COLUMNS; j++) {
        for (size_t i = 0; i < ROWS; i++) {
            e->by_row[i][j] = e->by_column[j][i];
            if (e->by_column[j][i] != 0) {
                e->packed[count] = e->by_column[j][i];
                e->indices[count++] = (int32_t)i;
            }
        }
        e->column_starts[j + 1] = count;
    }
    const double *dense = layout == HBIP_ROW_MAJOR ? (double *)e->by_row : (double *)e->by_column;
    e->problem.matrix = (hbip_matrix){.layout = layout,
                                      .rows = ROWS,
                                      .columns = COLUMNS,
                                      .values = layout == HBIP_CSC ? e->packed : dense,
                                      .starts = e->column_starts,
                                      .indices = e->indices};
}

/* Correlated columns whose norms differ a hundredfold, one of them zero and two equal, in scattered
   groups of 1 to `largest` columns. */
static example *make_example(size_t largest)
{
    example *e = calloc(1, sizeof *e);
    assert_non_null(e);
    uint64_t seed = largest;
    for (size_t i = 0; i < ROWS; i++)
        e->data[i] = random_normal(&seed);
    for (size_t j = 1; j < COLUMNS; j++) {
        const double size = pow(10, 2 * random_uniform(&seed) - 1);
        for (size_t i = 0; i < ROWS; i++)
            e->by_column[j][i] = (i + j) % 3 ? size * (random_normal(&seed) + 2) : 0;
        e->members[j] = j * 7 % COLUMNS;
    }
    memcpy(e->by_column[1], e->by_column[2], sizeof e->by_column[1]);
    size_t groups = 0;
    for (; e->starts[groups] < COLUMNS; groups++) {
        const size_t end = e->starts[groups] + 1 + groups % largest;
        e->starts[groups + 1] = end < COLUMNS ? end : COLUMNS;
        e->scales[groups] = 0.5 + random_uniform(&seed);
    }
    e->problem = (hbip_separable_problem){.data = e->data,
                                          .groups = groups,
                                          .starts = e->starts,
                                          .members = e->members,
                                          .scales = e->scales};
    use_layout(e, HBIP_COLUMN_MAJOR);
    return e;
}

static hbip_regression_options options_at(double lambda)
{
    return (hbip_regression_options){.lambda = lambda, .tolerance = 1e-11, .max_iterations = 100};
}

static hbip_regression_result solve(example *e, hbip_regression_options options)
{
    hbip_working_set *solver = NULL;
    hbip_regression_result result;
    memset(e->u, 0, sizeof e->u);
    assert_int_equal(hbip_working_set_create(&e->problem, &solver, NULL), HBIP_OK);
    assert_int_equal(hbip_working_set_solve(solver, &options, e->u, &result, NULL), HBIP_OK);
    hbip_working_set_destroy(solver);
    return result;
}

/* A_j' (y - A u) / n */
static void find_pulls(const example *e, double pulls[COLUMNS])
{
    memset(pulls, 0, COLUMNS * sizeof *pulls);
    for (size_t i = 0; i < ROWS; i++) {
        double residual = e->data[i];
        for (size_t j = 0; j < COLUMNS; j++)
            residual -= e->by_row[i][j] * e->u[j];
        for (size_t j = 0; j < COLUMNS; j++)
            pulls[j] += e->by_row[i][j] * residual / ROWS;
    }
}

static void assert_optimal(const example *e, double lambda)
{
    double pulls[COLUMNS];
    find_pulls(e, pulls);
    for (size_t g = 0; g < e->problem.groups; g++) {
        double length = 0;
        for (size_t k = e->starts[g]; k < e->starts[g + 1]; k++)
            length = hypot(length, e->u[e->members[k]]);
        double imbalance = 0;
        for (size_t k = e->starts[g]; k < e->starts[g + 1]; k++) {
            const double u = e->u[e->members[k]];
            const double pull = pulls[e->members[k]] / (lambda * e->scales[g]);
            assert_true(u >= 0 || !e->problem.nonnegative);
            const double unheld = e->problem.nonnegative ? fmax(pull, 0) : pull;
            imbalance = hypot(imbalance, u == 0 ? unheld : pull - u / length);
        }
        assert_close(imbalance, 0, (length > 0 ? 0 : 1) + 1e-7);
    }
}

static void meets_the_optimality_conditions(void **state)
{
    (void)state;
    const hbip_layout layouts[] = {HBIP_COLUMN_MAJOR, HBIP_ROW_MAJOR, HBIP_CSC};
    const size_t largest[] = {1, 6, 40};
    for (size_t k = 0; k < 2 * COUNT(layouts) * COUNT(largest); k++) {
        example *e = make_example(largest[k / 6]);
        use_layout(e, layouts[k / 2 % 3]);
        e->problem.nonnegative = k % 2;
        assert_int_equal(solve(e, options_at(0.05)).ending, HBIP_SOLVED);
        assert_optimal(e, 0.05);
        free(e);
    }
}

/* Coordinate descent alone needs hundreds of rounds here. */
static void resolves_nearly_equal_columns(void **state)
{
    (void)state;
    for (int k = 0; k < 4; k++) {
        example *e = make_example(1);
        for (size_t j = 0; j < COLUMNS; j++)
            for (size_t i = 0; i < ROWS; i++)
                e->by_column[j][i] = exp(-pow((double)i - (double)j * ROWS / COLUMNS, 2) / 20);
        use_layout(e, k / 2 ? HBIP_CSC : HBIP_COLUMN_MAJOR);
        e->problem.nonnegative = k % 2;
        assert_in_range(solve(e, options_at(1e-5)).iterations, 1, 50);
        assert_optimal(e, 1e-5);
        free(e);
    }
}

static void thresholds_orthogonal_columns(void **state)
{
    (void)state;
    example *e = make_example(1);
    memset(e->by_column, 0, sizeof e->by_column);
    for (size_t j = 0; j < COLUMNS; j++) {
        e->members[j] = j;
        e->by_column[j][j % ROWS] = j < ROWS ? 2 : 0;
    }
    const double lambda = 1.0 / ROWS;
    const hbip_regression_result result = solve(e, options_at(lambda));
    double objective = 0;
    for (size_t j = 0; j < ROWS; j++) {
        const double u = copysign(fmax(2 * fabs(e->data[j]) - e->scales[j], 0), e->data[j]) / 4;
        assert_close(e->u[j], u, 1e-14);
        objective += pow(e->data[j] - 2 * u, 2) / (2 * ROWS) + lambda * e->scales[j] * fabs(u);
    }
    assert_close(result.objective, objective, 1e-14);
    free(e);
}

static void follows_a_path_down_and_up(void **state)
{
    (void)state;
    example *e = make_example(6);
    hbip_working_set *solver = NULL;
    assert_int_equal(hbip_working_set_create(&e->problem, &solver, NULL), HBIP_OK);
    const double path[] = {1e3, 1, 0.3, 0.03, 0.03, 0.5, 1e3};
    for (size_t k = 0; k < COUNT(path); k++) {
        const hbip_regression_options options = options_at(path[k]);
        hbip_regression_result result;
        assert_int_equal(hbip_working_set_solve(solver, &options, e->u, &result, NULL), HBIP_OK);
        assert_optimal(e, path[k]);
        if (k == 0 || path[k] == path[k - 1])
            assert_int_equal(result.iterations, 0);
    }
    hbip_working_set_destroy(solver);
    free(e);
}

static void gap_bounds_the_error_of_an_early_stop(void **state)
{
    (void)state;
    example *e = make_example(6);
    hbip_regression_options options = options_at(0.05);
    const double minimum = solve(e, options).objective;
    for (options.max_iterations = 1; options.max_iterations < 4; options.max_iterations++) {
        const hbip_regression_result early = solve(e, options);
        assert_int_equal(early.ending, HBIP_EXHAUSTED);
        assert_true(early.objective > minimum && early.objective - early.gap <= minimum);
    }
    free(e);
}

static bool refuse(void *context, double fraction)
{
    (void)context;
    assert_close(fraction, 0, 0);
    return false;
}

static void ends_when_cancelled_or_stalled(void **state)
{
    (void)state;
    example *e = make_example(1);
    hbip_regression_options options = options_at(0.05);
    options.tolerance = 1e-30;
    assert_int_not_equal(solve(e, options).ending, HBIP_EXHAUSTED);
    assert_optimal(e, 0.05);
    options.progress = refuse;
    assert_int_equal(solve(e, options).ending, HBIP_ABANDONED);
    free(e);
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    example *e = make_example(6);
    double alone[COLUMNS];
    omp_set_num_threads(1);
    solve(e, options_at(0.05));
    memcpy(alone, e->u, sizeof alone);
    omp_set_num_threads(3);
    solve(e, options_at(0.05));
    assert_memory_equal(alone, e->u, sizeof alone);
    free(e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(meets_the_optimality_conditions),
                                       cmocka_unit_test(resolves_nearly_equal_columns),
                                       cmocka_unit_test(thresholds_orthogonal_columns),
                                       cmocka_unit_test(follows_a_path_down_and_up),
                                       cmocka_unit_test(gap_bounds_the_error_of_an_early_stop),
                                       cmocka_unit_test(ends_when_cancelled_or_stalled),
                                       cmocka_unit_test(threads_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
