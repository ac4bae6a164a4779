#include "checks.h"

#include "memory.h"
#include "newton_system.h"

#include <stdlib.h>

/* The error of u goes as the gap at eta = 0, and as its square root above that. */
static const double sharp_tolerance = 1e-13, smooth_tolerance = 1e-14;
/* A direction is unseen if its curvature is below this fraction of the diagonal's. */
static const double unseen = 1e-20;

/* An identity takes the given side. */
static hbip_status check_matrix(hbip_matrix *matrix, size_t side, const char *name,
                                hbip_error *error)
{
    if (matrix->layout == HBIP_IDENTITY)
        matrix->rows = matrix->columns = side;
    const hbip_status status = hbip_matrix_check(matrix, name, error);
    if (status == HBIP_OK && hbip_matrix_is_identity(matrix))
        *matrix = (hbip_matrix){.rows = matrix->rows, .columns = matrix->columns};
    return status;
}

static hbip_status check_shapes(const hbip_regression_problem *p, hbip_error *error)
{
    const size_t rows = p->analysis.rows;
    if (p->matrix.rows != p->data_count)
        return hbip_fail(error, HBIP_INVALID, "the matrix A has %zu rows, but y has %zu values",
                         p->matrix.rows, p->data_count);
    if (p->analysis.columns != p->matrix.columns)
        return hbip_fail(error, HBIP_INVALID,
                         "the analysis operator D has %zu columns, but the matrix A has %zu",
                         p->analysis.columns, p->matrix.columns);
    if (p->groups && p->group_count != rows)
        return hbip_fail(error, HBIP_INVALID, "there are %zu group labels, but D has %zu rows",
                         p->group_count, rows);
    if (p->covariance.rows != rows || p->covariance.columns != rows)
        return hbip_fail(error, HBIP_INVALID, "the covariance C is %zu x %zu, but D has %zu rows",
                         p->covariance.rows, p->covariance.columns, rows);
    return HBIP_OK;
}

hbip_status hbip_check_problem(hbip_regression_problem *problem, hbip_error *error)
{
    const hbip_matrix data = {HBIP_COLUMN_MAJOR, problem->data_count, 1, .values = problem->data};
    hbip_status status = hbip_matrix_check(&data, "y", error);
    if (status == HBIP_OK)
        status = check_matrix(&problem->matrix, data.rows, "the matrix A", error);
    if (status == HBIP_OK)
        status = check_matrix(&problem->analysis, problem->matrix.columns,
                              "the analysis operator D", error);
    if (status == HBIP_OK)
        status =
            check_matrix(&problem->covariance, problem->analysis.rows, "the covariance C", error);
    return status == HBIP_OK ? check_shapes(problem, error) : status;
}

hbip_status hbip_check_options(hbip_regression_options *options, hbip_error *error)
{
    if (!(options->lambda > 0) || isinf(options->lambda))
        return hbip_fail(error, HBIP_INVALID, "lambda must be a finite number above 0");
    const double others[] = {options->eta, options->tolerance, options->morozov};
    const char *names[] = {"eta", "the tolerance", "the noise level for Morozov's stop"};
    for (size_t k = 0; k < sizeof others / sizeof *others; k++)
        if (!(others[k] >= 0) || isinf(others[k]))
            return hbip_fail(error, HBIP_INVALID, "%s must be a finite number, at least 0",
                             names[k]);
    if (options->morozov > 0 && options->method == HBIP_METHOD_NEWTON)
        return hbip_fail(error, HBIP_INVALID, "Morozov's stop belongs to IAS, not to Newton");
    if (options->eta == 0 && (options->method == HBIP_METHOD_IAS || options->morozov > 0))
        return hbip_fail(error, HBIP_INVALID, "IAS needs eta above 0; Newton also takes 0");
    if (options->morozov > 0)
        options->method = HBIP_METHOD_IAS;
    if (options->tolerance == 0)
        options->tolerance = options->eta > 0 ? smooth_tolerance : sharp_tolerance;
    return HBIP_OK;
}

/* A connected graph misses only the constant, whose image must be more than cancellation leaves. */
bool hbip_graph_is_determined(const hbip_graph *graph, const hbip_matrix *matrix)
{
    if (graph->ground > 0)
        return true;
    const size_t n = matrix->rows, d = matrix->columns;
    int32_t *parts = hbip_allocate(d, sizeof *parts);
    double *ones = hbip_allocate(d + n, sizeof *ones);
    bool determined = parts && ones && hbip_matrix_entries(matrix) > 0 &&
                      hbip_graph_parts(graph, NULL, parts) == 1;
    if (determined) {
        double *image = ones + d;
        for (size_t i = 0; i < d; i++)
            ones[i] = 1;
        hbip_matrix_multiply(matrix, false, ones, image, NULL);
        const double square = hbip_dot(hbip_matrix_entries(matrix), matrix->values, matrix->values);
        determined = hbip_dot(n, image, image) > sqrt(unseen) * square;
    }
    free(parts);
    free(ones);
    return determined;
}

static hbip_status refuse_unknown(size_t unknown, hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID,
                     "the problem has no unique solution: A and D share a null vector, so neither "
                     "the data nor the penalty determine unknown %zu",
                     unknown + 1);
}

/* Solving H x = H v leaves in v - x the part of v that H does not see, or else rounding. `v` is
   zero at first. */
static hbip_status find_unseen(hbip_system *s, const hbip_matrix_inverse *inverse, double *v,
                               hbip_error *error)
{
    double data = 0;
    hbip_status status = hbip_system_evaluate(s, v, &data, error);
    if (status == HBIP_OK)
        status = hbip_system_linearise(s, v, error);
    for (size_t i = 0; status == HBIP_OK && i < s->unknowns; i++)
        v[i] = hbip_matrix_probe(i) / sqrt(inverse->data_diagonal[i] + inverse->diagonal[i]);
    if (status == HBIP_OK)
        status = hbip_system_multiply(s, v, s->gradient, error);
    if (status == HBIP_OK)
        status = hbip_system_solve(s, (hbip_accuracy){1000, 1e-13, INFINITY}, error);
    double size = 0;
    size_t largest = 0;
    for (size_t i = 0; status == HBIP_OK && i < s->unknowns; i++) {
        v[i] += s->step[i];
        size += v[i] * v[i] * (inverse->data_diagonal[i] + inverse->diagonal[i]);
        largest = fabs(v[i]) > fabs(v[largest]) ? i : largest;
    }
    if (status == HBIP_OK)
        status = hbip_system_multiply(s, v, s->gradient, error);
    if (status == HBIP_OK)
        status = hbip_system_analyse(s->problem, v, s->z, error);
    const double curvature = hbip_dot(s->data, s->image, s->image) +
                             s->problem->penalty.lambda * hbip_dot(s->coefficients, s->z, s->z);
    return status == HBIP_OK && curvature < unseen * size ? refuse_unknown(largest, error) : status;
}

hbip_status hbip_check_uniqueness(const hbip_problem *problem, const hbip_groups *groups,
                                  hbip_matrix_inverse *inverse, hbip_error *error)
{
    const hbip_rows *b = inverse->analysis;
    memset(inverse->diagonal, 0, b->columns * sizeof *inverse->diagonal);
    for (size_t k = 0; k < hbip_rows_entries(b); k++)
        inverse->diagonal[b->indices[k]] += b->values[k] * b->values[k];
    double of_a = 0;
    double of_b = 0;
    for (size_t i = 0; i < b->columns; i++) {
        if (inverse->data_diagonal[i] + inverse->diagonal[i] == 0)
            return refuse_unknown(i, error);
        of_a += inverse->data_diagonal[i];
        of_b += inverse->diagonal[i];
    }
    /* At u = 0 and this eta, IAS has the equations A'A + lambda B'B. */
    hbip_problem balanced = *problem;
    balanced.unknown = HBIP_SIGNED;
    balanced.penalty.lambda = of_a > 0 && of_b > 0 ? of_a / of_b : 1;
    const hbip_newton_settings settings = {true, groups, .inverse = &inverse->base};
    hbip_system system;
    hbip_status status = hbip_system_create(&system, &balanced, settings, error);
    system.eta = M_SQRT1_2;
    double *v = hbip_allocate_zeroed(b->columns, sizeof *v);
    if (status == HBIP_OK)
        status = v ? find_unseen(&system, inverse, v, error) : hbip_out_of_memory(error);
    free(v);
    hbip_system_release(&system);
    return status;
}
