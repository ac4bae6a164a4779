#include "camera.h"

#include "camera_detail.h"
#include "camera_doubts.h"
#include "camera_levels.h"
#include "memory.h"
#include "quantile.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In photons. The noise cannot tell read noise from a lower offset. */
static const double usual_read_noise = 1.4;
/* In photons: the noise of the ground between spots. In that noise: the span of its levels. */
static const double usual_ground_noise = 4, ground_range = 12;
/* In standard deviations: how far noise takes the darkest pair of pixels below its level. */
static const double pair_allowance = 2;
/* The relative error of the gain at which an extrapolated offset is half trusted. */
static const double doubtful_gain = 0.15;
/* In typical variances. Keeps an estimated variance positive at the offset. */
static const double least_variance = 1e-3;
/* Relative to the range of levels; below the rounding of 16-bit data. */
static const double finest_noise = 2e-6;
/* Relative to a given gain. A steeper line is the specimen's. */
static const double steepest_line = 10;
/* The least correlation of neighbours that lets rounding hide the noise. */
static const double hidden_correlation = 0.7;
/* More correlation than this, two pixels apart, is the specimen's. */
static const double specimen_correlation = 0.65;

static double given_or(double given, double estimate)
{
    return isnan(given) ? estimate : given;
}

/* Boxes find wide dark regions in noise, and pairs find narrow ones in clean images. */
static double dark_level(hbip_levels levels, hbip_variance_line line)
{
    const double deviation = sqrt(hbip_variance_at(line, levels.darkest_box));
    const double dark = fmin(levels.darkest_box, levels.darkest_pair + pair_allowance * deviation);
    if (line.base >= 0)
        return dark;
    /* No real level has a negative variance. Noise took the minima there, though by no more than
       it sets them apart. */
    const double noiseless = line.origin - line.base / line.slope;
    return fmax(dark, fmin(noiseless, 2 * levels.darkest_box - levels.darkest_pair));
}

/* The span of levels that the line was fitted to. */
static double fitted_range(const hbip_noise_fit *fit)
{
    const hbip_patches *patches = &fit->patches;
    double bottom = INFINITY;
    for (size_t i = 0; i < patches->count; i++) {
        patches->scratch[i] = patches->patch[i].mean;
        bottom = patches->scratch[i] < bottom ? patches->scratch[i] : bottom;
    }
    return hbip_quantile(patches->scratch, patches->count, 0.995) - bottom;
}

/* Follows the line down from the dark level to where only read noise is left. The further that
   is beyond the fitted range, or the less certain the slope, the less of the way it goes. */
static double choose_offset(const hbip_noise_fit *fit, hbip_variance_line line, double dark,
                            double read_noise)
{
    if (line.slope == 0)
        return dark;
    /* Rounding alone gives half a step to a level that lies between two. */
    const double read =
        given_or(read_noise, fmax(usual_read_noise * line.slope, fit->patches.quantum / 2));
    const double depth = (hbip_variance_at(line, dark) - read * read) / line.slope;
    if (depth <= 0)
        return dark;
    const double trust = 1 / (1 + pow(line.slope_error / (doubtful_gain * line.slope), 4));
    const double range = fitted_range(fit);
    const double offset = dark - trust * fmin(depth, range * range / depth);
    /* No camera has a negative offset, and only an image that was shifted down shows one. */
    return dark >= 0 ? fmax(offset, 0) : offset;
}

/* With an origin below every level, so that it constrains nothing. */
static hbip_variance_line fit_freely(const hbip_noise_fit *fit, hbip_levels levels, double gain)
{
    const hbip_variance_line given = {
        .origin = levels.darkest_pair, .base = NAN, .slope = gain, .signed_base = true};
    return hbip_fit_variance(fit, given);
}

static void fit_camera(const hbip_noise_fit *fit, hbip_levels levels, hbip_camera *camera)
{
    if (isnan(camera->offset)) {
        const hbip_variance_line line = fit_freely(fit, levels, camera->gain);
        camera->offset = choose_offset(fit, line, dark_level(levels, line), camera->read_noise);
    }
    const hbip_variance_line given = {.origin = camera->offset,
                                      .base = camera->read_noise * camera->read_noise,
                                      .slope = camera->gain};
    const hbip_variance_line line = hbip_fit_variance(fit, given);
    camera->gain = line.slope;
    camera->read_noise =
        given_or(camera->read_noise, sqrt(fmax(line.base, least_variance * fit->typical)));
}

static void assume_no_noise(hbip_levels levels, hbip_camera *camera)
{
    *camera = (hbip_camera){.gain = given_or(camera->gain, 0),
                            .offset = given_or(camera->offset, levels.darkest_pair),
                            .read_noise = given_or(camera->read_noise, 0)};
}

/* The median variance, or 0 if edges or the rounding of floats would explain it. */
static double typical_variance(const hbip_noise_fit *fit)
{
    const hbip_patches *patches = &fit->patches;
    if (patches->count <= patches->steps)
        return 0;
    const double unresolved = finest_noise * fitted_range(fit);
    size_t noisy = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const hbip_patch *patch = &patches->patch[i];
        patches->scratch[i] = patch->variance;
        noisy += sqrt(patch->variance) > unresolved + FLT_EPSILON * fabs(patch->mean);
    }
    return 2 * noisy > patches->count ? hbip_quantile(patches->scratch, patches->count, 0.5) : 0;
}

/* What the corners of wide patches hold. */
typedef struct {
    bool noise, only_rounding;
    hbip_detail detail;
} finding;

/* Fills in the correlation, and makes the patches describe the variance of a pixel, not that of the
   corner. */
static finding examine(hbip_noise_fit *fit, hbip_levels levels, hbip_camera *camera)
{
    fit->typical = typical_variance(fit);
    if (fit->typical == 0)
        return (finding){0};
    const hbip_variance_line line = fit_freely(fit, levels, NAN);
    if (hbip_is_smooth_specimen(fit, line))
        return (finding){0};
    finding found = {.noise = true, .only_rounding = hbip_sees_only_rounding(fit)};
    const double excess = hbip_fit_correlation(fit, line, camera->correlation);
    if (camera->gain > 0 && excess * line.slope > steepest_line * camera->gain)
        found.detail = HBIP_DETAIL;
    else if (!found.only_rounding)
        found.detail = hbip_find_detail(fit, line, camera->correlation, excess);
    fit->typical *= excess;
    for (size_t i = 0; i < fit->patches.count; i++)
        fit->patches.patch[i].variance *= excess;
    return found;
}

/* Where only the ground is plain, nothing shows the gain, and a usual one is better than none. NaN
   if the patches span more levels. */
static double gain_of_ground(const hbip_noise_fit *fit, hbip_levels levels)
{
    const double deviation = sqrt(fit->typical);
    const double range = fit->patches.patch[fit->patches.count - 1].mean - levels.darkest_box;
    return range < ground_range * deviation ? deviation / usual_ground_noise : NAN;
}

/* Replaces the patches by tiny ones from between the details, unless those refute the suspicion. */
static hbip_status avoid_detail(const float *image, hbip_shape shape, hbip_levels levels,
                                hbip_detail detail, hbip_noise_fit *fit, hbip_camera *camera,
                                hbip_error *error)
{
    hbip_noise_fit plain = {0};
    const hbip_status status = hbip_patches_measure(image, shape, levels.brightest,
                                                    HBIP_TINY_PATCHES, &plain.patches, error);
    hbip_keep_plainest(&plain);
    if (detail == HBIP_DETAIL || hbip_ground_is_white(&plain.patches)) {
        hbip_patches_release(&fit->patches);
        *fit = plain;
        memset(camera->correlation, 0, sizeof camera->correlation);
        if (isnan(camera->gain) && fit->patches.count > 0)
            camera->gain = gain_of_ground(fit, levels);
    } else {
        hbip_patches_release(&plain.patches);
    }
    return status;
}

static hbip_status measure(const float *image, hbip_shape shape, hbip_camera *camera,
                           bool *only_rounding, hbip_error *error)
{
    const hbip_levels levels = hbip_levels_measure(image, shape);
    hbip_noise_fit fit;
    hbip_status status = hbip_patches_measure(image, shape, levels.brightest, HBIP_WIDE_PATCHES,
                                              &fit.patches, error);
    const finding found = status == HBIP_OK ? examine(&fit, levels, camera) : (finding){0};
    if (found.detail != HBIP_NO_DETAIL)
        status = avoid_detail(image, shape, levels, found.detail, &fit, camera, error);
    if (found.noise && fit.patches.count > 0)
        fit_camera(&fit, levels, camera);
    else
        assume_no_noise(levels, camera);
    hbip_patches_release(&fit.patches);
    *only_rounding = found.only_rounding;
    return status;
}

/* Smoothed noise is whiter in every other row and column, and there it stands above the rounding.
   A Gaussian correlation at two pixels is the fourth power of that at one. Keeps `camera`
   if no such noise is found. */
static hbip_status measure_thinned(const float *image, hbip_shape shape, hbip_camera given,
                                   hbip_camera *camera, hbip_error *error)
{
    const hbip_shape thin = {{shape.z, (shape.y + 1) / 2, (shape.x + 1) / 2}};
    float *values = hbip_allocate(hbip_voxels(thin), sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    for (size_t z = 0; z < thin.z; z++)
        for (size_t y = 0; y < thin.y; y++)
            for (size_t x = 0; x < thin.x; x++)
                values[hbip_index(thin, z, y, x)] = image[hbip_index(shape, z, 2 * y, 2 * x)];
    bool only_rounding = false;
    const hbip_status status = measure(values, thin, &given, &only_rounding, error);
    free(values);
    const double at_two = fmax(given.correlation[HBIP_Y], given.correlation[HBIP_X]);
    if (status != HBIP_OK || only_rounding || at_two > specimen_correlation)
        return status;
    *camera = given;
    camera->correlation[HBIP_Y] = camera->correlation[HBIP_X] =
        fmax(pow(fmax(at_two, 0), 0.25), hidden_correlation);
    return HBIP_OK;
}

hbip_status hbip_camera_estimate(const float *image, hbip_shape shape, hbip_camera *camera,
                                 hbip_error *error)
{
    if (hbip_voxels(shape) == 0)
        return hbip_fail(error, HBIP_INVALID, "the image is empty");
    if (camera->gain < 0 || camera->read_noise < 0)
        return hbip_fail(error, HBIP_INVALID, "the gain and the read noise cannot be negative");
    if (isinf(camera->gain) || isinf(camera->offset) || isinf(camera->read_noise))
        return hbip_fail(error, HBIP_INVALID, "the gain, offset and read noise must be finite");

    const hbip_camera given = *camera;
    bool only_rounding = false;
    const hbip_status status = measure(image, shape, camera, &only_rounding, error);
    return status == HBIP_OK && only_rounding ? measure_thinned(image, shape, given, camera, error)
                                              : status;
}
