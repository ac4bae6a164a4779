#include "camera_patches.h"

#include "memory.h"
#include "parallel.h"
#include "quantile.h"
#include "random.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { BATCH = HBIP_PATCH_BATCH, SIDE = HBIP_PATCH_SIDE, CLASSES = HBIP_LEVEL_CLASSES };
enum {
    MOST_WIDE = 6144,
    MOST_SMALL = 1 << 15,
    MOST_OVERLAP = 6,
    ENOUGH_PATCHES = 500,
    ENOUGH_PER_PIXEL = 40,
    CLASS_SAMPLES = 512
};

/* The most that an edge puts in the corner, relative to the variance of the pixels. */
static const double step_leak = 0.03;

/* Tried in turn. The small ones are for images with many missing pixels, and say less each. */
static const hbip_shape extents[] = {{{HBIP_PATCH_DEPTH, SIDE, SIDE}},
                                     {{1, SIDE, SIDE}},
                                     {{1, 6, 6}},
                                     {{1, 5, 5}},
                                     {{1, 4, 4}},
                                     {{1, 3, 3}},
                                     {{1, 2, 2}},
                                     {{1, 1, 3}},
                                     {{1, 1, 2}}};
enum { EXTENTS = sizeof extents / sizeof *extents, TINY_EXTENT = 5 /* 3 x 3 */ };

typedef struct {
    const float *image;
    hbip_shape shape;
    double brightest;
    hbip_patch_layout layout;
    hbip_patch_reading *readings;
} survey;

static void read_batch(void *context, size_t batch, int thread, double *sums)
{
    (void)thread;
    (void)sums;
    const survey *s = context;
    const float *corners[BATCH];
    for (size_t p = 0; p < BATCH; p++) {
        hbip_shape at;
        for (size_t a = 0; a < HBIP_AXES; a++)
            at.along[a] = hbip_random_bits(HBIP_AXES * (batch * BATCH + p) + a) %
                          (s->shape.along[a] - s->layout.extent.along[a] + 1);
        corners[p] = s->image + hbip_index(s->shape, at.z, at.y, at.x);
    }
    hbip_patch_read(&s->layout, corners, s->shape, s->brightest, s->readings + batch * BATCH);
}

/* Sparse photons repeat values too, but they fill the corner as much as any other degree. */
static bool is_step(const hbip_patch_reading *reading, size_t size)
{
    return 3 * (size_t)(reading->repeats - 1) > size &&
           reading->variance < step_leak * reading->contrast;
}

/* Moves the readings that serve to the front. Returns how many were complete. */
static size_t sift(hbip_patches *patches, size_t places, size_t size)
{
    size_t complete = 0;
    for (const hbip_patch_reading *r = patches->readings; r < patches->readings + places; r++) {
        complete += isfinite(r->mean) != 0;
        if (!isfinite(r->mean) || r->repeats == size)
            continue;
        if (is_step(r, size))
            patches->steps++;
        else if (r->saturated <= 1 + size / 16)
            patches->readings[patches->count++] = *r;
    }
    return complete;
}

static double common_quantum(const hbip_patches *patches)
{
    double least = INFINITY;
    for (size_t i = 0; i < patches->count; i++)
        least = patches->readings[i].quantum < least ? patches->readings[i].quantum : least;
    size_t sharing = 0;
    for (size_t i = 0; i < patches->count; i++)
        sharing += 0.99 * patches->readings[i].quantum < least;
    return 4 * sharing > patches->count ? least : 0;
}

static size_t class_of(const double *bounds, double level)
{
    size_t index = 0;
    for (size_t step = CLASSES / 2; step > 0; step /= 2)
        index += step * (level > bounds[index + step]);
    return index;
}

/* A counting sort. The readings are in random order, so the first ones are a sample. */
static void group_by_level(hbip_patches *patches)
{
    const hbip_patch_reading *readings = patches->readings;
    const size_t sampled = hbip_smaller(patches->count, CLASS_SAMPLES);
    double bounds[CLASSES] = {0};
    for (size_t i = 0; i < sampled; i++)
        patches->scratch[i] = readings[i].mean;
    for (size_t k = 1; k < CLASSES && sampled > 0; k++)
        bounds[k] = hbip_quantile(patches->scratch, sampled, (double)k / CLASSES);
    for (size_t i = 0; i < patches->count; i++)
        patches->first[class_of(bounds, readings[i].mean) + 1]++;
    size_t next[CLASSES];
    for (size_t k = 0; k < CLASSES; k++) {
        next[k] = patches->first[k];
        patches->first[k + 1] += patches->first[k];
    }
    for (const hbip_patch_reading *r = readings; r < readings + patches->count; r++)
        patches->patch[next[class_of(bounds, r->mean)]++] =
            (hbip_patch){r->mean, r->variance, r->texture, &r->lines};
}

/* Fills empty patches. `enough` says whether enough were complete. */
static hbip_status sample(survey *s, hbip_patches *patches, bool *enough, hbip_error *error)
{
    const size_t disjoint = hbip_voxels(s->shape) / s->layout.size;
    const size_t most = s->layout.size < (size_t)SIDE * SIDE ? MOST_SMALL : MOST_WIDE;
    const size_t places = hbip_smaller(most, MOST_OVERLAP * disjoint);
    const size_t room = hbip_round_up(places, BATCH);
    patches->patch = hbip_allocate(room, sizeof *patches->patch);
    patches->scratch = hbip_allocate(room, sizeof *patches->scratch);
    patches->readings = hbip_allocate(room, sizeof *patches->readings);
    patches->freedom = s->layout.corner_size;
    patches->overlap = 1 + (double)places / (double)disjoint;
    if (!patches->patch || !patches->scratch || !patches->readings)
        return hbip_out_of_memory(error);
    s->readings = patches->readings;
    hbip_for_tasks(room / BATCH, hbip_threads(), read_batch, s, 0, NULL);
    /* The smallest patches take slopes for noise, so a few larger ones are better than many. */
    const size_t wanted = hbip_smaller(ENOUGH_PATCHES, ENOUGH_PER_PIXEL * s->layout.size);
    *enough = sift(patches, places, s->layout.size) > hbip_smaller(wanted, places / 4);
    patches->quantum = common_quantum(patches);
    group_by_level(patches);
    return HBIP_OK;
}

hbip_status hbip_patches_measure(const float *image, hbip_shape shape, double brightest,
                                 hbip_patch_size size, hbip_patches *patches, hbip_error *error)
{
    *patches = (hbip_patches){0};
    hbip_status status = HBIP_OK;
    bool enough = false;
    for (size_t i = size == HBIP_TINY_PATCHES ? TINY_EXTENT : 0; i < EXTENTS && !enough && !status;
         i++) {
        survey s = {image, shape, brightest, .layout = hbip_patch_layout_of(extents[i], shape)};
        hbip_patches_release(patches);
        status = sample(&s, patches, &enough, error);
    }
    return status;
}

void hbip_patches_release(hbip_patches *patches)
{
    free(patches->patch);
    free(patches->scratch);
    free(patches->readings);
    *patches = (hbip_patches){0};
}
