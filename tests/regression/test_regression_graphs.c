/* The methods for a D that is a graph, against Newton's, which knows nothing of graphs. */
#include "graph.h"
#include "problems.h"

#include <string.h>

/* A chain or random edges, of random weights, and then a row of weight `ground` for each node. */
static hbip_matrix graph(size_t nodes, size_t edges, bool chain, double ground, uint64_t *seed)
{
    const hbip_matrix m = blank(edges + nodes, nodes);
    for (size_t k = 0; k < edges; k++) {
        const size_t from = chain ? k : (size_t)(random_uniform(seed) * (double)nodes);
        const size_t jump = chain ? 0 : (size_t)(random_uniform(seed) * (double)(nodes - 1));
        *entry(m, k, from) = 0.2 + random_uniform(seed);
        *entry(m, k, (from + 1 + jump) % nodes) = -*entry(m, k, from);
    }
    for (size_t i = 0; i < nodes; i++)
        *entry(m, edges + i, i) = ground;
    return compressed(m);
}

static void the_exact_methods_agree_with_newton(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (size_t trial = 0; trial < 96; trial++) {
        const size_t nodes = 3 + trial;
        const bool chain = trial % 2;
        double *y = zeros(nodes);
        for (size_t i = 0; i < nodes; i++) /* Whole numbers make ties. */
            y[i] = trial % 3 ? random_normal(&seed) : round(random_normal(&seed));
        const hbip_regression_problem p = {
            .data = y,
            .data_count = nodes,
            .analysis = graph(nodes, chain ? nodes - 1 : nodes * (1 + trial % 5) / 2 + 2, chain,
                              trial & 2 ? 0.3 : 0, &seed),
            .nonnegative = trial & 4};
        const double lambda = pow(100, random_uniform(&seed)) / 20 / (double)nodes;
        const hbip_regression_result exact = solved(p, lambda, 0, HBIP_METHOD_AUTO);
        assert_string_equal(exact.method, chain ? "taut string" : "minimum cuts");
        assert_same(exact, solved(p, lambda, 0, HBIP_METHOD_NEWTON));
    }
}

/* `kind` picks a blur, a wide dense matrix, or a diagonal with gaps. */
static hbip_matrix sensor(size_t kind, size_t nodes, uint64_t *seed)
{
    if (kind == 1)
        return gaussian(nodes / 2, nodes, *seed);
    const hbip_matrix a = blank(nodes, nodes);
    for (size_t i = 0; i < nodes; i++)
        for (size_t j = i; j < nodes && j < i + (kind == 0 ? 3 : 1); j++)
            *entry(a, i, j) = kind == 2 && i % 4 == 1 ? 0 : 1 + random_uniform(seed);
    return a;
}

static void proximal_steps_agree_with_newton(void **state)
{
    uint64_t seed = 6;
    size_t finished = 0;
    enum { TRIALS = 96 };
    for (size_t trial = 0; trial < TRIALS; trial++, release_all(state)) {
        const size_t lengths[] = {trial & 1 ? 1 : 7, 11 + trial / 3};
        const size_t kind = trial % 3;
        hbip_regression_problem p = observed(sensor(kind, lengths[0] * lengths[1], &seed), trial);
        p.matrix = trial & 2 ? compressed(p.matrix) : p.matrix;
        p.nonnegative = trial & 4;
        assert_ok(hbip_grid_matrix_create(2, lengths, trial & 8 ? 0.3 : 0, &p.analysis, NULL));
        const double lambda = pow(100, random_uniform(&seed)) / 10 / (double)p.data_count;
        const hbip_regression_result found = solved(p, lambda, 0, HBIP_METHOD_AUTO);
        const hbip_regression_result expected = solved(p, lambda, 0, HBIP_METHOD_NEWTON);
        finished += strstr(found.method, "proximal") != NULL;
        assert_close(found.objective, expected.objective, 1e-10 * expected.objective);
        if (kind != 2) /* A gap between two levels may take any value between them. */
            assert_same(found, expected);
        hbip_operator_destroy(p.analysis.map);
    }
    assert_in_range(finished, TRIALS - 6, TRIALS);
}

static void newton_takes_over_where_proximal_steps_are_slow(void **state)
{
    (void)state;
    enum { NODES = 120 };
    const hbip_matrix a = gaussian(NODES / 2, NODES, 7);
    uint64_t seed = 8;
    for (size_t i = 0; i < a.rows; i++) {
        const double scale = pow(1e4, random_uniform(&seed));
        for (size_t j = 0; j < NODES; j++)
            *entry(a, i, j) *= scale;
    }
    hbip_regression_problem p = observed(a, 9);
    p.analysis = differences(NODES);
    const hbip_regression_result r = attempt(p, (hbip_regression_options){.lambda = 0.01});
    assert_non_null(strstr(r.method, "newton"));
    assert_same(r, attempt(p, (hbip_regression_options){0.01, .method = HBIP_METHOD_NEWTON}));
}

/* The scan gives up on the smooth chain, and the grid's first guess needs repairs. */
static void long_level_runs_and_smooth_slopes(void **state)
{
    (void)state;
    const size_t shapes[][2] = {{1, 3001}, {53, 59}};
    uint64_t seed = 10;
    for (size_t trial = 0; trial < 2 * COUNT(shapes); trial++) {
        hbip_regression_problem p = {0};
        assert_ok(hbip_grid_matrix_create(2, shapes[trial / 2], 0, &p.analysis, NULL));
        double *y = zeros(p.analysis.columns);
        for (size_t i = 0; i < p.analysis.columns; i++)
            y[i] = sin((double)i / 400) + (trial % 2 ? random_normal(&seed) : 0);
        p.data = y;
        p.data_count = p.analysis.columns;
        const double lambda = (trial < 2 ? 20 : 3) / (double)p.data_count;
        assert_same(solved(p, lambda, 0, HBIP_METHOD_AUTO),
                    solved(p, lambda, 0, HBIP_METHOD_NEWTON));
        hbip_operator_destroy(p.analysis.map);
    }
}

static void a_warm_path_on_a_graph_gives_the_cold_answers(void **state)
{
    (void)state;
    uint64_t seed = 11;
    hbip_regression_problem p = observed(sensor(0, 60, &seed), 12);
    for (int grounded = 0; grounded < 2; grounded++) {
        p.analysis = graph(60, 200, false, 0.5 * grounded, &seed);
        hbip_regression *regression = NULL;
        assert_ok(hbip_regression_create(&p, &regression, NULL));
        const double path[] = {0.05, 0.03, 0.01, 0.02, 100, 0.001};
        for (size_t k = 0; k < COUNT(path); k++) {
            const hbip_regression_options options = {path[k], .skips_theta = k % 2};
            hbip_regression_result r;
            assert_ok(hbip_regression_solve(regression, &options, &r, NULL));
            assert_int_equal(r.theta == NULL, options.skips_theta);
            assert_same(r, solved(p, path[k], 0, HBIP_METHOD_NEWTON));
        }
        hbip_regression_destroy(regression);
    }
}

static void a_grid_multiplies_as_its_rows_do(void **state)
{
    (void)state;
    hbip_matrix grid;
    hbip_rows rows;
    assert_ok(hbip_grid_matrix_create(4, (size_t[]){3, 1, 4, 2}, 0.5, &grid, NULL));
    assert_ok(hbip_rows_of(&grid, &rows, NULL));
    assert_int_equal(grid.rows, 24 + 16 + 18 + 12);
    const hbip_matrix transposed = hbip_rows_transposed(&rows);
    const double *input = gaussian(grid.rows, 1, 13).values;
    for (int adjoint = 0; adjoint < 2; adjoint++) {
        double *found = zeros(grid.rows), *expected = zeros(grid.rows);
        assert_ok(hbip_matrix_multiply(&grid, adjoint, input, found, NULL));
        assert_ok(hbip_matrix_multiply(&transposed, !adjoint, input, expected, NULL));
        assert_close(largest_difference(grid.rows, found, expected), 0, 1e-14);
    }
    hbip_rows_release(&rows);
    hbip_operator_destroy(grid.map);
}

static bool cancel(void *context, double fraction)
{
    (void)context;
    (void)fraction;
    return false;
}

static void a_cancelled_solve_keeps_a_true_gap(void **state)
{
    (void)state;
    enum { SIDE = 40, NODES = SIDE * SIDE };
    hbip_regression_problem p = {.data = gaussian(NODES, 1, 4).values, .data_count = NODES};
    assert_ok(hbip_grid_matrix_create(2, (size_t[]){SIDE, SIDE}, 0, &p.analysis, NULL));
    const double lambda = 1.0 / NODES, least = solved(p, lambda, 0, HBIP_METHOD_AUTO).objective;
    for (int newton = 0; newton < 2; newton++) {
        const hbip_regression_result r = attempt(
            p, (hbip_regression_options){lambda, .progress = cancel,
                                         .method = newton ? HBIP_METHOD_NEWTON : HBIP_METHOD_AUTO});
        assert_int_equal(r.ending, HBIP_ABANDONED);
        assert_true(least < r.objective && r.objective <= least + r.gap);
    }
    hbip_operator_destroy(p.analysis.map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exact_methods_agree_with_newton),
        cmocka_unit_test(proximal_steps_agree_with_newton),
        cmocka_unit_test(newton_takes_over_where_proximal_steps_are_slow),
        cmocka_unit_test(long_level_runs_and_smooth_slopes),
        cmocka_unit_test(a_warm_path_on_a_graph_gives_the_cold_answers),
        cmocka_unit_test(a_grid_multiplies_as_its_rows_do),
        cmocka_unit_test(a_cancelled_solve_keeps_a_true_gap)};
    return cmocka_run_group_tests(tests, NULL, release_all);
}
