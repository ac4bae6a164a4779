/* A filter for your own linear operator A. Given data y = A u + noise, it finds u, with the priors,
   the solvers and the self-tuning of the built-in filters. See examples/c/upsample.c. */
#ifndef HBIP_CUSTOM_H
#define HBIP_CUSTOM_H

#include "hbip/hbip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of a dense array with x fastest. Each is at least 1. */
typedef struct {
    size_t width, height, depth;
} hbip_extent;

/* Overwrites all of `to`, which does not overlap `from`. It is called on the thread that runs the
   filter, outside any parallel region. A failure (see hbip_fail) ends the run with its status. */
typedef hbip_status hbip_product(void *user, const float *from, float *to, hbip_error *error);

enum { HBIP_CUSTOM_NAME_SIZE = 64 };

typedef struct {
    char name[HBIP_CUSTOM_NAME_SIZE]; /* The "op" in messages and reports. */
    hbip_extent unknown, data;        /* Of u and of y. */
    hbip_product *forward;            /* From u to A u. */
    hbip_product *adjoint;            /* From y to A' y. Each run checks it against `forward`. */
    void *user;
} hbip_custom_operator;

/* Copies `*op`. The filter is set, run and destroyed like any other. Its input has the extent of
   the data, and each channel and time point is solved for by itself. On failure `*filter` is NULL.
 */
HBIP_API hbip_status hbip_filter_from_operator(const hbip_custom_operator *op, hbip_filter **filter,
                                               hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
