/* The one problem that every solver takes:

       minimise  data(y, A u) + penalty(W' v),   where v is u or its square root */
#ifndef HBIP_PROBLEM_H
#define HBIP_PROBLEM_H

#include "data_term.h"
#include "operator.h"
#include "penalty.h"

typedef enum {
    HBIP_SIGNED,      /* v = u. Convex. */
    HBIP_NONNEGATIVE, /* v = u >= 0. Convex. */
    /* v = sqrt(u), on which photon noise is even. The prior then smooths dim regions more than
       bright ones, as a scale theta* that followed the image would. */
    HBIP_AMPLITUDE
} hbip_unknown;

typedef struct {
    hbip_operator *model; /* A */
    hbip_data_term data;
    hbip_operator *frame; /* W' */
    hbip_penalty penalty;
    hbip_unknown unknown;
} hbip_problem;

#endif
