/* The state of one fit, and the steps that share it. */
#ifndef HBIP_FIT_SESSION_H
#define HBIP_FIT_SESSION_H

#include "model.h"

typedef struct {
    const hbip_fit_input *input;
    hbip_fit_settings used; /* Auto gives way to the values used. */
    bool named_lasso;       /* The user named a model that has eta = 0 by definition. */
    hbip_fit_model model;
    hbip_regression *regression;
    size_t groups;
    /* Typical sizes: of a column of A over sqrt n, and of a row of C^(-1/2) S D. */
    double column_norm, row_weight;
    hbip_context *context;
    hbip_error *error;
} hbip_fit_session;

/* strength.c
   ---------- */

/* Fills in the groups and the typical sizes. */
hbip_status hbip_fit_measure(hbip_fit_session *fit);

/* Replaces auto in the noise. */
hbip_status hbip_fit_find_noise(hbip_fit_session *fit);

/* The rules' lambda at unit noise, over their constant: sqrt(log k / n), plus sqrt(p / n) where the
   largest group has p > 1 rows. */
hbip_status hbip_fit_noise_level(const hbip_fit_session *fit, double *level, bool *grouped);

/* By the rule `noise` or `paper`. */
hbip_status hbip_fit_lambda_by_rule(hbip_fit_session *fit, double *lambda);

/* The eta that auto stands for. */
double hbip_fit_default_eta(const hbip_fit_session *fit, double lambda);

/* search.c
   -------- */

/* Within a factor of about 3, the least lambda that leaves D u at zero. */
hbip_status hbip_fit_largest_lambda(hbip_fit_session *fit, double *lambda);

/* The lambda at or below `largest` that best predicts held-out rows. */
hbip_status hbip_fit_cross_validate(hbip_fit_session *fit, double largest, double *lambda);

/* assessment.c
   ------------ */

/* Reports the theory's quantities for the last solve. */
hbip_status hbip_fit_assess(hbip_fit_session *fit, const hbip_regression_options *options,
                            const double *u);

#endif
