/* Every layout, factorisation and exact method gives the same minimiser. */
#include "dense.h"
#include "inverse.h"
#include "problems.h"

enum { D = 240 };

static hbip_matrix as_operator(hbip_matrix m)
{
    dense *map = dense_create(m.rows, m.columns, 0);
    memcpy(map->entries, m.values, m.rows * m.columns * sizeof *m.values);
    held[held_count++] = map->entries;
    held[held_count++] = map;
    return (hbip_matrix){HBIP_MATRIX_FREE, m.rows, m.columns, .map = &map->base};
}

static hbip_matrix as_given(hbip_matrix m)
{
    return m;
}

static void compare_layouts(hbip_matrix a, const char *dense_method, const char *sparse_method)
{
    hbip_matrix (*layouts[])(hbip_matrix) = {as_given, by_columns, compressed, as_operator};
    const char *methods[] = {dense_method, dense_method, sparse_method, "conjugate gradients"};
    for (int grouped = 0; grouped < 2; grouped++) {
        hbip_regression_problem p = observed(a, 1);
        p.scale = HBIP_SCALE_SENSITIVITY;
        p.nonnegative = grouped;
        if (grouped)
            label(&p, D - 1, D / 2);
        hbip_regression_result r[COUNT(layouts)];
        for (size_t k = 0; k < COUNT(layouts); k++) {
            p.matrix = layouts[k](a);
            p.analysis = layouts[k](differences(D));
            r[k] = solved(p, 0.3, 0, HBIP_METHOD_AUTO);
            assert_non_null(strstr(r[k].method, methods[k]));
            assert_same(r[k], r[0]);
        }
    }
}

static void a_wide_matrix_in_every_layout(void **state)
{
    (void)state;
    compare_layouts(gaussian(50, D, 2), "Woodbury", "Woodbury");
}

static void a_banded_matrix_in_every_layout(void **state)
{
    (void)state;
    const hbip_matrix a = blank(D - 2, D);
    for (size_t i = 0; i < a.rows; i++)
        memcpy(entry(a, i, i), (double[]){1, 3, 1}, 3 * sizeof(double));
    compare_layouts(a, "dense Cholesky", "sparse Cholesky");
}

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
        assert_string_equal(exact.method, chain ? "dynamic programming" : "minimum cuts");
        assert_same(exact, solved(p, lambda, 0, HBIP_METHOD_NEWTON));
    }
}

/* What a graph too large to factorise gets. */
static void the_diagonal_follows_a_stiff_cluster(void **state)
{
    (void)state;
    enum { NODES = 5 };
    const size_t starts[NODES] = {0, 1, 2, 3, 4};
    const double z[NODES - 1] = {0}, theta[NODES - 1] = {1e-9, 1e-9, 1e9, 1e9};
    const hbip_matrix a = {.rows = NODES, .columns = NODES}, d = differences(NODES);
    hbip_rows rows;
    hbip_matrix_inverse *inverse = NULL;
    assert_ok(hbip_rows_of(&d, &rows, NULL));
    assert_ok(hbip_inverse_diagonal_create(&a, &rows, HBIP_INVERSE_DIAGONAL, &inverse, NULL));
    const hbip_curvature curvature = {{starts, NODES - 1, 1}, 1e-9, z, theta, NULL};
    assert_ok(inverse->base.fit(&inverse->base, 1, &curvature, NULL, NULL));
    double v[NODES] = {1, 2, 6, 4, 5};
    assert_ok(inverse->base.apply(&inverse->base, v, NULL));
    assert_close(largest_difference(NODES, v, (double[]){3, 3, 3, 4, 5}), 0, 1e-7);
    hbip_inverse_destroy(inverse);
    hbip_rows_release(&rows);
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
    const hbip_regression_problem p = {.data = gaussian(50, 1, 4).values,
                                       .data_count = 50,
                                       .analysis = graph(50, 90, false, 0, &(uint64_t){5})};
    const double least = solved(p, 0.002, 0, HBIP_METHOD_AUTO).objective;
    for (int newton = 0; newton < 2; newton++) {
        const hbip_regression_result r = attempt(
            p, (hbip_regression_options){0.002, .progress = cancel,
                                         .method = newton ? HBIP_METHOD_NEWTON : HBIP_METHOD_AUTO});
        assert_int_equal(r.ending, HBIP_ABANDONED);
        assert_true(least < r.objective && r.objective <= least + r.gap);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wide_matrix_in_every_layout),
                                       cmocka_unit_test(a_banded_matrix_in_every_layout),
                                       cmocka_unit_test(the_exact_methods_agree_with_newton),
                                       cmocka_unit_test(the_diagonal_follows_a_stiff_cluster),
                                       cmocka_unit_test(a_cancelled_solve_keeps_a_true_gap)};
    return cmocka_run_group_tests(tests, NULL, release_all);
}
