#include "camera_fit.h"

#include "quantile.h"

enum { ROUNDS = 8, STAGES = 2, QUANTILE_SAMPLES = 1024 };

/* In standard deviations of a patch's variance. */
static const double outlier_limit = 7;
/* In median textures. Beyond it structure is likely to reach the corner. */
static const double texture_limit = 30;
/* In standard errors. */
static const double significance = 4;
/* Weaker correlation is harmless, and stronger is a smooth specimen without noise. */
static const double least_correlation = 0.05, most_correlation = 0.9;

double hbip_texture_quantile(const hbip_noise_fit *fit, hbip_variance_line line, double fraction)
{
    const hbip_patches *patches = &fit->patches;
    const size_t count = hbip_smaller(patches->count, QUANTILE_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        const hbip_patch *patch = &patches->patch[i * patches->count / count];
        patches->scratch[i] = patch->texture / hbip_patch_scale(fit, line, patch);
    }
    return hbip_quantile(patches->scratch, count, fraction);
}

HBIP_INLINE double greater(double a, double b)
{
    return a > b ? a : b;
}

static double outlier_ratio(const hbip_noise_fit *fit)
{
    return 1 + outlier_limit * sqrt(2 / (double)fit->patches.freedom);
}

/* Weighted means of x, the level above the origin, of v, the variance, and of their products. */
typedef struct {
    double weight, x, v, xx, xv;
} regression_sums;

/* Weights taper only past the limits, so that the mean of clean patches is unbiased at any photon
   count. */
HBIP_KERNEL static regression_sums weigh(const hbip_noise_fit *fit, hbip_variance_line line,
                                         double texture)
{
    const double per_outlier = 1 / outlier_ratio(fit), per_texture = 1 / (texture_limit * texture);
    const hbip_patch *patch = fit->patches.patch;
    double total = 0, sx = 0, sv = 0, sxx = 0, sxv = 0;
#pragma omp simd reduction(+ : total, sx, sv, sxx, sxv)
    for (size_t i = 0; i < fit->patches.count; i++) {
        const double x = hbip_above_origin(line, patch[i].mean), v = patch[i].variance;
        const double scale = hbip_patch_scale(fit, line, &patch[i]);
        const double root = scale / (greater(scale, v * per_outlier) *
                                     greater(scale, patch[i].texture * per_texture));
        const double weight = root * root;
        total += weight;
        sx += weight * x;
        sv += weight * v;
        sxx += weight * x * x;
        sxv += weight * x * v;
    }
    return (regression_sums){total, sx / total, sv / total, sxx / total, sxv / total};
}

static double slope_from(regression_sums m, double base)
{
    return m.xx > 0 ? fmax((m.xv - base * m.x) / m.xx, 0) : 0;
}

/* Least squares in the unknowns of `line`, within their bounds. */
static hbip_variance_line solve(const hbip_noise_fit *fit, regression_sums m,
                                hbip_variance_line line)
{
    const double spread = m.xx - m.x * m.x;
    if (isnan(line.slope) && isnan(line.base)) {
        const double freedom = (double)fit->patches.freedom / fit->patches.overlap;
        const bool has_range = spread > 1e-12 * m.xx;
        line.slope = has_range ? fmax((m.xv - m.x * m.v) / spread, 0) : 0;
        line.slope_error = has_range ? sqrt(2 / (freedom * m.weight * spread)) : INFINITY;
        if (!line.signed_base && m.v < line.slope * m.x) {
            line.base = 0;
            line.slope = NAN;
        }
    }
    if (isnan(line.slope))
        line.slope = slope_from(m, line.base);
    if (isnan(line.base))
        line.base = fmax(m.v - line.slope * m.x, line.signed_base ? -INFINITY : 0);
    return line;
}

/* Iteratively reweighted least squares, from a flat line. */
static hbip_variance_line reweight(const hbip_noise_fit *fit, hbip_variance_line given)
{
    hbip_variance_line line = {.origin = given.origin, .base = fit->typical};
    for (int stage = 0; stage < STAGES; stage++) {
        const double texture = hbip_texture_quantile(fit, line, 0.5);
        for (int round = 0; round < ROUNDS; round++)
            line = solve(fit, weigh(fit, line, texture > 0 ? texture : INFINITY), given);
    }
    return line;
}

hbip_variance_line hbip_fit_variance(const hbip_noise_fit *fit, hbip_variance_line given)
{
    given.slope_error = 0;
    const hbip_variance_line line = reweight(fit, given);
    if (line.slope >= significance * line.slope_error)
        return line;
    given.slope = 0;
    return reweight(fit, given);
}

/* Sums the smoothest patches, each in units of its expected variance. Correlated noise is there
   too, whereas the specimen's finest structure is not. Returns their number. */
static double pool_smooth(const hbip_noise_fit *fit, hbip_variance_line line, hbip_patch_lines *sum)
{
    const double texture = hbip_texture_quantile(fit, line, 0.25), outlier = outlier_ratio(fit);
    double count = 0;
    for (size_t i = 0; i < fit->patches.count; i++) {
        const hbip_patch *patch = &fit->patches.patch[i];
        const double scale = hbip_patch_scale(fit, line, patch);
        if (patch->texture / scale > texture || patch->variance / scale > 2 * outlier)
            continue;
        count++;
        for (int a = 0; a < HBIP_AXES; a++) {
            hbip_line_moments_add(&sum->wide[a], patch->lines->wide[a], 1 / scale);
            hbip_line_moments_add(&sum->narrow[a], patch->lines->narrow[a], 1 / scale);
        }
    }
    return count;
}

/* Noise shows the same correlation through either high-pass. Structure shows more through the wide
   one, and the difference stands for what is left of it in the narrow one. */
static double noise_correlation(double narrow, double wide)
{
    return narrow > 0 ? fmax(narrow - fmax(wide - narrow, 0), 0) : narrow;
}

double hbip_fit_correlation(const hbip_noise_fit *fit, hbip_variance_line line,
                            double correlation[HBIP_AXES])
{
    hbip_patch_lines sum = {0};
    const double count = pool_smooth(fit, line, &sum);
    /* So few of the patches are pooled that they overlap little. */
    const double overlap = (1 + fit->patches.overlap) / 2;
    const double pairs = count * (double)fit->patches.freedom / overlap;
    const double least = fmax(least_correlation, significance / sqrt(pairs));
    double excess = 1;
    for (int a = 0; a < HBIP_AXES; a++) {
        const hbip_line_moments narrow = sum.narrow[a], wide = sum.wide[a];
        correlation[a] = 0;
        if (narrow.corner == 0)
            continue;
        const double apparent = narrow.lagged / narrow.power;
        const double found = noise_correlation(apparent, wide.lagged / wide.power);
        if (fabs(found) < least || fabs(apparent) > most_correlation)
            continue;
        correlation[a] = found;
        /* Exact where the correlation is all noise's, and a product of one factor for each axis. */
        excess *= pow(narrow.power / narrow.corner, found / apparent);
    }
    return excess;
}
