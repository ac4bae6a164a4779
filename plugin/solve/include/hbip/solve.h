/* Sparse regression in double precision: IAS, GS-IAS, O-IAS and the Dictionary LASSO.

       minimise  |y - A u|^2 / (2 n) + lambda * sum over groups j of r(|(S D u)_j|_C)

   A has n rows, |v|_C^2 = v' C^-1 v, and S is the diagonal scale. r(z) = z at eta = 0, and above it
   r(z) = (2 theta - eta - eta log theta) / sqrt 2 - r(0), with the variance
   theta = eta / 2 + sqrt(eta^2 / 4 + z^2 / 2). */
#ifndef HBIP_SOLVE_H
#define HBIP_SOLVE_H

#include "hbip/matrix.h"
#include "hbip/status.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HBIP_SCALE_NONE, /* S = I */
    /* The papers' theta*. Row j of D is scaled by |A D_j'| / sqrt n, which for D = I is the norm of
       column j of A. A group takes the spectral norm of its block, A D_j' C_j^(1/2) / sqrt n. */
    HBIP_SCALE_SENSITIVITY
} hbip_scale;

/* The arrays stay the caller's. They must outlive the regression, and must not change. */
typedef struct {
    hbip_matrix matrix; /* A, n x d. */
    const double *data; /* y */
    size_t data_count;
    hbip_matrix analysis; /* D, m x d. */
    /* Any label for each row of D, or NULL for a group a row. Groups are numbered by rising label.
     */
    const int64_t *groups;
    size_t group_count;     /* The length of `groups`. */
    hbip_matrix covariance; /* C, m x m: positive definite, and zero between groups. */
    bool nonnegative;       /* u >= 0 */
    hbip_scale scale;
} hbip_regression_problem;

typedef enum {
    HBIP_METHOD_AUTO,   /* The fastest for the problem's structure. */
    HBIP_METHOD_IAS,    /* The papers' alternating scheme. It needs eta > 0. */
    HBIP_METHOD_NEWTON, /* Primal-dual Newton. */
} hbip_method;

/* Zero is the default of every field but lambda, which must be positive. */
typedef struct {
    double lambda, eta;
    hbip_method method;
    /* Stop once the duality gap is below this fraction of the objective. The default leaves about
       seven digits in u: it aims at 1e-13 or less, and accepts 1e-10 where rounding hides more. */
    double tolerance;
    size_t max_iterations;
    /* If positive, the standard deviation of the noise. IAS then ends each run of conjugate
       gradients once |y - A u|^2 <= n sigma^2 (Morozov's principle), which regularises further: u
       is no longer the minimiser, and the solve ends when D u settles. */
    double morozov;
    bool cold; /* Start afresh, not from the last solution. */
    /* Called with a guess at the fraction done. Returns false to cancel. */
    bool (*progress)(void *context, double fraction);
    void *context;
    bool skips_theta; /* Leave the result's theta NULL. It can cost more than the solve. */
} hbip_regression_options;

typedef enum {
    HBIP_SOLVED,    /* The gap is within the tolerance. */
    HBIP_STALLED,   /* It is not, but the iterates no longer improve, as when rounding hides it. */
    HBIP_EXHAUSTED, /* The iteration cap was reached. */
    HBIP_ABANDONED  /* `progress` returned false. */
} hbip_ending;

/* The arrays belong to the regression, and hold until its next solve. */
typedef struct {
    const double *u;
    size_t unknowns;
    const double *theta; /* One a group, for the scaled and whitened coefficients. */
    size_t groups;
    double objective;
    /* Bounds the objective's distance from its minimum. What conjugate gradients or proximal steps
     * leave unsolved is counted on the premise that u's error is smaller than u. NaN with Morozov's
     * stop. */
    double gap;
    size_t iterations;
    hbip_ending ending;
    const char *method; /* What ran, such as "newton, sparse Cholesky". A static string. */
} hbip_regression_result;

typedef struct hbip_regression hbip_regression;

/* Checks the problem, and does the work that lambda and eta do not affect. */
HBIP_API hbip_status hbip_regression_create(const hbip_regression_problem *problem,
                                            hbip_regression **result, hbip_error *error);

/* Starts from the last solution where that helps. However it ends, the call succeeds and the result
   is the best estimate so far. */
HBIP_API hbip_status hbip_regression_solve(hbip_regression *self,
                                           const hbip_regression_options *options,
                                           hbip_regression_result *result, hbip_error *error);

/* The diagonal of S, one entry a group. It belongs to the regression. */
HBIP_API const double *hbip_regression_scales(const hbip_regression *self, size_t *groups);

/* Harmless on NULL. */
HBIP_API void hbip_regression_destroy(hbip_regression *self);

#ifdef __cplusplus
}
#endif

#endif
