/* One fold of a cross-validation: the problem without every so many rows. */
#ifndef HBIP_FIT_FOLD_H
#define HBIP_FIT_FOLD_H

#include "hbip/solve.h"

typedef struct {
    hbip_regression_problem problem; /* Owns its matrix and its data. */
    const hbip_regression_problem *whole;
    size_t index, count, held_out;
    double *prediction;
} hbip_fold;

/* Fold `index` of `count`. Release it even after a failure. */
hbip_status hbip_fold_create(const hbip_regression_problem *whole, size_t index, size_t count,
                             hbip_fold *fold, hbip_error *error);

/* The sum of the squared residuals of u in the rows that are held out. */
hbip_status hbip_fold_loss(hbip_fold *fold, const double *u, double *loss, hbip_error *error);

void hbip_fold_release(hbip_fold *fold);

#endif
