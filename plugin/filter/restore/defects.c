#include "defects.h"

#include "extremes.h"
#include "memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More hot pixels than this share mean that the camera or the PSF is not as assumed. */
static const double most_hot = 0.01;
/* In widths of the PSF. Its rim says nothing about the middle of a wider saturated region. */
static const double widest_spot = 2.7;

static const char *const answers[] = {"no", "yes", NULL};

const hbip_parameter hbip_defect_parameters[] = {
    {"saturation", HBIP_NUMBER, offsetof(hbip_defect_settings, saturation), .default_text = "auto",
     .minimum = -INFINITY, .maximum = INFINITY, .unit = "counts",
     .help = "Pixels at or above this level count as missing. Auto takes a channel's highest value "
             "if pixels pile up there."},
    {"keep-saturated", HBIP_CHOICE, offsetof(hbip_defect_settings, keep_saturated),
     .default_text = "no", .choices = answers, .help = "Take saturated pixels as data."},
    {"keep-hot-pixels", HBIP_CHOICE, offsetof(hbip_defect_settings, keep_hot), .default_text = "no",
     .choices = answers,
     .help = "Take pixels as data even if they are too sharp for the PSF and the noise."},
    {0}};

hbip_defects hbip_defects_find_level(hbip_defect_settings *settings, const hbip_image *input,
                                     size_t channel)
{
    if (settings->keep_saturated)
        return (hbip_defects){0};
    const hbip_volume first = hbip_volume_of(input, 0, channel);
    const size_t length = hbip_voxels(first.shape);
    if (isnan(settings->saturation))
        settings->saturation = hbip_saturation_level((hbip_value_runs){
            first.values, length, input->geometry.frames, length * input->geometry.channels});
    return (hbip_defects){.saturates = !isnan(settings->saturation),
                          .level = (float)settings->saturation};
}

/* The mean of the values on either side of the centre, over the centre's. */
static double spill_along(const hbip_psf *psf, int axis)
{
    const float *centre = psf->values + hbip_voxels(psf->shape) / 2;
    const size_t stride = axis == HBIP_X ? 1 : psf->shape.x;
    return psf->shape.along[axis] > 1 ? (*(centre - stride) + centre[stride]) / (2 * *centre) : 0;
}

void hbip_defects_expect(hbip_defects *defects, const hbip_defect_settings *settings,
                         const hbip_camera *camera, const hbip_psf *psf)
{
    const double width = fmin(hbip_psf_width(psf, HBIP_Y), hbip_psf_width(psf, HBIP_X));
    defects->area_side = (unsigned char)fmin(ceil(widest_spot * width), UCHAR_MAX);
    if (!settings->keep_hot)
        defects->hot =
            hbip_hot_test_for(camera, fmin(spill_along(psf, HBIP_Y), spill_along(psf, HBIP_X)));
}

static bool hide(hbip_observation *seen, size_t index)
{
    if (!seen->copy) {
        const size_t voxels = hbip_voxels(seen->volume.shape);
        seen->copy = hbip_allocate(voxels, sizeof *seen->copy);
        if (!seen->copy)
            return false;
        memcpy(seen->copy, seen->volume.values, voxels * sizeof *seen->copy);
        seen->volume.values = seen->copy;
    }
    seen->copy[index] = NAN;
    return true;
}

/* False if memory ran out. */
static bool hide_saturated(const hbip_defects *defects, hbip_observation *seen,
                           hbip_defect_count *count)
{
    const hbip_shape shape = seen->volume.shape;
    const size_t area = shape.y * shape.x;
    unsigned char *marks = hbip_allocate(area, sizeof *marks);
    size_t *scratch = hbip_allocate(area, sizeof *scratch);
    bool done = marks && scratch;
    for (size_t z = 0; done && z < shape.z; z++) {
        if (hbip_find_extremes(seen->volume.values + z * area, area).highest < defects->level)
            continue;
        hbip_mark_saturation(seen->volume.values + z * area, shape, defects->level,
                             defects->area_side, marks, scratch);
        for (size_t i = 0; done && i < area; i++) {
            count->kept += marks[i] == HBIP_SATURATED_AREA;
            count->saturated += marks[i] == HBIP_SATURATED_SPOT;
            done = marks[i] != HBIP_SATURATED_SPOT || hide(seen, z * area + i);
        }
    }
    free(marks);
    free(scratch);
    return done;
}

/* 0 if there are too many to believe, or if they are all that the image shows. */
static size_t count_hot(const hbip_hot_test *test, hbip_volume volume)
{
    const size_t voxels = hbip_voxels(volume.shape);
    size_t count = 0;
    bool varied = false;
    float plain = NAN;
    for (size_t i = 0; i < voxels; i++) {
        const size_t hot = hbip_next_hot_pixel(test, volume.values, volume.shape, i);
        for (; i < hot && !varied; i++)
            if (isfinite(volume.values[i])) {
                varied = !isnan(plain) && volume.values[i] != plain;
                plain = volume.values[i];
            }
        count += hot < voxels;
        i = hot;
    }
    return varied && (double)count <= most_hot * (double)voxels ? count : 0;
}

static hbip_status give_up(hbip_observation *observation, hbip_error *error)
{
    free(observation->copy);
    observation->copy = NULL;
    return hbip_out_of_memory(error);
}

hbip_status hbip_defects_hide(const hbip_defects *defects, hbip_observation *observation,
                              hbip_defect_count *count, hbip_error *error)
{
    const hbip_volume *seen = &observation->volume;
    const size_t voxels = hbip_voxels(seen->shape);
    if (defects->saturates && !hide_saturated(defects, observation, count))
        return give_up(observation, error);
    if (defects->hot.spill == 0 || count_hot(&defects->hot, *seen) == 0)
        return HBIP_OK;
    for (size_t i = 0;
         (i = hbip_next_hot_pixel(&defects->hot, seen->values, seen->shape, i)) < voxels; i++) {
        if (!hide(observation, i))
            return give_up(observation, error);
        count->hot++;
    }
    return HBIP_OK;
}

hbip_status hbip_defects_hide_gross(const hbip_defect_settings *settings, const hbip_camera *camera,
                                    hbip_observation *observation, hbip_error *error)
{
    if (settings->keep_hot)
        return HBIP_OK;
    const hbip_defects gross = {.hot = hbip_gross_hot_test(camera)};
    return hbip_defects_hide(&gross, observation, &(hbip_defect_count){0}, error);
}

void hbip_defects_report(const hbip_defects *defects, hbip_defect_count count, size_t channel,
                         const hbip_geometry *geometry, hbip_context *context)
{
    if (count.kept)
        hbip_notice(context,
                    "areas that are saturated at %g are too wide to fill in, and stay too dark",
                    defects->level);
    char where[48] = "";
    if (geometry->channels > 1)
        (void)snprintf(where, sizeof where, "channel %zu: ", channel + 1);
    char line[160];
    (void)snprintf(line, sizeof line, "%spixels that are saturated at %g count as missing", where,
                   defects->level);
    hbip_tally(context, channel, "saturated-pixels", count.saturated, line);
    (void)snprintf(line, sizeof line, "%shot pixels, too sharp for the PSF, count as missing",
                   where);
    hbip_tally(context, channel, "hot-pixels", count.hot, line);
}
