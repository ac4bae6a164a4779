/* Anderson extrapolation of a fixed-point iteration: the affine combination of its last iterates
   whose steps cancel best. On a linear iteration it acts as GMRES does. */
#ifndef HBIP_EXTRAPOLATION_H
#define HBIP_EXTRAPOLATION_H

#include <stdbool.h>
#include <stddef.h>

enum { HBIP_EXTRAPOLATION_DEPTH = 16 };

/* Zero it before the first reset. */
typedef struct {
    size_t length, capacity, count;
    double *iterates, *steps;                                            /* Rings of vectors. */
    double products[HBIP_EXTRAPOLATION_DEPTH][HBIP_EXTRAPOLATION_DEPTH]; /* Of the steps. */
} hbip_extrapolation;

/* Forgets the history, and makes room for vectors of this length. False if memory runs out. */
bool hbip_extrapolation_reset(hbip_extrapolation *self, size_t length);

/* Where to store the next iterate, and the step that led to it. Then call `record`. */
double *hbip_extrapolation_iterate(const hbip_extrapolation *self);
double *hbip_extrapolation_step(const hbip_extrapolation *self);

/* Returns the length of the step. */
double hbip_extrapolation_record(hbip_extrapolation *self);

/* False if the history does not determine a guess. */
bool hbip_extrapolate(const hbip_extrapolation *self, double *guess);

void hbip_extrapolation_release(hbip_extrapolation *self);

#endif
