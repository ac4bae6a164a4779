#include "camera_doubts.h"

#include "quantile.h"

/* Texture over variance. Noise that was smoothed by a pixel gives 350. */
static const double specimen_smoothness = 1000;
/* The lowest decile of the variances over their median. Smoothed noise stays above 0.17. */
static const double least_evenness = 0.13;
/* Relative to the variance of rounding. */
static const double rounding_allowance = 2, hidden_texture = 4;

/* The lower quartile of the textures. */
static double plain_texture(const hbip_noise_fit *fit)
{
    const hbip_variance_line none = {0};
    return hbip_texture_quantile(fit, none, 0.25) * hbip_patch_scale(fit, none, fit->patches.patch);
}

bool hbip_is_smooth_specimen(const hbip_noise_fit *fit, hbip_variance_line line)
{
    const hbip_patches *patches = &fit->patches;
    if (plain_texture(fit) < specimen_smoothness * fit->typical)
        return false;
    for (size_t i = 0; i < patches->count; i++)
        patches->scratch[i] =
            patches->patch[i].variance / hbip_patch_scale(fit, line, &patches->patch[i]);
    const double median = hbip_quantile(patches->scratch, patches->count, 0.5);
    return hbip_quantile(patches->scratch, patches->count, 0.1) < least_evenness * median;
}

bool hbip_sees_only_rounding(const hbip_noise_fit *fit)
{
    const double rounding = fit->patches.quantum * fit->patches.quantum / 12;
    return fit->typical < rounding_allowance * rounding &&
           plain_texture(fit) > hidden_texture * rounding;
}
