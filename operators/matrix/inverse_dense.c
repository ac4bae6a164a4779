#include "inverse.h"

#include "memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

enum { PANEL = 128, WIDE_ROW = 8 };

/* Symmetric matrices are column-major, and keep their lower triangles. */
typedef struct {
    hbip_matrix_inverse common;
    double *normal; /* A'A, or the prior's ridge. */
    double *factor;
    double *panel; /* Wide rows, until there are enough of them for BLAS. */
} dense_inverse;

/* sum += R'R, for the rows' pattern with these values. */
static void add_gram(const hbip_rows *rows, const double *values, double *panel, double *sum)
{
    const size_t d = rows->columns;
    size_t held = 0;
    for (size_t row = 0; row < rows->count; row++) {
        const size_t width = hbip_row_width(rows, row);
        const int32_t *at = rows->indices + rows->starts[row];
        const double *value = values + rows->starts[row];
        if (width * WIDE_ROW > d) {
            double *line = memset(panel + d * held++, 0, d * sizeof *panel);
            for (size_t k = 0; k < width; k++)
                line[at[k]] = value[k];
        } else {
            for (size_t j = 0; j < width; j++)
                for (size_t k = j; k < width; k++)
                    sum[(size_t)at[k] + (size_t)at[j] * d] += value[j] * value[k];
        }
        if (held == PANEL || (held > 0 && row + 1 == rows->count)) {
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)d, (int)held, 1, panel,
                        (int)d, 1, sum, (int)d);
            held = 0;
        }
    }
}

static hbip_status form_normal(dense_inverse *self, hbip_error *error)
{
    const hbip_matrix *a = self->common.matrix;
    if (self->common.kind == HBIP_INVERSE_PRIOR) {
        for (size_t i = 0; i < a->columns; i++)
            self->normal[i + i * a->columns] = HBIP_DATA_RIDGE * self->common.data_diagonal[i];
        return HBIP_OK;
    }
    if (hbip_matrix_is_dense(a)) {
        const bool by_rows = a->layout == HBIP_ROW_MAJOR;
        cblas_dsyrk(CblasColMajor, CblasLower, by_rows ? CblasNoTrans : CblasTrans, (int)a->columns,
                    (int)a->rows, 1, a->values, (int)(by_rows ? a->columns : a->rows), 0,
                    self->normal, (int)a->columns);
        return HBIP_OK;
    }
    hbip_rows rows;
    const hbip_status status = hbip_rows_of(a, &rows, error);
    if (status == HBIP_OK)
        add_gram(&rows, rows.values, self->panel, self->normal);
    hbip_rows_release(&rows);
    return status;
}

static hbip_status factor(hbip_matrix_inverse *common, const double *barrier, double ridge)
{
    dense_inverse *self = (dense_inverse *)common;
    const size_t d = common->matrix->columns;
    memcpy(self->factor, self->normal, d * d * sizeof *self->factor);
    add_gram(common->analysis, common->weighted, self->panel, self->factor);
    for (size_t i = 0; i < d; i++)
        self->factor[i + i * d] += (barrier ? barrier[i] : 0) + ridge * self->factor[i + i * d];
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)d, self->factor, (int)d) == 0
               ? HBIP_OK
               : HBIP_NUMERICAL;
}

static hbip_status fit(hbip_inverse *base, double lambda, const hbip_curvature *curvature,
                       const double *barrier, hbip_error *error)
{
    hbip_inverse_weigh((hbip_matrix_inverse *)base, lambda, curvature, barrier);
    return hbip_inverse_factor((hbip_matrix_inverse *)base, barrier, factor, error);
}

static hbip_status apply(hbip_inverse *base, double *vector, hbip_error *error)
{
    (void)error;
    const dense_inverse *self = (dense_inverse *)base;
    const int d = (int)self->common.matrix->columns;
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, d, self->factor, d, vector,
                1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, d, self->factor, d, vector, 1);
    return HBIP_OK;
}

static void destroy(hbip_inverse *base)
{
    dense_inverse *self = (dense_inverse *)base;
    hbip_inverse_release(&self->common);
    free(self->normal);
    free(self->factor);
    free(self->panel);
    free(self);
}

hbip_status hbip_inverse_dense_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                      hbip_inverse_kind kind, hbip_matrix_inverse **result,
                                      hbip_error *error)
{
    dense_inverse *self = malloc(sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    const size_t d = matrix->columns;
    *self = (dense_inverse){{{fit, apply, destroy}, kind, matrix, .analysis = analysis},
                            hbip_allocate_zeroed(d * d, sizeof(double)),
                            hbip_allocate(d * d, sizeof(double)),
                            hbip_allocate(PANEL * d, sizeof(double))};
    hbip_status status = self->normal && self->factor && self->panel
                             ? hbip_inverse_prepare(&self->common, error)
                             : hbip_out_of_memory(error);
    if (status == HBIP_OK)
        status = form_normal(self, error);
    if (status == HBIP_OK)
        *result = &self->common;
    else
        destroy(&self->common.base);
    return status;
}
