/* CHOLMOD factorises K = F F' from F itself. The columns of F are the weighted rows of B, a
   diagonal, and for HBIP_INVERSE_SPARSE the rows of A. */
#include "inverse.h"

#include "memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <omp.h>
#include <stdlib.h>
#include <suitesparse/cholmod.h>

enum { PANEL = 32 };

typedef struct {
    hbip_matrix_inverse common;
    cholmod_common cholmod;
    cholmod_sparse *root; /* F */
    cholmod_factor *factor;
    cholmod_dense *solution, *scratch[2];
    /* For HBIP_INVERSE_WIDE: the factor of I + A K^-1 A', rows of A, and a vector of data. */
    double *capacitance, *panel, *image;
} sparse_inverse;

/* K^-1 times `count` vectors, or NULL for want of memory. It holds until the next call. */
static double *solve(sparse_inverse *self, double *vectors, size_t count)
{
    const size_t d = self->common.matrix->columns;
    cholmod_dense right = {d, count, d * count, d, vectors, NULL, CHOLMOD_REAL, CHOLMOD_DOUBLE};
    return cholmod_solve2(CHOLMOD_A, self->factor, &right, NULL, &self->solution, NULL,
                          &self->scratch[0], &self->scratch[1], &self->cholmod)
               ? self->solution->x
               : NULL;
}

static void fetch_row(sparse_inverse *self, size_t row, double *line)
{
    const hbip_matrix *a = self->common.matrix;
    if (hbip_matrix_is_dense(a)) {
        const hbip_column first = hbip_matrix_column(a, 0);
        cblas_dcopy((int)a->columns, a->values + row * first.stride,
                    a->layout == HBIP_ROW_MAJOR ? 1 : (int)a->rows, line, 1);
        return;
    }
    memset(self->image, 0, a->rows * sizeof *self->image);
    self->image[row] = 1;
    hbip_matrix_multiply(a, true, self->image, line, NULL);
}

/* Columns `first` onwards of A K^-1 A', from the diagonal down. */
static void multiply_panel(sparse_inverse *self, const double *solved, size_t first, size_t count)
{
    const hbip_matrix *a = self->common.matrix;
    const size_t n = a->rows;
    const size_t d = a->columns;
    double *columns = self->capacitance + first * n;
    const bool by_rows = a->layout == HBIP_ROW_MAJOR;
    if (hbip_matrix_is_dense(a))
        cblas_dgemm(CblasColMajor, by_rows ? CblasTrans : CblasNoTrans, CblasNoTrans,
                    (int)(n - first), (int)count, (int)d, 1, a->values + first * (by_rows ? d : 1),
                    (int)(by_rows ? d : n), solved, (int)d, 0, columns + first, (int)n);
    else
        for (size_t k = 0; k < count; k++)
            hbip_matrix_multiply(a, false, solved + k * d, columns + k * n, NULL);
}

static hbip_status factor_capacitance(sparse_inverse *self)
{
    const size_t n = self->common.matrix->rows;
    for (size_t first = 0; first < n; first += PANEL) {
        const size_t count = hbip_smaller(PANEL, n - first);
        for (size_t k = 0; k < count; k++)
            fetch_row(self, first + k, self->panel + k * self->common.matrix->columns);
        const double *solved = solve(self, self->panel, count);
        if (!solved)
            return HBIP_NO_MEMORY;
        multiply_panel(self, solved, first, count);
    }
    for (size_t i = 0; i < n; i++)
        self->capacitance[i + i * n] += 1;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, self->capacitance, (int)n) == 0
               ? HBIP_OK
               : HBIP_NUMERICAL;
}

/* CHOLMOD starts four threads for its smallest loops, which can triple its time. These two
   settings, which belong to the calling thread, cap that at one. */
static bool factorise_alone(sparse_inverse *self)
{
    const int dynamic = omp_get_dynamic();
    const int threads = omp_get_max_threads();
    omp_set_dynamic(true);
    omp_set_num_threads(1);
    const bool done = cholmod_factorize(self->root, self->factor, &self->cholmod);
    omp_set_num_threads(threads);
    omp_set_dynamic(dynamic);
    return done;
}

static hbip_status factor(hbip_matrix_inverse *common, const double *barrier, double ridge)
{
    sparse_inverse *self = (sparse_inverse *)common;
    const size_t entries = hbip_rows_entries(common->analysis);
    double *values = memcpy(self->root->x, common->weighted, entries * sizeof *values);
    const double data_share = common->kind == HBIP_INVERSE_PENALTY  ? 1
                              : common->kind == HBIP_INVERSE_SPARSE ? ridge
                                                                    : HBIP_DATA_RIDGE + ridge;
    for (size_t i = 0; i < common->matrix->columns; i++)
        values[entries + i] = sqrt((barrier ? barrier[i] : 0) + ridge * common->diagonal[i] +
                                   data_share * common->data_diagonal[i]);
    if (!factorise_alone(self))
        return HBIP_NO_MEMORY;
    if (self->cholmod.status == CHOLMOD_NOT_POSDEF)
        return HBIP_NUMERICAL;
    return common->kind == HBIP_INVERSE_WIDE ? factor_capacitance(self) : HBIP_OK;
}

static hbip_status fit(hbip_inverse *base, double lambda, const hbip_curvature *curvature,
                       const double *barrier, hbip_error *error)
{
    hbip_inverse_weigh((hbip_matrix_inverse *)base, lambda, curvature, barrier);
    return hbip_inverse_factor((hbip_matrix_inverse *)base, barrier, factor, error);
}

/* Woodbury: (K + A'A)^-1 v = K^-1 (v - A' (I + A K^-1 A')^-1 A K^-1 v). */
static hbip_status apply(hbip_inverse *base, double *vector, hbip_error *error)
{
    sparse_inverse *self = (sparse_inverse *)base;
    const hbip_matrix *a = self->common.matrix;
    const double *solved = solve(self, vector, 1);
    if (solved && self->common.kind == HBIP_INVERSE_WIDE) {
        const int n = (int)a->rows;
        hbip_matrix_multiply(a, false, solved, self->image, NULL);
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', n, 1, self->capacitance, n, self->image, n);
        hbip_matrix_multiply(a, true, self->image, self->panel, NULL);
        cblas_daxpy((int)a->columns, -1, self->panel, 1, vector, 1);
        solved = solve(self, vector, 1);
    }
    if (!solved)
        return hbip_out_of_memory(error);
    memcpy(vector, solved, a->columns * sizeof *vector);
    return HBIP_OK;
}

static void destroy(hbip_inverse *base)
{
    sparse_inverse *self = (sparse_inverse *)base;
    hbip_inverse_release(&self->common);
    cholmod_free_sparse(&self->root, &self->cholmod);
    cholmod_free_factor(&self->factor, &self->cholmod);
    cholmod_free_dense(&self->solution, &self->cholmod);
    cholmod_free_dense(&self->scratch[0], &self->cholmod);
    cholmod_free_dense(&self->scratch[1], &self->cholmod);
    cholmod_finish(&self->cholmod);
    free(self->capacitance);
    free(self->panel);
    free(self->image);
    free(self);
}

enum { PARTS = 3 };

/* The operations to form R'R, which also bound its entries. */
static double gram_cost(const hbip_rows *rows)
{
    double cost = 0;
    for (size_t row = 0; row < rows->count; row++)
        cost += pow((double)hbip_row_width(rows, row), 2);
    return cost;
}

/* Leaves F NULL if even forming F F' would exceed the budget. */
static hbip_status join(sparse_inverse *self, const hbip_rows parts[PARTS],
                        hbip_factor_budget budget, hbip_error *error)
{
    size_t columns = 0;
    size_t entries = 0;
    double cost = 0;
    for (int k = 0; k < PARTS && parts[k].starts; k++) {
        columns += parts[k].count;
        entries += hbip_rows_entries(&parts[k]);
        cost += gram_cost(&parts[k]);
    }
    if (entries > INT32_MAX || cost > fmin(8 * budget.entries, budget.operations))
        return HBIP_OK;
    self->root = cholmod_allocate_sparse(parts[0].columns, columns, entries, true, true, 0,
                                         CHOLMOD_REAL, &self->cholmod);
    if (!self->root)
        return hbip_out_of_memory(error);
    int *starts = self->root->p;
    for (int k = 0; k < PARTS && parts[k].starts; k++) {
        const size_t count = hbip_rows_entries(&parts[k]);
        memcpy((int *)self->root->i + *starts, parts[k].indices, count * sizeof(int));
        memcpy((double *)self->root->x + *starts, parts[k].values, count * sizeof(double));
        for (size_t row = 0; row < parts[k].count; row++, starts++)
            starts[1] = starts[0] + (int)hbip_row_width(&parts[k], row);
    }
    return HBIP_OK;
}

/* Leaves the factor NULL if it would exceed the budget. */
static hbip_status analyse(sparse_inverse *self, hbip_factor_budget budget, hbip_error *error)
{
    const hbip_matrix *a = self->common.matrix;
    hbip_rows parts[PARTS] = {*self->common.analysis};
    hbip_status status =
        hbip_rows_of(&(hbip_matrix){.rows = a->columns, .columns = a->columns}, &parts[1], error);
    if (status == HBIP_OK && self->common.kind == HBIP_INVERSE_SPARSE)
        status = hbip_rows_of(a, &parts[2], error);
    if (status == HBIP_OK)
        status = join(self, parts, budget, error);
    hbip_rows_release(&parts[1]);
    hbip_rows_release(&parts[2]);
    if (self->root)
        self->factor = cholmod_analyze(self->root, &self->cholmod);
    if (self->cholmod.lnz > budget.entries || self->cholmod.fl > budget.operations)
        cholmod_free_factor(&self->factor, &self->cholmod);
    return status;
}

static hbip_status prepare(sparse_inverse *self, hbip_error *error)
{
    const hbip_matrix *a = self->common.matrix;
    if (self->common.kind == HBIP_INVERSE_WIDE) {
        self->capacitance = hbip_allocate(a->rows * a->rows, sizeof(double));
        self->panel = hbip_allocate(PANEL * a->columns, sizeof(double));
        self->image = hbip_allocate(a->rows, sizeof(double));
        if (!self->capacitance || !self->panel || !self->image)
            return hbip_out_of_memory(error);
    }
    return hbip_inverse_prepare(&self->common, error);
}

hbip_status hbip_inverse_sparse_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                       hbip_inverse_kind kind, hbip_factor_budget budget,
                                       hbip_matrix_inverse **result, hbip_error *error)
{
    sparse_inverse *self = calloc(1, sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    self->common = (hbip_matrix_inverse){{fit, apply, destroy}, kind, matrix, .analysis = analysis};
    cholmod_start(&self->cholmod);
    self->cholmod.print = 0;
    self->cholmod.final_ll = true; /* L D L' would accept negative pivots. */
    self->cholmod.nmethods = 1;
    self->cholmod.method[0].ordering = CHOLMOD_AMD;
    hbip_status status = analyse(self, budget, error);
    if (status == HBIP_OK && self->factor)
        status = prepare(self, error);
    *result = status == HBIP_OK && self->factor ? &self->common : NULL;
    if (!*result)
        destroy(&self->common.base);
    return status;
}
