#include "self_tuning.h"

#include "crop.h"
#include "memory.h"
#include "split.h"
#include "start.h"

#include <stdlib.h>

/* With fewer pixels to score, the first guess is the better bet. */
enum { FEWEST_SCORED = 50 };
enum { SMALL_CROP = 256 * 256 };

/* Rough solves rank the settings well enough, but leave the choice uncertain by a fifth. Where they
   are cheap, without transforms or on a small crop, they go further. */
static hbip_control control_of(const hbip_plan *plan, hbip_shape crop, hbip_monitor monitor)
{
    const bool cheap = !plan->psf.values || hbip_voxels(crop) <= SMALL_CROP;
    return cheap ? (hbip_control){60, 0.01, monitor} : (hbip_control){15, 0.05, monitor};
}

typedef struct {
    const float *fitted;
    hbip_data_term score;
    double noise_growth; /* Of the variance; 0 if there is too little to score. */
} split;

/* Without a blur, a held-out pixel would score inpainting instead of denoising. It still serves
   where the noise is correlated, as that cannot be imitated. */
static split split_crop(const hbip_plan *plan, hbip_shape guard, hbip_volume crop, float *parts)
{
    const size_t count = hbip_voxels(crop.shape);
    float *held_out = parts + count;
    split result = {parts, plan->data, 1};
    const bool blurred = hbip_voxels(plan->psf.shape) > 1;
    if (blurred || guard.z + guard.y + guard.x > 0) {
        memcpy(parts, crop.values, count * sizeof *parts);
        if (hbip_hold_out(crop.shape, guard, parts, held_out) < FEWEST_SCORED)
            result.noise_growth = 0;
    } else {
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
    *trial = (hbip_trial){{data.score, request->choose_lambda, request->choose_eta,
                           control_of(plan, crop.shape, request->monitor)},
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

static hbip_status tune_on(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume crop,
                           float *parts, hbip_restoration *restoration, hbip_error *error)
{
    hbip_trial trial;
    hbip_status status = hbip_trial_begin(plan, request, crop, parts, restoration, &trial, error);
    if (trial.noise_growth == 0)
        return status;
    hbip_problem *problem = &restoration->problem;
    if (status == HBIP_OK)
        status =
            hbip_tune(restoration->solver, &problem->penalty, &trial.tuning, restoration->u, error);
    problem->data.values = crop.values;
    if (request->choose_lambda)
        problem->penalty.lambda /= trial.noise_growth;
    plan->prior.lambda = problem->penalty.lambda;
    plan->prior.eta = problem->penalty.eta;
    return status;
}

hbip_status hbip_tune_plan(hbip_plan *plan, const hbip_tuning_request *request, hbip_volume volume,
                           hbip_restoration *warm, hbip_error *error)
{
    hbip_window crop;
    hbip_status status = hbip_crop_choose(volume, &crop, error);
    if (status != HBIP_OK)
        return status;
    const size_t count = hbip_voxels(crop.inner);
    const bool whole = count == hbip_voxels(volume.shape);
    float *parts = hbip_allocate((whole ? 2 : 3) * count, sizeof *parts);
    if (!parts)
        return hbip_out_of_memory(error);
    if (!whole) {
        hbip_crop_copy(volume, &crop, parts + 2 * count);
        volume = (hbip_volume){parts + 2 * count, crop.inner};
    }
    status = tune_on(plan, request, volume, parts, warm, error);
    if (!whole)
        hbip_restoration_release(warm);
    free(parts);
    return status;
}
