/* Choosing a plan's lambda and eta on a crop. */
#ifndef HBIP_SELF_TUNING_H
#define HBIP_SELF_TUNING_H

#include "restoration.h"

typedef struct {
    bool choose_lambda, choose_eta;
    hbip_shape guard; /* How far the noise of a pixel reaches. */
    hbip_monitor monitor;
} hbip_tuning_request;

/* Moves the plan's values to those that best predict held-out pixels. If the crop is the whole
   volume, `warm` is left ready to solve it from that estimate; release it in any case. */
hbip_status hbip_tune_plan(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume volume,
                           hbip_restoration *warm, hbip_error *error);

#endif
