/* Operators on several channels at once. The channels' volumes lie one after another, as if stacked
   along z. The parts stay the caller's, and must outlive the stack. */
#ifndef HBIP_STACK_H
#define HBIP_STACK_H

#include "operator.h"

/* Each channel has its own operator, and the outputs lie one after another too. The parts have one
   band, and agree in their grid and sites. */
hbip_status hbip_stack_models(hbip_operator *const *parts, size_t channels, hbip_operator **result,
                              hbip_error *error);

/* Band b of channel c becomes band b * channels + c, so that a group of the bands at a site spans
   the channels. */
hbip_status hbip_stack_frame(hbip_operator *frame, size_t channels, hbip_operator **result,
                             hbip_error *error);

#endif
