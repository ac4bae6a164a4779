#include "inverse.h"

#include "memory.h"

#include <stdlib.h>

enum { ALWAYS_DENSE = 200, RIDGES = 7 };

/* Entries that a factor may have: this many times the input's, or this many in all. */
static const double budget_multiple = 16, least_budget = 1 << 25;
/* Above this share of entries, BLAS on the whole beats loops over them. */
static const double dense_share = 0.125;

hbip_status hbip_inverse_prepare(hbip_matrix_inverse *self, hbip_error *error)
{
    self->data_diagonal = hbip_allocate(self->matrix->columns, sizeof(double));
    self->diagonal = hbip_allocate(self->matrix->columns, sizeof(double));
    self->weighted = hbip_allocate(hbip_rows_entries(self->analysis), sizeof(double));
    if (!self->data_diagonal || !self->diagonal || !self->weighted)
        return hbip_out_of_memory(error);
    return hbip_matrix_column_squares(self->matrix, self->data_diagonal, error);
}

void hbip_inverse_release(hbip_matrix_inverse *self)
{
    free(self->data_diagonal);
    free(self->diagonal);
    free(self->weighted);
}

void hbip_inverse_destroy(hbip_matrix_inverse *self)
{
    if (self)
        self->base.destroy(&self->base);
}

void hbip_inverse_weigh(hbip_matrix_inverse *self, double lambda, const hbip_curvature *curvature,
                        const double *barrier)
{
    const hbip_rows *b = self->analysis;
    const double root = sqrt(lambda);
    for (size_t k = 0; k < hbip_rows_entries(b); k++)
        self->weighted[k] = root * b->values[k];
    for (size_t j = 0; j < curvature->groups.runs; j++) {
        const size_t row = curvature->groups.starts[j];
        hbip_curvature_root(curvature, j, hbip_row_width(b, row), self->weighted + b->starts[row]);
    }
    for (size_t i = 0; i < b->columns; i++)
        self->diagonal[i] = barrier ? barrier[i] : 0;
    for (size_t k = 0; k < hbip_rows_entries(b); k++)
        self->diagonal[b->indices[k]] += self->weighted[k] * self->weighted[k];
}

hbip_status hbip_inverse_factor(hbip_matrix_inverse *self, const double *barrier,
                                hbip_status (*factor)(hbip_matrix_inverse *self,
                                                      const double *barrier, double ridge),
                                hbip_error *error)
{
    hbip_status status = HBIP_NUMERICAL;
    for (int k = 0; status == HBIP_NUMERICAL && k < RIDGES; k++)
        status = factor(self, barrier, 4 * DBL_EPSILON * pow(100, k));
    if (status == HBIP_NUMERICAL)
        return hbip_fail(error, status, "the equations cannot be factorised; rescale A, y or D");
    return status == HBIP_OK ? status : hbip_out_of_memory(error);
}

static double affordable_entries(const hbip_matrix *matrix, const hbip_rows *analysis)
{
    const size_t given = hbip_matrix_entries(matrix) + hbip_rows_entries(analysis);
    return fmax(budget_multiple * (double)given, least_budget);
}

static bool is_dense(const hbip_rows *rows)
{
    return (double)hbip_rows_entries(rows) >
           dense_share * (double)rows->count * (double)rows->columns;
}

hbip_status hbip_inverse_prior_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                      hbip_matrix_inverse **result, hbip_error *error)
{
    const hbip_factor_budget budget = {affordable_entries(matrix, analysis), INFINITY};
    const bool square_fits = 2 * pow((double)matrix->columns, 2) <= budget.entries;
    hbip_status status = HBIP_OK;
    *result = NULL;
    if (!square_fits || !is_dense(analysis))
        status =
            hbip_inverse_sparse_create(matrix, analysis, HBIP_INVERSE_PRIOR, budget, result, error);
    if (status != HBIP_OK || *result)
        return status;
    return square_fits
               ? hbip_inverse_dense_create(matrix, analysis, HBIP_INVERSE_PRIOR, result, error)
               : hbip_fail(error, HBIP_INVALID,
                           "Morozov's stop must factorise D'D, and this D is too large for that");
}

hbip_status hbip_inverse_choose(const hbip_matrix *matrix, const hbip_rows *analysis,
                                hbip_matrix_inverse **result, hbip_error *error)
{
    const double n = (double)matrix->rows;
    const double d = (double)matrix->columns;
    const double in_a = (double)hbip_matrix_entries(matrix);
    const double in_b = (double)hbip_rows_entries(analysis);
    const double entries = affordable_entries(matrix, analysis);
    const bool known = matrix->layout != HBIP_MATRIX_FREE;
    const bool dense_a = in_a > dense_share * n * d;
    const bool square_fits = known && 2 * d * d <= entries;
    const bool wide = known && 2 * n <= d && n * n <= entries;
    *result = NULL;
    if (square_fits && (d <= ALWAYS_DENSE || is_dense(analysis) || (dense_a && !wide)))
        return hbip_inverse_dense_create(matrix, analysis, HBIP_INVERSE_DENSE, result, error);

    hbip_status status = HBIP_OK;
    /* Woodbury's identity costs n solves and products, and a dense factor of side n. */
    const double wide_cost = wide ? n * (20 * (in_a + in_b) + n * n / 3) : INFINITY;
    const hbip_factor_budget budget = {entries, INFINITY};
    if (known && !dense_a)
        status =
            hbip_inverse_sparse_create(matrix, analysis, HBIP_INVERSE_SPARSE,
                                       (hbip_factor_budget){entries, wide_cost}, result, error);
    if (status == HBIP_OK && !*result && wide)
        status =
            hbip_inverse_sparse_create(matrix, analysis, HBIP_INVERSE_WIDE, budget, result, error);
    if (status == HBIP_OK && !*result && square_fits)
        status = hbip_inverse_dense_create(matrix, analysis, HBIP_INVERSE_DENSE, result, error);
    if (status == HBIP_OK && !*result)
        status = hbip_inverse_sparse_create(matrix, analysis, HBIP_INVERSE_PENALTY, budget, result,
                                            error);
    if (status == HBIP_OK && !*result)
        status = hbip_inverse_diagonal_create(matrix, analysis, result, error);
    return status;
}
