#include "camera_fit.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 8, STAGES = 2 };

/* In typical variances. Keeps nearly noiseless patches from taking all the weight. */
static const double weight_floor = 0.25;
/* In standard deviations of a patch's variance. */
static const double outlier_limit = 7;
/* In median textures. Beyond it structure is likely to reach the corner. */
static const double texture_limit = 30;
/* In standard errors. */
static const double significance = 4;
/* Weaker correlation is harmless, and stronger is a smooth specimen without noise. */
static const double least_correlation = 0.05, most_correlation = 0.9;

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double hbip_sort_quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare);
    return values[(size_t)(fraction * (double)(count - 1) + 0.5)];
}

static double above_origin(hbip_variance_line line, double level)
{
    return level > line.origin ? level - line.origin : 0;
}

double hbip_variance_at(hbip_variance_line line, double level)
{
    const double variance = line.base + line.slope * above_origin(line, level);
    return variance > 0 ? variance : 0;
}

double hbip_patch_scale(const hbip_noise_fit *fit, hbip_variance_line line, const hbip_patch *patch)
{
    return hbip_variance_at(line, patch->mean) + weight_floor * fit->typical;
}

static double texture_quantile(const hbip_noise_fit *fit, hbip_variance_line line, double fraction)
{
    const hbip_patch *patch = fit->patches.patch;
    for (size_t i = 0; i < fit->patches.count; i++)
        fit->scratch[i] = patch[i].texture / hbip_patch_scale(fit, line, &patch[i]);
    return hbip_sort_quantile(fit->scratch, fit->patches.count, fraction);
}

/* 1 up to the limit, so that the mean of clean patches is unbiased at any photon count. */
static double taper(double value, double limit)
{
    return value <= limit ? 1 : limit * limit / (value * value);
}

static double outlier_ratio(const hbip_noise_fit *fit)
{
    return 1 + outlier_limit * sqrt(2 / (double)fit->patches.freedom);
}

/* Weighted means of x, the level above the origin, of v, the variance, and of their products. */
typedef struct {
    double weight, x, v, xx, xv;
} regression_sums;

static regression_sums weigh(const hbip_noise_fit *fit, hbip_variance_line line, double texture)
{
    const double outlier = outlier_ratio(fit);
    regression_sums sum = {0};
    for (size_t i = 0; i < fit->patches.count; i++) {
        const hbip_patch *patch = &fit->patches.patch[i];
        const double precision = 1 / hbip_patch_scale(fit, line, patch);
        const double x = above_origin(line, patch->mean), v = patch->variance;
        const double weight = precision * precision * taper(v * precision, outlier) *
                              taper(patch->texture * precision, texture_limit * texture);
        sum.weight += weight;
        sum.x += weight * x;
        sum.v += weight * v;
        sum.xx += weight * x * x;
        sum.xv += weight * x * v;
    }
    const double total = sum.weight;
    return (regression_sums){total, sum.x / total, sum.v / total, sum.xx / total, sum.xv / total};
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
        const double texture = texture_quantile(fit, line, 0.5);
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
static double pool_smooth(const hbip_noise_fit *fit, hbip_variance_line line, hbip_patch *sum)
{
    const double texture = texture_quantile(fit, line, 0.25), outlier = outlier_ratio(fit);
    double count = 0;
    for (size_t i = 0; i < fit->patches.count; i++) {
        const hbip_patch *patch = &fit->patches.patch[i];
        const double scale = hbip_patch_scale(fit, line, patch);
        if (patch->texture / scale > texture || patch->variance / scale > 2 * outlier)
            continue;
        count++;
        for (int a = 0; a < HBIP_AXES; a++) {
            hbip_line_moments_add(&sum->wide[a], patch->wide[a], 1 / scale);
            hbip_line_moments_add(&sum->narrow[a], patch->narrow[a], 1 / scale);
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
    hbip_patch sum = {0};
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
