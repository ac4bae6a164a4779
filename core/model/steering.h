/* What a prior learns from a first estimate: at each place, the directions along which the image
   is constant. A penalty that weighs slopes in those directions smooths along sheets, fibres and
   edges, and leaves their profiles alone.

   With J the local mean of g g' over the estimate's slopes g, in units of `edge`,

       T = (I + J / (spread (1 + trace J)))^-power

   is near 1 in those directions and near 0 in the others. */
#ifndef HBIP_STEERING_H
#define HBIP_STEERING_H

#include "memory.h"
#include "operator.h"
#include "parallel.h"

typedef struct {
    double edge;   /* Slopes well below it count as flat. */
    double spread; /* A direction with less than this share of the slopes counts as constant. */
    /* The power is then 4, which keeps only clear directions and leaves textures alone. Otherwise
       it is 1, and T also covers every edge's normal. */
    bool sharp;
    double z_weight; /* Of the slope along z, in J and in the penalty. */
    /* Where there are slopes, the squared weights of the other bands shrink by 1 + relief, or if
       sharp by 1 + relief trace T. */
    double relief;
    int pooling; /* J is averaged over a Gaussian of sqrt(2 pooling) sites in the plane. */
} hbip_steering_style;

typedef struct hbip_steering hbip_steering;

/* `scratch` starts with the estimate, and has room for 4 values a site and 16 more. The result is
   NULL unless the frame has slopes along two axes. Free it with free(). */
hbip_status hbip_steering_learn(hbip_operator *frame, const hbip_steering_style *style,
                                real *scratch, hbip_steering **result, hbip_error *error);

/* A block and a little more, so that arrays side by side fall into different cache sets. */
enum { HBIP_STAGGERED = HBIP_BLOCK + 208 };

/* What the steering makes of each site of a block. */
typedef struct {
    _Alignas(HBIP_ALIGNMENT) real relief[HBIP_STAGGERED]; /* The factor on the squared weights. */
    real trace[HBIP_STAGGERED];                           /* Of T. */
    real square[HBIP_STAGGERED];                          /* g' T g */
    real pull[HBIP_AXES][HBIP_STAGGERED];                 /* T g */
} hbip_steered;

/* Sets the slopes' entries to 0, in an array with one for each band. */
void hbip_clear_slopes(const hbip_steering *self, real *bands);

/* For a block of the finest level. */
void hbip_steer(const hbip_steering *self, const hbip_block *block, hbip_steered *result);

/* Adds factors * T g to the block's slopes. */
void hbip_add_pull(const hbip_steering *self, const hbip_steered *steered, const real *factors,
                   const hbip_block *block);

#endif
