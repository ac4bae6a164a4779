/* As eta falls, differences near zero grow stiff and tie unknowns into clusters. Each moves freely
   as a whole, which the diagonal cannot see. So for a ladder of stiffnesses, every cluster adds the
   inverse of the curvature along its own indicator. */
#include "inverse.h"

#include "graph.h"
#include "memory.h"

#include <stdlib.h>

enum { RUNGS = 8 };

static const double rung_ratio = 100;

typedef struct {
    hbip_matrix_inverse common;
    /* A vector a rung, stiffest first: each unknown's cluster, named by its first member, and there
       the cluster's inverse curvature. That is 0 for a cluster no larger than on the rung before.
     */
    int32_t *cluster;
    double *gain;
    size_t rungs;
    double *sums;
} diagonal_inverse;

static bool is_difference(const hbip_rows *b, size_t row)
{
    return hbip_row_width(b, row) == 2 &&
           b->values[b->starts[row]] == -b->values[b->starts[row] + 1];
}

/* Joins the ends of the stiff differences, and marks in `grown` the clusters that this makes. */
static bool join_clusters(const hbip_matrix_inverse *self, double stiffness, int32_t *cluster,
                          double *grown)
{
    const hbip_rows *b = self->analysis;
    bool any = false;
    memset(grown, 0, b->columns * sizeof *grown);
    for (size_t row = 0; row < b->count; row++) {
        const int64_t k = b->starts[row];
        if (!is_difference(b, row) || self->weighted[k] * self->weighted[k] < stiffness)
            continue;
        const int32_t one = hbip_root_of(cluster, b->indices[k]);
        const int32_t other = hbip_root_of(cluster, b->indices[k + 1]);
        if (one == other)
            continue;
        cluster[one < other ? other : one] = one < other ? one : other;
        grown[one] = grown[other] = 1;
        any = true;
    }
    for (size_t i = 0; i < b->columns; i++)
        cluster[i] = cluster[cluster[i]];
    return any;
}

/* The diagonal summed over each cluster, but for the differences within it. */
static void set_gains(diagonal_inverse *self, const double *barrier, const int32_t *cluster,
                      double *gain)
{
    const hbip_rows *b = self->common.analysis;
    double *curvature = memset(self->sums, 0, b->columns * sizeof *curvature);
    for (size_t i = 0; i < b->columns; i++)
        curvature[cluster[i]] += self->common.data_diagonal[i] + (barrier ? barrier[i] : 0);
    for (size_t row = 0; row < b->count; row++) {
        const int32_t *at = b->indices + b->starts[row];
        if (is_difference(b, row) && cluster[at[0]] == cluster[at[1]])
            continue;
        for (int64_t k = b->starts[row]; k < b->starts[row + 1]; k++)
            curvature[cluster[b->indices[k]]] += pow(self->common.weighted[k], 2);
    }
    for (size_t i = 0; i < b->columns; i++)
        gain[i] = curvature[i] > 0 ? gain[i] / curvature[i] : 0;
}

static void fit_clusters(diagonal_inverse *self, const double *barrier)
{
    const size_t d = self->common.matrix->columns;
    double typical = 0;
    for (size_t i = 0; i < d; i++) {
        typical += self->common.data_diagonal[i] / (double)d;
        self->cluster[i] = (int32_t)i;
    }
    self->rungs = 0;
    for (int k = RUNGS - 1; k >= 0; k--) {
        int32_t *cluster = self->cluster + self->rungs * d;
        double *gain = self->gain + self->rungs * d;
        if (self->rungs > 0)
            memcpy(cluster, cluster - d, d * sizeof *cluster);
        if (join_clusters(&self->common, typical * pow(rung_ratio, k + 0.5), cluster, gain)) {
            set_gains(self, barrier, cluster, gain);
            self->rungs++;
        }
    }
}

static hbip_status fit(hbip_inverse *base, double lambda, const hbip_curvature *curvature,
                       const double *barrier, hbip_error *error)
{
    (void)error;
    hbip_matrix_inverse *common = (hbip_matrix_inverse *)base;
    hbip_inverse_weigh(common, lambda, curvature, barrier);
    fit_clusters((diagonal_inverse *)base, barrier);
    return HBIP_OK;
}

static hbip_status apply(hbip_inverse *base, double *vector, hbip_error *error)
{
    (void)error;
    const diagonal_inverse *self = (diagonal_inverse *)base;
    const hbip_matrix_inverse *common = &self->common;
    const size_t d = common->matrix->columns;
    double *input = memcpy(self->sums + d, vector, d * sizeof *vector);
    for (size_t i = 0; i < d; i++)
        vector[i] /= common->diagonal[i] + common->data_diagonal[i];
    for (size_t rung = 0; rung < self->rungs; rung++) {
        const int32_t *cluster = self->cluster + rung * d;
        const double *gain = self->gain + rung * d;
        memset(self->sums, 0, d * sizeof *self->sums);
        for (size_t i = 0; i < d; i++)
            self->sums[cluster[i]] += input[i];
        for (size_t i = 0; i < d; i++)
            vector[i] += gain[cluster[i]] * self->sums[cluster[i]];
    }
    return HBIP_OK;
}

static void destroy(hbip_inverse *base)
{
    diagonal_inverse *self = (diagonal_inverse *)base;
    hbip_inverse_release(&self->common);
    free(self->cluster);
    free(self->gain);
    free(self->sums);
    free(self);
}

hbip_status hbip_inverse_diagonal_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                         hbip_matrix_inverse **result, hbip_error *error)
{
    diagonal_inverse *self = malloc(sizeof *self);
    if (!self)
        return hbip_out_of_memory(error);
    const size_t d = matrix->columns;
    *self = (diagonal_inverse){
        {{fit, apply, destroy}, HBIP_INVERSE_DIAGONAL, matrix, .analysis = analysis},
        hbip_allocate(RUNGS * d, sizeof(int32_t)),
        hbip_allocate(RUNGS * d, sizeof(double)),
        0,
        hbip_allocate(2 * d, sizeof(double))};
    const hbip_status status = self->cluster && self->gain && self->sums
                                   ? hbip_inverse_prepare(&self->common, error)
                                   : hbip_out_of_memory(error);
    if (status == HBIP_OK)
        *result = &self->common;
    else
        destroy(&self->common.base);
    return status;
}
