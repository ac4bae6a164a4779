/* Everything that is decided about a channel before it is solved. A plan is a value: it applies
   unchanged to each time point, and to a crop. */
#ifndef HBIP_PLAN_H
#define HBIP_PLAN_H

#include "prior.h"
#include "psf.h"

typedef struct {
    hbip_psf psf;        /* Empty where there is no blur. */
    hbip_data_term data; /* Without values. */
    hbip_prior_settings prior;
    size_t halvings; /* Of the image, for a binned copy. */
} hbip_plan;

/* Slices lie further apart than pixels, so the first halving keeps them all. */
static inline size_t hbip_slices_to_bin(const hbip_plan *plan)
{
    return plan->halvings == 0 ? 1 : 2;
}

#endif
