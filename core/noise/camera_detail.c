#include "camera_detail.h"

#include "quantile.h"

#include <math.h>

/* At the bright places. With fewer, spots and photons scatter the variances alike. */
static const double few_photons = 6;
/* The correlation of neighbours that spots of sigma half a pixel exceed. */
static const double spot_correlation = 0.1;
/* The fall within the corner that spots of sigma 0.8 exceed, once they outweigh the noise. */
static const double spot_fall = 0.3;
/* Twice the standard error of those two in a single patch. */
static const double correlation_by_chance = 0.45, fall_by_chance = 1.2;
/* Texture over variance in the plainest tiny patches. White noise gives 0.2 to 0.35. */
static const double white_texture = 0.6;
/* No specimen that is sharp enough to reach the corner gives this much. */
static const double smoothed_correlation = 0.5;
/* How much more the corner may hold in rough patches than in plain ones, and in standard errors. */
static const double harmless_rise = 0.15, significance = 4;
/* In the variances of the line, which gives such patches no weight. They hold hot pixels. */
static const double gross_outlier = 8;
/* Of the tiny patches. More would hold detail, and fewer would say too little. */
static const double plain_share = 0.04;
/* In standard errors: how far a class of plain patches may lie above the line. */
static const double class_tolerance = 2;
enum { FEWEST_PLAIN = 16 };

/* The bright patches, which decide the slope. Of the two axes in the plane the whiter one counts,
   as a scanner smears along one. */
typedef struct {
    double level, correlation;
    double fall;    /* How much less the corner's top degree holds than all of it, as a share. */
    double patches; /* Independent ones. */
} highlights;

static highlights find_highlights(const hbip_patches *patches, double dark)
{
    double total = 0, squares = 0, level = 0, lagged[HBIP_AXES] = {0}, top[HBIP_AXES] = {0};
    for (const hbip_patch *p = patches->patch; p < patches->patch + patches->count; p++) {
        const hbip_line_moments *wide = p->lines->wide, *narrow = p->lines->narrow;
        if (wide[HBIP_Y].corner == 0 || wide[HBIP_X].corner == 0)
            continue;
        const double weight = (p->mean - dark) * (p->mean - dark);
        total += weight;
        squares += weight * weight;
        level += weight * p->mean;
        for (int a = HBIP_Y; a <= HBIP_X; a++) {
            lagged[a] += weight * wide[a].lagged / wide[a].power;
            top[a] += weight * HBIP_CORNER_DEGREES * narrow[a].corner / wide[a].corner;
        }
    }
    if (squares == 0)
        return (highlights){.level = dark};
    return (highlights){level / total, fmin(lagged[HBIP_Y], lagged[HBIP_X]) / total,
                        1 - fmax(top[HBIP_Y], top[HBIP_X]) / total,
                        total * total / squares / patches->overlap};
}

/* Noise in the corner is independent of the texture, so patches of one level agree on it. */
static bool rises_with_texture(const hbip_noise_fit *fit, hbip_variance_line line)
{
    const hbip_patches *patches = &fit->patches;
    double plain = 0, rough = 0, plain_count = 0, rough_count = 0;
    for (size_t k = 0; k < HBIP_LEVEL_CLASSES; k++) {
        const hbip_patch *patch = patches->patch + patches->first[k];
        const size_t count = patches->first[k + 1] - patches->first[k];
        if (count == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            patches->scratch[i] = patch[i].texture / hbip_patch_scale(fit, line, &patch[i]);
        const double plain_limit = hbip_quantile(patches->scratch, count, 0.25);
        const double rough_limit = hbip_quantile(patches->scratch, count, 0.8);
        for (size_t i = 0; i < count; i++) {
            const double scale = hbip_patch_scale(fit, line, &patch[i]);
            const double texture = patch[i].texture / scale;
            if (patch[i].variance > gross_outlier * scale)
                continue;
            const bool is_plain = texture <= plain_limit;
            const bool is_rough = !is_plain & (texture <= rough_limit);
            plain += is_plain * patch[i].variance / scale;
            rough += is_rough * patch[i].variance / scale;
            plain_count += is_plain;
            rough_count += is_rough;
        }
    }
    if (plain_count == 0 || rough_count == 0)
        return false;
    const double error =
        sqrt(2 * patches->overlap / (double)patches->freedom * (1 / plain_count + 1 / rough_count));
    return rough / rough_count >
           (1 + fmax(harmless_rise, significance * error)) * plain / plain_count;
}

hbip_detail hbip_find_detail(const hbip_noise_fit *fit, hbip_variance_line line,
                             const double correlation[HBIP_AXES], double excess)
{
    const highlights bright = find_highlights(&fit->patches, line.origin);
    if (bright.patches == 0)
        return HBIP_NO_DETAIL;
    const double chance = 1 / sqrt(bright.patches);
    if (hbip_variance_at(line, bright.level) < few_photons * excess * line.slope * line.slope) {
        /* Sharp spots resemble large photons, but a photon stays in its pixel or its row. */
        if (bright.correlation > fmax(spot_correlation, correlation_by_chance * chance))
            return HBIP_DETAIL;
    } else if (fmax(correlation[HBIP_Y], correlation[HBIP_X]) < smoothed_correlation &&
               rises_with_texture(fit, line)) {
        return HBIP_DETAIL;
    }
    return bright.fall > fmax(spot_fall, fall_by_chance * chance) ? HBIP_DETAIL_OR_SMOOTHING
                                                                  : HBIP_NO_DETAIL;
}

static hbip_patch pool_plainest(const hbip_patch *patch, size_t count, size_t wanted,
                                double *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = patch[i].texture;
    const double limit = hbip_select(scratch, count, wanted - 1);
    double mean = 0, variance = 0, texture = 0, pooled = 0;
    for (size_t i = 0; i < count; i++)
        if (patch[i].texture <= limit) {
            mean += patch[i].mean;
            variance += patch[i].variance;
            texture += patch[i].texture;
            pooled++;
        }
    return (hbip_patch){
        .mean = mean / pooled, .variance = variance / pooled, .texture = texture / pooled};
}

static void pool_classes(hbip_patches *patches)
{
    const size_t class_size = patches->count / HBIP_LEVEL_CLASSES;
    const size_t wanted = hbip_larger(hbip_smaller(FEWEST_PLAIN, 1 + class_size / 2),
                                      (size_t)(plain_share * (double)class_size));
    patches->count = patches->steps = 0;
    patches->freedom = wanted;
    for (size_t k = 0; k < HBIP_LEVEL_CLASSES; k++) {
        const size_t count = patches->first[k + 1] - patches->first[k];
        if (count < wanted)
            continue;
        const hbip_patch pooled =
            pool_plainest(patches->patch + patches->first[k], count, wanted, patches->scratch);
        if (pooled.variance > 0)
            patches->patch[patches->count++] = pooled;
    }
}

/* False if all classes stay, or if none would. */
static bool drop_above(hbip_patches *patches, hbip_variance_line line)
{
    const double most = 1 + class_tolerance * sqrt(2 / (double)patches->freedom);
    size_t kept = 0;
    for (const hbip_patch *p = patches->patch; p < patches->patch + patches->count; p++)
        if (p->variance <= most * hbip_variance_at(line, p->mean))
            patches->patch[kept++] = *p;
    if (kept == 0 || kept == patches->count)
        return false;
    patches->count = kept;
    return true;
}

void hbip_keep_plainest(hbip_noise_fit *fit)
{
    hbip_patches *patches = &fit->patches;
    pool_classes(patches);
    if (patches->count == 0)
        return;
    hbip_patch quietest = patches->patch[0];
    for (size_t i = 1; i < patches->count; i++)
        if (patches->patch[i].variance < quietest.variance)
            quietest = patches->patch[i];
    fit->typical = quietest.variance;
    /* Noise is seldom less than a photon anywhere, which bounds the gain. */
    const hbip_variance_line steepest = {
        .origin = quietest.mean, .base = 2 * quietest.variance, .slope = sqrt(quietest.variance)};
    drop_above(patches, steepest);
    const hbip_variance_line unknown = {
        .origin = patches->patch[0].mean, .base = NAN, .slope = NAN};
    while (drop_above(patches, hbip_fit_variance(fit, unknown)))
        ;
}

bool hbip_ground_is_white(const hbip_patches *patches)
{
    double texture = 0, variance = 0, classes = 0;
    for (const hbip_patch *p = patches->patch; p < patches->patch + patches->count; p++)
        if (p->mean - patches->patch->mean < sqrt(patches->patch->variance)) {
            texture += p->texture;
            variance += p->variance;
            classes++;
        }
    /* Rounding is white too, and gives a twelfth of a step squared. */
    return texture < white_texture * variance &&
           variance > classes * patches->quantum * patches->quantum / 4;
}
