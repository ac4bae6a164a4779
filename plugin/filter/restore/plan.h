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
    bool coarse; /* For a binned copy, whose grid must hold all the light. */
} hbip_plan;

#endif
