#include "self_tuning.h"

#include "crop.h"
#include "memory.h"
#include "split.h"
#include "start.h"

#include <stdlib.h>

/* With fewer pixels to score, the first guess is the better bet. */
enum { FEWEST_SCORED = 50 };
/* Rough solves rank the settings well enough. */
enum { TRIAL_ITERATIONS = 14 };

/* Three standard deviations. */
static const double most_misfit = 4.5;

typedef struct {
    const float *fitted;
    hbip_data_term score;
    bool held_out;
    double noise_growth; /* Of the variance; 0 if there is too little to score. */
} split;

/* Without a blur, a held-out pixel would score inpainting instead of denoising. It still serves
   where the noise is correlated, as that cannot be imitated. */
static split split_crop(const hbip_plan *plan, hbip_shape guard, hbip_volume crop, float *parts)
{
    const size_t count = hbip_voxels(crop.shape);
    float *held_out = parts + count;
    split result = {parts, plan->data, true, 1};
    const bool blurred = hbip_voxels(plan->psf.shape) > 1;
    if (blurred || guard.z + guard.y + guard.x > 0) {
        memcpy(parts, crop.values, count * sizeof *parts);
        if (hbip_hold_out(crop.shape, guard, parts, held_out) < FEWEST_SCORED)
            result.noise_growth = 0;
    } else {
        result.held_out = false;
        result.score.values = crop.values;
        const double growth = hbip_recorrupt(&result.score, count, parts, held_out);
        result.noise_growth = count < FEWEST_SCORED ? 0 : growth;
        result.score.likelihood = HBIP_GAUSSIAN;
    }
    result.score.values = held_out;
    return result;
}

hbip_status hbip_trial_begin(const hbip_plan *plan, const hbip_tuning_request *request,
                             hbip_volume crop, float *parts, hbip_restoration *restoration,
                             hbip_trial *trial, hbip_error *error)
{
    const split data = split_crop(plan, request->guard, crop, parts);
    *trial = (hbip_trial){{data.score,
                           request->choose_lambda,
                           request->choose_eta,
                           {TRIAL_ITERATIONS, 0, request->monitor},
                           data.held_out ? most_misfit : 0},
                          data.noise_growth};
    if (data.noise_growth == 0)
        return HBIP_OK;
    hbip_status status = hbip_restoration_create(restoration, plan, crop, error);
    restoration->problem.data.values = data.fitted;
    if (status == HBIP_OK)
        status = hbip_start(restoration, plan, (hbip_monitor){0}, error);
    trial->tuning.score.background = restoration->problem.data.background;
    return status;
}

double hbip_caution(const hbip_plan *plan)
{
    return pow(hbip_blur_norm(plan), -0.1);
}

static hbip_status choose(hbip_plan *plan, hbip_trial trial, hbip_restoration *restoration,
                          int walk, bool *settled, hbip_error *error)
{
    hbip_tuning *tuning = &trial.tuning;
    /* With the best lambda for each, any eta near the first guess deconvolves as well. */
    if (plan->psf.values && plan->prior.steering > 0 && tuning->choose_lambda)
        tuning->choose_eta = false;
    hbip_penalty *penalty = &restoration->problem.penalty;
    if (tuning->choose_lambda)
        penalty->lambda *= trial.noise_growth;
    hbip_status status = hbip_restoration_steer(restoration, (hbip_monitor){0}, error);
    if (status == HBIP_OK)
        status =
            hbip_tune(restoration->solver, penalty, tuning, restoration->u, walk, settled, error);
    if (tuning->choose_lambda)
        plan->prior.lambda = penalty->lambda / trial.noise_growth;
    plan->prior.eta = penalty->eta;
    return status;
}

static hbip_status tune_on(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume crop,
                           float *parts, int walk, bool *settled, hbip_error *error)
{
    *settled = true;
    hbip_trial trial;
    hbip_restoration restoration = {0};
    hbip_status status = hbip_trial_begin(plan, request, crop, parts, &restoration, &trial, error);
    if (status == HBIP_OK && trial.noise_growth > 0)
        status = choose(plan, trial, &restoration, walk, settled, error);
    hbip_restoration_release(&restoration);
    return status;
}

hbip_status hbip_tune_plan(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume volume,
                           hbip_error *error)
{
    hbip_window crop;
    hbip_status status = hbip_crop_choose(volume, &crop, error);
    if (status != HBIP_OK)
        return status;
    const size_t count = hbip_voxels(crop.inner);
    float *values = hbip_allocate(3 * count, sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    hbip_crop_copy(volume, &crop, values);
    const double guess = plan->prior.lambda;
    bool settled = false;
    for (int walk = 0; status == HBIP_OK && !settled && walk < HBIP_MOST_WALKS; walk++)
        status = tune_on(plan, request, (hbip_volume){values, crop.inner}, values + count, walk,
                         &settled, error);
    /* A score that asks for much more than the guess needs no help. */
    double *lambda = &plan->prior.lambda;
    if (request->choose_lambda)
        *lambda = fmax(*lambda, fmin(*lambda, guess) * hbip_caution(plan));
    free(values);
    return status;
}
