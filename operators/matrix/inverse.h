/* Preconditioners for Newton's equations, A'A + lambda B'HB + N, from the entries of A and B. A
   factorisation is exact but for a ridge that keeps rounding from breaking it. */
#ifndef HBIP_INVERSE_H
#define HBIP_INVERSE_H

#include "newton.h"
#include "rows.h"

typedef enum {
    HBIP_INVERSE_DENSE,    /* Cholesky, by LAPACK. */
    HBIP_INVERSE_SPARSE,   /* Cholesky, by CHOLMOD. A band stays a band. */
    HBIP_INVERSE_WIDE,     /* That without A'A, which Woodbury's identity then adds. */
    HBIP_INVERSE_PENALTY,  /* That with the diagonal of A'A in its place. */
    HBIP_INVERSE_DIAGONAL, /* Of everything, also for clusters of unknowns that move together. */
    HBIP_INVERSE_PRIOR     /* Cholesky without A'A: the papers' priorconditioner. */
} hbip_inverse_kind;

/* A factor without A'A takes this share of its diagonal. Otherwise it is singular where only the
   data hold u, and Woodbury's identity cancels every digit. Conjugate gradients make up for it. */
#define HBIP_DATA_RIDGE 1e-9

/* What every kind starts with. A and B must outlive it. B is as analysis.h makes it. */
typedef struct {
    hbip_inverse base;
    hbip_inverse_kind kind;
    const hbip_matrix *matrix;
    const hbip_rows *analysis;
    double *data_diagonal; /* Of A'A. */
    double *diagonal;      /* Of the rest. */
    double *weighted;      /* The values of (lambda H)^(1/2) B. */
} hbip_matrix_inverse;

/* The fastest kind whose memory is a small multiple of the input's, or at most 256 MB. */
hbip_status hbip_inverse_choose(const hbip_matrix *matrix, const hbip_rows *analysis,
                                hbip_matrix_inverse **result, hbip_error *error);

/* For Morozov's stop. Fails if the factor would exceed that memory. */
hbip_status hbip_inverse_prior_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                      hbip_matrix_inverse **result, hbip_error *error);

hbip_status hbip_inverse_diagonal_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                         hbip_matrix_inverse **result, hbip_error *error);

/* For HBIP_INVERSE_DENSE and HBIP_INVERSE_PRIOR. */
hbip_status hbip_inverse_dense_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                      hbip_inverse_kind kind, hbip_matrix_inverse **result,
                                      hbip_error *error);

typedef struct {
    double entries, operations;
} hbip_factor_budget;

/* For the four kinds on CHOLMOD. The result is NULL if the factor would exceed the budget. */
hbip_status hbip_inverse_sparse_create(const hbip_matrix *matrix, const hbip_rows *analysis,
                                       hbip_inverse_kind kind, hbip_factor_budget budget,
                                       hbip_matrix_inverse **result, hbip_error *error);

/* Harmless on NULL. */
void hbip_inverse_destroy(hbip_matrix_inverse *self);

/* For implementations: makes and frees the arrays of the common part. */
hbip_status hbip_inverse_prepare(hbip_matrix_inverse *self, hbip_error *error);
void hbip_inverse_release(hbip_matrix_inverse *self);

/* For implementations: sets `weighted` and `diagonal`. */
void hbip_inverse_weigh(hbip_matrix_inverse *self, double lambda, const hbip_curvature *curvature,
                        const double *barrier);

/* For implementations: calls `factor` with a growing ridge, relative to the diagonal, until it
   returns something other than HBIP_NUMERICAL. */
hbip_status hbip_inverse_factor(hbip_matrix_inverse *self, const double *barrier,
                                hbip_status (*factor)(hbip_matrix_inverse *self,
                                                      const double *barrier, double ridge),
                                hbip_error *error);

#endif
