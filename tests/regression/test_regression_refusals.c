#include "problems.h"

enum { N = 6, D = 8 };

static void refused_with(hbip_regression_problem p, hbip_regression_options options,
                         const char *cause)
{
    hbip_regression *regression = NULL;
    hbip_error error = {{0}};
    hbip_status status = hbip_regression_create(&p, &regression, &error);
    if (status == HBIP_OK)
        status = hbip_regression_solve(regression, &options, &(hbip_regression_result){0}, &error);
    hbip_regression_destroy(regression);
    if (status != HBIP_INVALID || !strstr(error.message, cause))
        fail_msg("\"%s\" does not say \"%s\"", error.message, cause);
}

static void refused(hbip_regression_problem p, const char *cause)
{
    refused_with(p, (hbip_regression_options){.lambda = 1}, cause);
}

static hbip_regression_problem sound(void)
{
    return observed(gaussian(N, D, 1), 2);
}

static void shapes_that_do_not_match(void **state)
{
    (void)state;
    hbip_regression_problem p = sound();
    p.covariance = gaussian(3, 3, 1);
    refused(p, "C is 3 x 3, but D has 8 rows");
    label(&p, 7, 2);
    refused(p, "7 group labels, but D has 8 rows");
    p.analysis = differences(5);
    refused(p, "D has 5 columns, but the matrix A has 8");
    p.data_count = 4;
    refused(p, "A has 6 rows, but y has 4 values");
    p.data_count = 0;
    refused(p, "y is empty");
}

static void entries_that_cannot_be_used(void **state)
{
    (void)state;
    hbip_regression_problem p = sound();
    *entry(p.matrix, 2, 4) = NAN;
    refused(p, "A holds NaN in row 3, column 5");
    p.matrix = compressed(p.matrix);
    refused(p, "A holds NaN in row 3, column 5");
    ((int32_t *)p.matrix.indices)[N - 1] = N;
    refused(p, "A is not in CSC form");
    ((double *)p.data)[1] = -INFINITY;
    refused(p, "y holds an infinity in row 2");
}

static void covariances_that_are_none(void **state)
{
    (void)state;
    hbip_regression_problem p = sound();
    label(&p, D, 2);
    p.covariance = blank(D, D);
    for (size_t i = 0; i < D; i++)
        *entry(p.covariance, i, i) = 1;
    *entry(p.covariance, 1, 3) = 2;
    refused(p, "not symmetric in rows 2 and 4");
    *entry(p.covariance, 3, 1) = 2;
    refused(p, "not positive definite in the group of row 2");
    *entry(p.covariance, 0, 1) = 0.1;
    refused(p, "rows 1 and 2, which are in different groups");
}

/* Rows that sum to zero miss the constants, as differences do. */
static void a_direction_that_nothing_determines(void **state)
{
    (void)state;
    const size_t sizes[] = {D, 300};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        const size_t d = sizes[k];
        hbip_regression_problem p = observed(gaussian(N, d, 1), 2);
        for (size_t i = 0; i < N; i++) {
            *entry(p.matrix, i, 0) = 0;
            for (size_t j = 1; j < d; j++)
                *entry(p.matrix, i, 0) -= *entry(p.matrix, i, j);
        }
        p.analysis = differences(d);
        refused(p, "no unique solution");
        *entry(p.matrix, 0, 0) += 0.1;
        solved(p, 1, 0, HBIP_METHOD_AUTO);
        p = observed(differences(d), 2);
        p.analysis = p.matrix = compressed(p.matrix);
        refused(p, "no unique solution");
    }
}

static void options_out_of_range(void **state)
{
    (void)state;
    refused_with(sound(), (hbip_regression_options){0}, "lambda must be");
    refused_with(sound(), (hbip_regression_options){1, .eta = NAN}, "eta must be");
    refused_with(sound(), (hbip_regression_options){1, .method = HBIP_METHOD_IAS}, "eta above 0");
    refused_with(sound(), (hbip_regression_options){1, 1, HBIP_METHOD_NEWTON, .morozov = 1},
                 "belongs to IAS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shapes_that_do_not_match),
                                       cmocka_unit_test(entries_that_cannot_be_used),
                                       cmocka_unit_test(covariances_that_are_none),
                                       cmocka_unit_test(a_direction_that_nothing_determines),
                                       cmocka_unit_test(options_out_of_range)};
    return cmocka_run_group_tests(tests, NULL, release_all);
}
