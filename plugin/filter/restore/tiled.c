#include "tiled.h"

#include "footprint.h"
#include "joint.h"
#include "pace.h"
#include "sample.h"

#include <stdlib.h>

/* In voxels: how far the prior carries the effect of a tile's face, in the plane and along z. */
enum { PRIOR_REACH = 12, PRIOR_DEPTH = 6, HOLE_REACH = 32 };
/* The share of a voxel's light that may fall beyond the overlap, on each side. */
static const double stray_light = 0.02;

/* Past this, a volume is planned from its sample even if it fits as one tile. So the values do not
   depend on how much memory happens to be free. */
enum { LARGEST_UNSAMPLED = 1 << 21 };

static double whole_bytes(const hbip_restore_settings *settings, bool blurred,
                          const hbip_geometry *geometry)
{
    const bool small = hbip_voxels(hbip_volume_shape(geometry)) <= LARGEST_UNSAMPLED;
    const bool needs_whole = settings->theta || settings->sweep.region || settings->sweep.reference;
    return small || needs_whole ? hbip_whole_run_bytes(settings, blurred, geometry) : INFINITY;
}

bool hbip_restores_whole(const hbip_restore_settings *settings, bool blurred,
                         const hbip_geometry *geometry, double usable)
{
    const double bytes = whole_bytes(settings, blurred, geometry);
    return isfinite(bytes) && bytes <= usable;
}

static void apply_mask(const hbip_image *mask, hbip_box box, float *pixels)
{
    if (!mask)
        return;
    const hbip_volume hidden = hbip_volume_of(mask, box.frame, box.channel);
    for (size_t row = 0; row < box.depth * box.height; row++) {
        const size_t z = (box.z + row / box.height) % hidden.shape.z;
        const float *flags =
            hidden.values + hbip_index(hidden.shape, z, box.y + row % box.height, box.x);
        for (size_t x = 0; x < box.width; x++)
            pixels[row * box.width + x] = flags[x] == 0 ? pixels[row * box.width + x] : NAN;
    }
}

typedef struct {
    const hbip_source *source;
    const hbip_image *mask;
} masked_source;

static hbip_status read_masked(void *user, hbip_box box, float *pixels, hbip_error *error)
{
    const masked_source *self = user;
    const hbip_status status = self->source->read(self->source->user, box, pixels, error);
    if (!status)
        apply_mask(self->mask, box, pixels);
    return status;
}

/* The distance along an axis within which all but the stray light stays. */
static size_t reach_of(const hbip_psf *psf, int axis)
{
    const hbip_shape shape = psf->shape;
    const size_t length = shape.along[axis];
    const size_t stride = axis == HBIP_X ? 1 : axis == HBIP_Y ? shape.x : shape.x * shape.y;
    double below = 0, above = 0;
    for (size_t rim = 0; rim < length / 2; rim++) {
        for (size_t i = 0; i < hbip_voxels(shape) / length; i++) {
            const float *line = psf->values + i / stride * stride * length + i % stride;
            below += line[rim * stride];
            above += line[(length - 1 - rim) * stride];
        }
        if (fmax(below, above) > stray_light)
            return length / 2 - rim;
    }
    return 0;
}

typedef struct {
    hbip_restore_job job;
    hbip_source source;
    hbip_budget budget;
    hbip_restore_settings costliest; /* With the solver that loaded settings may bring. */
    hbip_workload load;
    hbip_tile_needs needs;
    size_t missing;
} planner;

static double tile_bytes(const void *load, hbip_shape size)
{
    return hbip_solving_bytes(load, size);
}

/* One tiling serves all channels, so it grows to what each needs. */
static void make_room(planner *p, const hbip_channel *c)
{
    const hbip_psf *psf = &c->plan.psf;
    const size_t scale = (size_t)1 << (c->used.prior.levels - 1);
    const size_t prior = hbip_larger(PRIOR_REACH * scale, c->missing ? HOLE_REACH : 0);
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t own = (axis == HBIP_Z ? prior * PRIOR_DEPTH / PRIOR_REACH : prior) +
                           (psf->values ? reach_of(psf, axis) : 0);
        p->needs.overlap.along[axis] = hbip_larger(p->needs.overlap.along[axis], own);
        p->load.psf.along[axis] = hbip_larger(p->load.psf.along[axis], psf->shape.along[axis]);
    }
    /* The haze ties all the slices together. */
    p->needs.keeps_depth |= hbip_has_wide_blur(&c->plan) && psf->shape.z > 1;
    if (c->used.solver.solver != HBIP_LBFGS)
        p->costliest.solver.solver = c->used.solver.solver;
}

static hbip_status check_budget(const planner *p)
{
    const hbip_geometry *g = &p->source.geometry;
    const double least = fmax(hbip_planning_bytes(&p->load, hbip_volume_shape(g)),
                              hbip_least_tile_bytes(g, &p->needs));
    /* A small image may need less as a whole than its sample does. */
    const double whole = whole_bytes(p->job.settings, p->job.blurred, g);
    return hbip_budget_check(p->budget, fmin(least, whole), "this image", p->job.error);
}

/* Takes the step of the plan that this part of the sample is for. */
static hbip_status learn(planner *p, hbip_channel *c, const hbip_census *census, int part)
{
    hbip_image image = {0};
    hbip_observation seen = {0};
    hbip_status status = hbip_sample_read(&p->source, c->index, census, part, &image, p->job.error);
    p->job.input = &image;
    if (!status && part == HBIP_NOISE_SAMPLE)
        hbip_channel_find_saturation(c);
    if (!status)
        status = hbip_channel_observe(c, 0, &seen);
    /* Where padding or saturation is all the contrast, they must serve. */
    if (!status && hbip_summarise(seen.volume).deviation == 0)
        seen.volume = hbip_volume_of(&image, 0, 0);
    if (!status && part == HBIP_NOISE_SAMPLE)
        status = hbip_channel_find_camera(c, seen.volume, seen.volume);
    if (!status && part == HBIP_BLUR_SAMPLE)
        status = hbip_channel_find_blur(c, &seen);
    if (!status && part == HBIP_TUNING_SAMPLE)
        status = hbip_channel_plan(c, census->summary, seen.volume);
    if (!status && part == HBIP_TUNING_SAMPLE)
        status = hbip_pace_find(c, seen.volume);
    free(seen.copy);
    hbip_image_release(&image);
    p->job.input = NULL;
    return status;
}

static hbip_status plan_from_sample(planner *p, hbip_channel *c, const hbip_census *census)
{
    hbip_status status = learn(p, c, census, HBIP_NOISE_SAMPLE);
    if (!status && p->job.blurred)
        status = learn(p, c, census, HBIP_BLUR_SAMPLE);
    if (status)
        return status;
    make_room(p, c);
    /* Tuning might not fit. The refusal waits until the needs of all channels are known. */
    return check_budget(p) ? HBIP_OK : learn(p, c, census, HBIP_TUNING_SAMPLE);
}

static hbip_status plan_channel(planner *p, size_t index)
{
    hbip_channel c;
    hbip_census census = {0};
    hbip_status status = hbip_channel_prepare(&c, &p->job, index);
    if (!status)
        status = hbip_census_take(&p->source, index, &census, p->job.context, p->job.error);
    c.missing = census.missing;
    c.brightest = census.frame;
    p->missing += census.missing;
    if (!status)
        status = hbip_channel_check_present(&c);
    if (!status && census.summary.deviation > 0)
        status = plan_from_sample(p, &c, &census);
    hbip_channel_close(&c, status);
    return status;
}

hbip_status hbip_restore_plan(hbip_restore_job job, const hbip_source *source, hbip_budget budget,
                              hbip_tiling *tiling, size_t *missing)
{
    const hbip_geometry *g = &source->geometry;
    if (job.settings->theta) {
        if (!hbip_budget_check(budget, hbip_whole_run_bytes(job.settings, job.blurred, g),
                               "theta, which is not made in tiles,", job.error))
            hbip_fail(job.error, HBIP_INVALID, "theta is not made in tiles");
        return HBIP_INVALID;
    }
    masked_source masked = {source, job.settings->input.mask};
    const bool joint = hbip_joins_channels(job.settings, g);
    job.field = g;
    job.is_part = true;
    planner p = {job, {*g, read_masked, &masked}, budget, .costliest = *job.settings};
    p.load = (hbip_workload){&p.costliest, .channels = joint ? g->channels : 1};
    p.needs = (hbip_tile_needs){.joins_channels = joint, .bytes = tile_bytes, .user = &p.load};
    hbip_status status = job.blurred ? hbip_blur_begin(&job.settings->blur, g, job.error) : HBIP_OK;
    for (size_t c = 0; !status && c < g->channels; c++)
        status = plan_channel(&p, c);
    *missing = p.missing;
    if (!status && p.missing && !masked.mask)
        hbip_notice(job.context, "pixels that are NaN or infinite count as missing: %zu",
                    p.missing);
    if (!status)
        status = check_budget(&p);
    return status ? status : hbip_tiling_choose(g, &p.needs, budget, tiling, job.error);
}

hbip_status hbip_restore_tile(hbip_restore_job job, const hbip_tile_job *tile)
{
    hbip_restore_settings settings = *job.settings;
    settings.theta = settings.blur.save_psf = NULL;
    job.settings = &settings;
    job.input = tile->input;
    job.output = tile->output;
    job.field = tile->field;
    job.is_part = true;
    job.tile = &tile->tile;
    const size_t channels = tile->input->geometry.channels;
    hbip_box box = tile->tile.read;
    for (size_t c = 0; c < channels; c++, box.channel++)
        apply_mask(settings.input.mask, box, hbip_image_volume(tile->input, 0, c));
    return channels > 1 ? hbip_restore_jointly(&job)
                        : hbip_restore_channel(&job, tile->tile.read.channel);
}
