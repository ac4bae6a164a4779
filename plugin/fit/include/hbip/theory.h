/* The quantities of the papers' theory. They compare settings, and guarantee nothing: the bound
   hides constants, and assumes a restricted strong convexity that cannot be checked. */
#ifndef HBIP_THEORY_H
#define HBIP_THEORY_H

#include "hbip/matrix.h"
#include "hbip/status.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* (1 - c1_lower) R - c2_lower <= R_eta <= (1 + c1_upper) R + c2_upper, for eta < 1/2. */
typedef struct {
    double c1_lower, c2_lower, c1_upper, c2_upper;
} hbip_decomposability;

/* Lemmas 3.3, 3.5 and 3.7. All are 0 at eta = 0. */
HBIP_API hbip_decomposability hbip_decomposability_of(size_t groups, double eta);

/* The eta at which the bound's term for eta is a hundredth of the estimation term of one group. It
   is proportional to lambda, so that it follows the units of the data. */
HBIP_API double hbip_small_eta(size_t groups, double lambda);

typedef struct {
    const double *magnitudes; /* Of the true u, one a group: |(S D u)_j|_C. */
    size_t groups;
    double lambda, eta;
    double curvature, tolerance; /* kappa and tau^2 of restricted strong convexity. */
    double threshold;            /* The model subspace holds the groups above it. */
} hbip_bound_setting;

/* The terms of Theorem 3.11. Their sum bounds the squared error, up to a constant. */
typedef struct {
    size_t support; /* The groups in the model subspace. It stands for Psi^2. */
    double estimation, approximation, smoothing;
    bool eta_is_small;       /* eta < 1/2 */
    bool tolerance_is_small; /* tau Psi <= sqrt(kappa) / 32 */
} hbip_bound;

HBIP_API hbip_bound hbip_bound_of(const hbip_bound_setting *setting);

typedef struct {
    size_t rank;
    double largest, smallest; /* Of the singular values that are not zero. */
    double condition;         /* Their ratio, the second paper's kappa. */
} hbip_conditioning;

/* It takes a dense singular value decomposition, of at most this many rows times columns. */
enum { HBIP_CONDITIONING_LIMIT = 1 << 24 };

HBIP_API hbip_status hbip_conditioning_of(const hbip_matrix *matrix, hbip_conditioning *result,
                                          hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
