#include "frames.h"

#include "filter_bank.h"
#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

enum { ANY_ORDER = -1 };

typedef struct {
    hbip_filter_bank bank;
    int filters;
    int total_order; /* Of the bands that the frame keeps. */
} frame_recipe;

#define SLOPE ((real)(M_SQRT2 / 4))
static const frame_recipe recipes[] = {
    [HBIP_FRAMELET] = {{.taps = {{0.25, 0.5, 0.25}, {-SLOPE, 0, SLOPE}, {-0.25, 0.5, -0.25}},
                        .paired = true},
                       3,
                       ANY_ORDER},
    [HBIP_HAAR] = {{.taps = {{0, 0.5, 0.5}, {0, -0.5, 0.5}}, .periodic = true}, 2, ANY_ORDER},
    [HBIP_GRADIENT] = {{.taps = {{0, 1, 0}, {0, -1, 1}}}, 2, 1},
    [HBIP_HESSIAN] = {{.taps = {{0, 1, 0}, {0, -1, 1}, {1, -2, 1}}}, 3, 2},
    [HBIP_SAMPLES] = {{.taps = {{0, 1, 0}}}, 1, 0},
};

/* Each level but the last starts with a low-pass band that is no output: the next level takes it.
 */
typedef struct {
    hbip_level filters;
    hbip_band band[HBIP_LEVEL_BANDS];
    size_t first_output;
    real *smooth, *smooth_result; /* That band, and what the coarser levels make of it. */
} frame_level;

typedef struct {
    hbip_operator base;
    int levels;
    frame_level level[HBIP_MAX_LEVELS];
    hbip_band band[HBIP_MAX_LEVELS * HBIP_LEVEL_BANDS];
    real *scratch;
} frame;

static double keep_smooth(const void *context, const hbip_block *block)
{
    const frame_level *level = context;
    memcpy(level->smooth + block->first_site, block->values, block->sites * sizeof(real));
    return 0;
}

typedef struct {
    const frame_level *level;
    hbip_rewrite rewrite;
    bool synthesis;
} level_rewrite;

static double rewrite_outputs(const void *context, const hbip_block *block)
{
    const level_rewrite *self = context;
    const frame_level *level = self->level;
    hbip_block outputs = *block;
    outputs.first_band = level->first_output;
    if (level->smooth) {
        if (self->synthesis)
            memcpy(block->values, level->smooth_result + block->first_site,
                   block->sites * sizeof(real));
        outputs.values += block->stride;
        outputs.bands--;
    }
    return outputs.bands ? self->rewrite.apply(self->rewrite.context, &outputs) : 0;
}

/* As hbip_level_stream, over all levels. */
static double stream_levels(const frame *f, const real *input, hbip_rewrite rewrite,
                            hbip_output_mode mode, real *result)
{
    const real *inputs[HBIP_MAX_LEVELS] = {input};
    for (int l = 0; input && l + 1 < f->levels; l++) {
        hbip_level low_pass = f->level[l].filters;
        low_pass.bands = 1;
        hbip_level_stream(&low_pass, inputs[l], (hbip_rewrite){keep_smooth, &f->level[l]}, NULL);
        inputs[l + 1] = f->level[l].smooth;
    }
    double sum = 0;
    for (int l = f->levels - 1; l >= 0; l--) {
        real *target = result && l > 0 ? f->level[l - 1].smooth_result : result;
        if (target && (l > 0 || mode == HBIP_REPLACE))
            hbip_clear(target, f->base.sites * sizeof *target);
        const level_rewrite own = {&f->level[l], rewrite, result != NULL};
        sum += hbip_level_stream(&f->level[l].filters, inputs[l],
                                 (hbip_rewrite){rewrite_outputs, &own}, target);
    }
    return sum;
}

typedef struct {
    size_t sites;
    const real *from; /* Whole bands that fill the blocks, or NULL to copy blocks to `to`. */
    real *to;
} band_copy;

static double copy_bands(const void *context, const hbip_block *block)
{
    const band_copy *copy = context;
    for (size_t b = 0; b < block->bands; b++) {
        const size_t start = (block->first_band + b) * copy->sites + block->first_site;
        real *values = block->values + b * block->stride;
        if (copy->from)
            memcpy(values, copy->from + start, block->sites * sizeof(real));
        else
            memcpy(copy->to + start, values, block->sites * sizeof(real));
    }
    return 0;
}

static hbip_status forward(hbip_operator *self, const real *input, real *output, hbip_error *error)
{
    (void)error;
    const band_copy copy = {.sites = self->sites, .to = output};
    stream_levels((frame *)self, input, (hbip_rewrite){copy_bands, &copy}, HBIP_REPLACE, NULL);
    return HBIP_OK;
}

static hbip_status adjoint(hbip_operator *self, const real *output, real *input, hbip_error *error)
{
    (void)error;
    const band_copy copy = {.sites = self->sites, .from = output};
    stream_levels((frame *)self, NULL, (hbip_rewrite){copy_bands, &copy}, HBIP_REPLACE, input);
    return HBIP_OK;
}

static hbip_status stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                          hbip_output_mode mode, real *result, double *sum, hbip_error *error)
{
    (void)error;
    *sum = stream_levels((frame *)self, input, rewrite, mode, result);
    return HBIP_OK;
}

static void destroy(hbip_operator *self)
{
    frame *f = (frame *)self;
    for (int l = 0; l < f->levels; l++) {
        free(f->level[l].smooth);
        free(f->level[l].smooth_result);
    }
    free(f->scratch);
    free(f);
}

static size_t list_bands(const frame_recipe *recipe, hbip_shape shape, int level, hbip_band *band)
{
    size_t count = 0;
    for (int code = 0; code < HBIP_LEVEL_BANDS; code++) {
        const hbip_band candidate = {level, {code / 9, code / 3 % 3, code % 3}};
        bool exists = true;
        int total = 0;
        for (int axis = 0; axis < HBIP_AXES; axis++) {
            exists &= candidate.order[axis] < (shape.along[axis] > 1 ? recipe->filters : 1);
            total += candidate.order[axis];
        }
        if (exists && (recipe->total_order == ANY_ORDER || recipe->total_order == total))
            band[count++] = candidate;
    }
    return count;
}

static bool add_level(frame *f, const frame_recipe *recipe, hbip_level filters, int index)
{
    frame_level *level = &f->level[index];
    filters.dilation = (size_t)1 << index;
    filters.band = level->band;
    filters.bands = list_bands(recipe, filters.shape, index, level->band);
    level->filters = filters;
    level->first_output = f->base.bands;
    const bool last = index + 1 == f->levels;
    for (size_t b = last ? 0 : 1; b < filters.bands; b++)
        f->band[f->base.bands++] = level->band[b];
    if (last)
        return true;
    level->smooth = hbip_allocate(f->base.sites, sizeof(real));
    level->smooth_result = hbip_allocate(f->base.sites, sizeof(real));
    return level->smooth && level->smooth_result;
}

hbip_status hbip_frame_create(hbip_frame_kind kind, hbip_shape shape, int levels,
                              hbip_operator **result, hbip_error *error)
{
    static const hbip_operator_slots slots = {
        .forward = forward, .adjoint = adjoint, .stream = stream, .destroy = destroy};
    const frame_recipe *recipe = &recipes[kind];
    if (levels < 1 || levels > HBIP_MAX_LEVELS)
        return hbip_fail(error, HBIP_INVALID, "a frame has 1 to %d levels, not %d", HBIP_MAX_LEVELS,
                         levels);
    frame *f = calloc(1, sizeof *f);
    if (!f)
        return hbip_out_of_memory(error);
    f->base = (hbip_operator){
        .slots = &slots, .grid = shape, .sites = hbip_voxels(shape), .band = f->band};
    f->levels = recipe->total_order == ANY_ORDER ? levels : 1;

    hbip_level filters = {.bank = &recipe->bank, .shape = shape, .threads = hbip_threads()};
    filters.scratch_size =
        hbip_scratch_stride(hbip_level_scratch((size_t)1 << (f->levels - 1)), sizeof(real));
    filters.scratch = f->scratch =
        hbip_allocate((size_t)filters.threads * filters.scratch_size, sizeof(real));
    bool allocated = f->scratch != NULL;
    for (int l = 0; l < f->levels; l++)
        allocated = allocated && add_level(f, recipe, filters, l);
    if (!allocated) {
        destroy(&f->base);
        return hbip_out_of_memory(error);
    }
    *result = &f->base;
    return HBIP_OK;
}
