/* All that hbip-solve does between its files: penalties by name, the choice of lambda and eta,
   paths, and the report. The options are those of hbip-solve, and are set as a filter's are:

       hbip_filter *fit = NULL;
       hbip_fit_input input = {.data = y, .data_rows = n, .data_columns = 1};
       hbip_fit_result result = {0};
       if (hbip_fit_create(&fit, &error) || hbip_filter_set(fit, "penalty", "tv", &error) ||
           hbip_fit_run(fit, &input, &result, &error))
           fprintf(stderr, "%s\n", error.message);
       ...
       hbip_fit_release(&result);
       hbip_filter_destroy(fit);

   hbip/solve.h states the problem. */
#ifndef HBIP_FIT_H
#define HBIP_FIT_H

#include "hbip/hbip.h"
#include "hbip/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Everything is borrowed for the run. All but the data may be left zero. */
typedef struct {
    /* y, row by row. Several columns make it a grid, and A must then be the identity. */
    const double *data;
    size_t data_rows, data_columns;
    hbip_matrix matrix, analysis, covariance; /* A, D and C. */
    const int64_t *groups;                    /* A label for each row of D. */
    size_t group_count;
    /* Row by row: two nodes and, if there are three columns, a weight. */
    const double *edges;
    size_t edge_count, edge_columns;
    const double *truth; /* The true u, for the theory. */
    size_t truth_count;
    bool keeps_path;
    bool skips_theta; /* Leave the result's theta NULL. It can cost more than the solve. */
} hbip_fit_input;

typedef struct {
    double *u; /* At the last lambda and eta. */
    size_t unknowns;
    double *theta; /* One a group. */
    size_t groups;
    double *path; /* Every solution, one after another in the order of the report; or NULL. */
    size_t steps;
} hbip_fit_result;

/* A filter that runs only through hbip_fit_run. */
HBIP_API hbip_status hbip_fit_create(hbip_filter **fit, hbip_error *error);

/* After a failure the result is empty. After success, hbip_filter_report has the report. */
HBIP_API hbip_status hbip_fit_run(hbip_filter *fit, const hbip_fit_input *input,
                                  hbip_fit_result *result, hbip_error *error);

HBIP_API void hbip_fit_release(hbip_fit_result *result);

#ifdef __cplusplus
}
#endif

#endif
