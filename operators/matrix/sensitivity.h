/* The papers' scale theta*: how strongly the data respond to a group of coefficients. */
#ifndef HBIP_SENSITIVITY_H
#define HBIP_SENSITIVITY_H

#include "rows.h"

typedef struct hbip_sensitivity hbip_sensitivity;

/* For groups of at most `largest` rows. A must outlive it. */
hbip_status hbip_sensitivity_create(const hbip_matrix *matrix, size_t largest,
                                    hbip_sensitivity **result, hbip_error *error);

/* The spectral norm of A D' L / sqrt n, for `size` rows of D from `first`. L is lower triangular
   and column-major, or NULL for I. A group that the data do not see gets 1, and so stays penalised.
 */
hbip_status hbip_sensitivity_of(hbip_sensitivity *self, const hbip_rows *rows, size_t first,
                                size_t size, const double *factor, double *result,
                                hbip_error *error);

/* Harmless on NULL. */
void hbip_sensitivity_destroy(hbip_sensitivity *self);

#endif
