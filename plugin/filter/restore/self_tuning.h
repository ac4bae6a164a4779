/* Choosing a plan's lambda and eta on a crop. */
#ifndef HBIP_SELF_TUNING_H
#define HBIP_SELF_TUNING_H

#include "restoration.h"
#include "tuning.h"

typedef struct {
    bool choose_lambda, choose_eta;
    hbip_shape guard; /* How far the noise of a pixel reaches. */
    hbip_monitor monitor;
} hbip_tuning_request;

/* How to solve for one part of a crop, and score the result on the other. */
typedef struct {
    hbip_tuning tuning;
    /* The fitted part has this many times the crop's noise variance, and so needs this many times
       its lambda. 0 if there is too little to score. */
    double noise_growth;
} hbip_trial;

/* The score is blind to what the blur loses, and too weak a prior errs just there. So the lambda
   that scores best is raised by up to this factor: a seventh in a plane, a half in a widefield
   stack. */
double hbip_caution(const hbip_plan *plan);

/* Splits the crop into `parts`, which has room for it twice. Unless there is too little to score,
   `restoration` is then started on the part to fit; release it in any case. */
hbip_status hbip_trial_begin(const hbip_plan *plan, const hbip_tuning_request *request,
                             hbip_volume crop, float *parts, hbip_restoration *restoration,
                             hbip_trial *trial, hbip_error *error);

/* Moves the plan's values to those that best predict held-out pixels. */
hbip_status hbip_tune_plan(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume volume,
                           hbip_error *error);

#endif
