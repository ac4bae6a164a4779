/* Linear operators: all that a solver knows of a blur, a projector or a frame. */
#ifndef HBIP_OPERATOR_H
#define HBIP_OPERATOR_H

#include "hbip/status.h"
#include "real.h"
#include "shape.h"

#include <stdbool.h>
#include <stddef.h>

/* A cache-sized part of A u. Outputs are `bands` arrays of `sites` values each; a block holds a
   run of sites for a run of bands. Band first_band + b of site first_site + i is at
   values[b * stride + i]. */
typedef struct {
    real *values;
    size_t stride;
    size_t first_site, sites; /* At most HBIP_BLOCK sites. */
    size_t first_band, bands;
} hbip_block;

/* Rewrites a block in place, and returns its share of a sum. Several threads call it at once. */
typedef struct {
    double (*apply)(const void *context, const hbip_block *block);
    const void *context;
} hbip_rewrite;

/* What a stream does with its result. */
typedef enum { HBIP_REPLACE, HBIP_ADD } hbip_output_mode;

typedef struct hbip_operator hbip_operator;

typedef struct {
    /* output = A input */
    hbip_status (*forward)(hbip_operator *self, const real *input, real *output, hbip_error *error);
    /* input = A' output */
    hbip_status (*adjoint)(hbip_operator *self, const real *output, real *input, hbip_error *error);
    /* Optional: hbip_operator_stream without ever holding the whole of A input. A frame's also
       takes a NULL result. Its blocks lie within a row and start at even columns, and it never
       rewrites neighbouring rows at the same time. */
    hbip_status (*stream)(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                          hbip_output_mode mode, real *result, double *sum, hbip_error *error);
    /* Frees the operator itself too. */
    void (*destroy)(hbip_operator *self);
    /* Optional pair, for an operator that is nearly shift-invariant. The first sets up a filter
       near (A'A + R)^(-1/2), where R is the symmetric filter with the given response to an impulse
       anywhere in the grid. The second applies it in place. */
    hbip_status (*set_preconditioner)(hbip_operator *self, const real *response, hbip_error *error);
    void (*precondition)(hbip_operator *self, real *vector);
} hbip_operator_slots;

/* An implementation starts its own struct with this one. It allocates all scratch when it is
   made, so one operator serves one solve at a time. */
struct hbip_operator {
    const hbip_operator_slots *slots;
    hbip_shape grid;     /* Of the input; 1 x 1 x n where it has no geometry. */
    size_t sites, bands; /* A frame has several bands, other operators one. */
    /* Optional, with one entry a band. The bands of one level share their blocks. */
    const struct hbip_band *band;
    real *whole; /* Scratch of the fallback for `stream`. */
};

/* The most bands that a level of a filter bank has. */
enum { HBIP_LEVEL_BANDS = 27 };

/* What a frame says of a band, so that a prior can weigh it. */
typedef struct hbip_band {
    int level;    /* 0 is the finest. */
    int order[3]; /* Of the derivative that it takes along z, y and x. */
} hbip_band;

static inline size_t hbip_operator_inputs(const hbip_operator *self)
{
    return hbip_voxels(self->grid);
}

static inline size_t hbip_operator_outputs(const hbip_operator *self)
{
    return self->sites * self->bands;
}

/* Allocates what the fallbacks of empty slots need. Solvers call it when they are set up. */
hbip_status hbip_operator_prepare(hbip_operator *self, hbip_error *error);

/* result = A' f(A input), or result += that, where `rewrite` is f. `sum` gets the total of its
   returns. `result` must not overlap `input`. */
hbip_status hbip_operator_stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                                 hbip_output_mode mode, real *result, double *sum,
                                 hbip_error *error);

/* For a frame: shows `inspect` each block of `input`'s coefficients, and synthesises nothing. */
hbip_status hbip_operator_inspect(hbip_operator *self, const real *input, hbip_rewrite inspect,
                                  hbip_error *error);

/* Harmless on NULL. */
void hbip_operator_destroy(hbip_operator *self);

/* For implementations of `stream`: rewrites a run of any length of a single band. */
double hbip_rewrite_run(hbip_rewrite rewrite, real *values, size_t first_site, size_t sites);

/* For implementations of `stream`: to = from, or to += from. */
void hbip_deliver(size_t count, const real *from, hbip_output_mode mode, real *to);

#endif
