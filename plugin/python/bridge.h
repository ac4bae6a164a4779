/* What the Python package needs beside hbip's public functions. hbip/_library.py mirrors it. */
#ifndef HBIP_PYTHON_BRIDGE_H
#define HBIP_PYTHON_BRIDGE_H

#include "hbip/fit.h"

/* Holds a run's latest progress for another thread to poll, so that the run never waits for
   Python's global lock. */
typedef struct hbip_watch hbip_watch;

/* Becomes the filter's callbacks, and must outlive its runs. NULL if there is no memory. */
HBIP_API hbip_watch *hbip_watch_create(hbip_filter *filter, void (*notice)(void *, const char *));
HBIP_API void hbip_watch_destroy(hbip_watch *watch);
HBIP_API void hbip_watch_cancel(hbip_watch *watch);

/* Returns the fraction done. `stage` is empty until the run has told of one. */
HBIP_API double hbip_watch_read(hbip_watch *watch, hbip_phrase *stage);

/* The size of a public struct by its name, or 0, so that a stale mirror is refused. */
HBIP_API size_t hbip_struct_size(const char *name);

/* The rest is in the library for matrices. */

/* result = A vector, or A' vector. */
typedef hbip_status hbip_product(const double *vector, double *result);

/* The `map` of a matrix-free hbip_matrix. NULL if there is no memory. */
HBIP_API struct hbip_operator *hbip_products_create(size_t rows, size_t columns,
                                                    hbip_product *forward, hbip_product *adjoint);
HBIP_API void hbip_products_destroy(struct hbip_operator *map);

#endif
