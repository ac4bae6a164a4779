/* Matrices and problems for the tests of hbip/solve.h. What they hold lasts until release_all. */
#ifndef HBIP_TEST_PROBLEMS_H
#define HBIP_TEST_PROBLEMS_H

#include "hbip/solve.h"
#include "vectors.h"

static void *held[4096];
static size_t held_count;

static inline void *zeros(size_t count)
{
    assert_true(held_count < COUNT(held));
    return held[held_count++] = calloc(count + 1, sizeof(double));
}

static inline int release_all(void **state)
{
    (void)state;
    while (held_count > 0)
        free(held[--held_count]);
    return 0;
}

static inline hbip_matrix blank(size_t rows, size_t columns)
{
    return (hbip_matrix){HBIP_ROW_MAJOR, rows, columns, .values = zeros(rows * columns)};
}

static inline double *entry(hbip_matrix m, size_t row, size_t column)
{
    return (double *)m.values + row * m.columns + column;
}

static inline hbip_matrix gaussian(size_t rows, size_t columns, uint64_t seed)
{
    const hbip_matrix m = blank(rows, columns);
    for (size_t k = 0; k < rows * columns; k++)
        *entry(m, 0, k) = random_normal(&seed);
    return m;
}

static inline hbip_matrix differences(size_t columns)
{
    const hbip_matrix m = blank(columns - 1, columns);
    for (size_t i = 0; i + 1 < columns; i++) {
        *entry(m, i, i) = -1;
        *entry(m, i, i + 1) = 1;
    }
    return m;
}

static inline hbip_matrix by_columns(hbip_matrix m)
{
    double *values = zeros(m.rows * m.columns);
    for (size_t k = 0; k < m.rows * m.columns; k++)
        values[k] = *entry(m, k % m.rows, k / m.rows);
    return (hbip_matrix){HBIP_COLUMN_MAJOR, m.rows, m.columns, .values = values};
}

static inline hbip_matrix compressed(hbip_matrix m)
{
    double *values = zeros(m.rows * m.columns);
    int32_t *indices = zeros(m.rows * m.columns);
    int64_t *starts = zeros(m.columns + 1);
    for (size_t j = 0; j < m.columns; j++) {
        starts[j + 1] = starts[j];
        for (size_t i = 0; i < m.rows; i++)
            if (*entry(m, i, j) != 0) {
                indices[starts[j + 1]] = (int32_t)i;
                values[starts[j + 1]++] = *entry(m, i, j);
            }
    }
    return (hbip_matrix){HBIP_CSC, m.rows, m.columns, values, starts, indices, NULL};
}

/* A u plus unit noise, for a u of a few level runs. */
static inline hbip_regression_problem observed(hbip_matrix a, uint64_t seed)
{
    double *y = zeros(a.rows);
    const double levels[] = {0, 2, 0, 0, -1, 0, 0, 0};
    for (size_t i = 0; i < a.rows; i++) {
        y[i] = random_normal(&seed);
        for (size_t j = 0; j < a.columns; j++)
            y[i] += *entry(a, i, j) * levels[j * COUNT(levels) / a.columns];
    }
    return (hbip_regression_problem){.matrix = a, .data = y, .data_count = a.rows};
}

static inline int64_t *label(hbip_regression_problem *p, size_t rows, size_t groups)
{
    int64_t *labels = zeros(rows);
    for (size_t i = 0; i < rows; i++)
        labels[i] = 10 * (int64_t)(i % groups) - 7;
    p->group_count = rows;
    p->groups = labels;
    return labels;
}

/* With copies of the result's arrays. */
static inline hbip_regression_result attempt(hbip_regression_problem p,
                                             hbip_regression_options options)
{
    hbip_regression *regression = NULL;
    hbip_regression_result r;
    hbip_error error = {{0}};
    if (hbip_regression_create(&p, &regression, &error) != HBIP_OK ||
        hbip_regression_solve(regression, &options, &r, &error) != HBIP_OK) {
        fail_msg("%s", error.message);
        abort();
    }
    r.u = memcpy(zeros(r.unknowns), r.u, r.unknowns * sizeof *r.u);
    r.theta = memcpy(zeros(r.groups), r.theta, r.groups * sizeof *r.theta);
    hbip_regression_destroy(regression);
    return r;
}

static inline hbip_regression_result solved(hbip_regression_problem p, double lambda, double eta,
                                            hbip_method method)
{
    const hbip_regression_result r =
        attempt(p, (hbip_regression_options){lambda, eta, .method = method});
    assert_int_equal(r.ending, HBIP_SOLVED);
    assert_close(r.gap, 0, 1e-10 * r.objective);
    return r;
}

static inline void assert_same(hbip_regression_result a, hbip_regression_result b)
{
    assert_close(largest_difference(a.unknowns, a.u, b.u), 0, 1e-5);
    assert_close(a.objective, b.objective, 1e-10 * b.objective);
}

#endif
