#include "camera_doubts.h"

#include <math.h>

/* Texture over variance. Noise that was smoothed by a pixel gives 350. */
static const double specimen_smoothness = 1000;
/* The lowest decile of the variances over their median. Smoothed noise stays above 0.17. */
static const double least_evenness = 0.13;
/* The share of the patches that stands for the ground, and how much rougher others of it are. */
static const double ground_share = 0.02, ground_spread = 4;
/* In photons squared. A quieter ground is rare in a camera. */
static const double quiet_ground = 0.01;
/* Texture over variance, which is 1 in white noise. Spots of sigma half a pixel give 2.6. */
static const double spot_smoothness = 1.8;
/* Relative to the variance of rounding. */
static const double rounding_allowance = 2, hidden_texture = 4;

static double texture_quantile(const hbip_noise_fit *fit, double fraction)
{
    for (size_t i = 0; i < fit->patches.count; i++)
        fit->scratch[i] = fit->patches.patch[i].texture;
    return hbip_sort_quantile(fit->scratch, fit->patches.count, fraction);
}

bool hbip_is_smooth_specimen(const hbip_noise_fit *fit, hbip_variance_line line)
{
    const size_t count = fit->patches.count;
    const hbip_patch *patch = fit->patches.patch;
    if (texture_quantile(fit, 0.25) < specimen_smoothness * fit->typical)
        return false;
    for (size_t i = 0; i < count; i++)
        fit->scratch[i] = patch[i].variance / hbip_patch_scale(fit, line, &patch[i]);
    const double median = hbip_sort_quantile(fit->scratch, count, 0.5);
    return fit->scratch[count / 10] < least_evenness * median;
}

bool hbip_drop_spots(hbip_noise_fit *fit, hbip_variance_line line)
{
    hbip_patches *patches = &fit->patches;
    const double limit = ground_spread * texture_quantile(fit, ground_share);
    hbip_patch ground = {0};
    size_t count = 0, smooth = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const hbip_patch *patch = &patches->patch[i];
        if (patch->texture > limit) {
            smooth += patch->texture > spot_smoothness * patch->variance;
            continue;
        }
        ground.texture += patch->texture;
        ground.variance += patch->variance;
        count++;
    }
    const double variance = ground.variance / (double)count;
    const bool quiet = variance < quiet_ground * line.slope * line.slope;
    const bool white = ground.texture < spot_smoothness * ground.variance;
    if (!quiet || !white || 2 * smooth <= patches->count - count)
        return false;
    count = 0;
    for (size_t i = 0; i < patches->count; i++)
        if (patches->patch[i].texture <= limit)
            patches->patch[count++] = patches->patch[i];
    patches->count = count;
    fit->typical = variance;
    return true;
}

/* The step of rounded values, which many patches share. 0 if they share none. */
static double common_quantum(const hbip_noise_fit *fit)
{
    const size_t count = fit->patches.count;
    for (size_t i = 0; i < count; i++)
        fit->scratch[i] = fit->patches.patch[i].quantum;
    const double quantum = hbip_sort_quantile(fit->scratch, count, 0.25);
    return fit->scratch[0] > 0.99 * quantum ? quantum : 0;
}

bool hbip_sees_only_rounding(const hbip_noise_fit *fit)
{
    const double rounding = pow(common_quantum(fit), 2) / 12;
    return fit->typical < rounding_allowance * rounding &&
           texture_quantile(fit, 0.25) > hidden_texture * rounding;
}
