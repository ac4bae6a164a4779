/* Every layout and factorisation gives the same minimiser. */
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
            r[k] = solved(p, 0.3, 0, HBIP_METHOD_NEWTON);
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
    assert_ok(hbip_inverse_diagonal_create(&a, &rows, &inverse, NULL));
    const hbip_curvature curvature = {{starts, NODES - 1, 1}, 1e-9, z, theta, NULL};
    assert_ok(inverse->base.fit(&inverse->base, 1, &curvature, NULL, NULL));
    double v[NODES] = {1, 2, 6, 4, 5};
    assert_ok(inverse->base.apply(&inverse->base, v, NULL));
    assert_close(largest_difference(NODES, v, (double[]){3, 3, 3, 4, 5}), 0, 1e-7);
    hbip_inverse_destroy(inverse);
    hbip_rows_release(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wide_matrix_in_every_layout),
                                       cmocka_unit_test(a_banded_matrix_in_every_layout),

                                       cmocka_unit_test(the_diagonal_follows_a_stiff_cluster)};
    return cmocka_run_group_tests(tests, NULL, release_all);
}
