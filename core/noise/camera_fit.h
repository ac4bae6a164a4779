/* Fits of the variance and the correlation of the noise to measured patches. */
#ifndef HBIP_CAMERA_FIT_H
#define HBIP_CAMERA_FIT_H

#include "camera_patches.h"
#include "real.h"

#include <stdbool.h>

/* The variance at the level m is base + slope max(m - origin, 0), or 0 if that is negative. */
typedef struct {
    double origin, base, slope;
    bool signed_base;   /* Whether a fitted base may be negative. */
    double slope_error; /* Standard error; 0 if the slope was given. */
} hbip_variance_line;

typedef struct {
    hbip_patches patches; /* At least one. */
    double typical;       /* Their median variance; positive. */
} hbip_noise_fit;

HBIP_INLINE double hbip_above_origin(hbip_variance_line line, double level)
{
    return level > line.origin ? level - line.origin : 0;
}

HBIP_INLINE double hbip_variance_at(hbip_variance_line line, double level)
{
    const double variance = line.base + line.slope * hbip_above_origin(line, level);
    return variance > 0 ? variance : 0;
}

/* The variance that the line gives a patch, raised so that nearly noiseless patches cannot take all
   the weight. */
HBIP_INLINE double hbip_patch_scale(const hbip_noise_fit *fit, hbip_variance_line line,
                                    const hbip_patch *patch)
{
    return hbip_variance_at(line, patch->mean) + 0.25 * fit->typical;
}

/* Of the textures over their patches' scales, from a sample. */
double hbip_texture_quantile(const hbip_noise_fit *fit, hbip_variance_line line, double fraction);

/* Fits those of base and slope that are NaN, robustly. The slope is never negative, and is 0
   unless significant. */
hbip_variance_line hbip_fit_variance(const hbip_noise_fit *fit, hbip_variance_line given);

/* Writes the lag-one correlations, 0 where not significant. Returns the variance of a pixel over
   that of the corner, which correlation deprives of power. */
double hbip_fit_correlation(const hbip_noise_fit *fit, hbip_variance_line line,
                            double correlation[HBIP_AXES]);

#endif
