/* A user's operator as the solvers see one. It is scaled to a norm of 1, as a blur has, so that the
   units of A change neither lambda nor eta. */
#ifndef HBIP_ADAPTER_H
#define HBIP_ADAPTER_H

#include "hbip/custom.h"
#include "operator.h"

typedef struct {
    hbip_operator base;
    const hbip_custom_operator *own;
    double norm;        /* What A is divided by. */
    double column_norm; /* The root mean square of the columns' norms, after that. */
} hbip_adapter;

static inline hbip_shape hbip_extent_shape(hbip_extent extent)
{
    return (hbip_shape){{extent.depth, extent.height, extent.width}};
}

/* Borrows `own`, and refuses it if it is zero, not finite, or has the wrong adjoint. On failure
   too, destroy `base`. */
hbip_status hbip_adapter_open(hbip_adapter *self, const hbip_custom_operator *own,
                              hbip_error *error);

/* Sets `u` to the multiple of A' y that best fits y. */
hbip_status hbip_adapter_back_project(hbip_adapter *self, const float *y, float *u,
                                      hbip_error *error);

#endif
