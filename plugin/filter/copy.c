#include "resources.h"
#include "tiles/tiling.h"

#include <string.h>

/* Pieces of this size get huge pages, and still fit the processor's cache. */
static const double most_bytes = 16 << 20;

static const hbip_section sections[] = {{"Resources", hbip_memory_parameters, 0}, {0}};

static hbip_status run(const void *settings, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error)
{
    (void)settings;
    (void)error;
    memcpy(output->pixels, input->pixels, hbip_pixel_count(&input->geometry) * sizeof(float));
    return hbip_progress(context, "copying", 1);
}

static double bytes_of(size_t pixels)
{
    const double bytes = 2 * (double)(pixels * sizeof(float));
    return bytes <= most_bytes ? bytes : INFINITY;
}

static bool runs_whole(const void *settings, const hbip_geometry *geometry, double usable)
{
    (void)settings;
    return bytes_of(hbip_pixel_count(geometry)) <= usable;
}

static double tile_bytes(const void *user, hbip_shape size)
{
    (void)user;
    return bytes_of(hbip_voxels(size));
}

static hbip_status plan(const void *settings, const hbip_source *source, hbip_budget budget,
                        hbip_tiling *tiling, hbip_context *context, hbip_error *error)
{
    (void)settings;
    (void)context;
    return hbip_tiling_choose(&source->geometry, &(hbip_tile_needs){.bytes = tile_bytes}, budget,
                              tiling, error);
}

static hbip_status run_tile(const void *settings, const hbip_tile_job *job, hbip_context *context,
                            hbip_error *error)
{
    return run(settings, job->input, job->output, context, error);
}

static const hbip_tiler tiler = {runs_whole, plan, .run_tile = run_tile};

const hbip_kind hbip_copy_kind = {
    .name = "copy",
    .summary = "Copy the image unchanged, to convert it or to check how it is read.",
    .sections = sections,
    .settings_size = sizeof(double),
    .run = run,
    .tiler = &tiler,
};
