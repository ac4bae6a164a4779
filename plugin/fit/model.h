/* From a penalty's name and the user's arrays to the problem that the solvers take. */
#ifndef HBIP_FIT_MODEL_H
#define HBIP_FIT_MODEL_H

#include "hbip/fit.h"
#include "hbip/solve.h"
#include "settings.h"

enum { HBIP_MOST_AXES = 32 };

typedef struct {
    hbip_regression_problem problem;
    size_t unknowns, coefficients; /* The columns and the rows of D. */
    size_t axes, length[HBIP_MOST_AXES];
    hbip_matrix built; /* D, where it was made here. */
    int64_t *sites;    /* Its groups, likewise. */
} hbip_fit_model;

/* Replaces auto in the settings' penalty, first node and scale. Release the model even after a
   failure. */
hbip_status hbip_fit_model_create(const hbip_fit_input *input, hbip_fit_settings *settings,
                                  hbip_fit_model *model, hbip_error *error);
void hbip_fit_model_release(hbip_fit_model *model);

/* hbip_matrix_multiply and its kin need the size of an identity. */
static inline hbip_matrix hbip_matrix_sized(hbip_matrix matrix, size_t size)
{
    return matrix.layout == HBIP_IDENTITY ? (hbip_matrix){.rows = size, .columns = size} : matrix;
}

/* Whether the name stands for D = I. */
static inline bool hbip_penalty_is_separable(int penalty)
{
    return penalty == HBIP_PENALTY_LASSO || penalty == HBIP_PENALTY_GROUP;
}

static inline bool hbip_penalty_is_wavelet(int penalty)
{
    return penalty == HBIP_PENALTY_HAAR || penalty == HBIP_PENALTY_FRAMELET;
}

#endif
