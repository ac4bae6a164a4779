#include "tiled_run.h"

#include "context.h"
#include "value.h"

#include <stdio.h>
#include <stdlib.h>

static const char tiles_key[] = "tiles";

hbip_status hbip_plan_tiles(hbip_context *context, const hbip_source *source, hbip_budget budget,
                            hbip_tiling *tiling)
{
    const hbip_filter *filter = context->filter;
    hbip_source seen = *source;
    hbip_status status =
        hbip_filter_output_geometry(filter, &source->geometry, &seen.geometry, context->error);
    const hbip_tiler *tiler = filter->kind->tiler;
    if (!status)
        status = tiler->plan(filter->settings->of_kind, tiler->locate ? source : &seen, budget,
                             tiling, context, context->error);
    for (size_t c = 0; !status && c < context->channel_count; c++)
        hbip_record_fields(context, c, tiles_key, hbip_tiling_fields, tiling);
    return status;
}

static hbip_status read_tile(const hbip_tile_order *order, hbip_image *input, hbip_error *error)
{
    const hbip_source *source = order->source;
    hbip_box box = order->tile.read;
    const hbip_geometry geometry = hbip_box_geometry(&source->geometry, box, order->tile.channels);
    hbip_status status = hbip_image_create(input, &geometry, error);
    for (size_t c = 0; !status && c < geometry.channels; c++, box.channel++)
        status = source->read(source->user, box, hbip_image_volume(input, 0, c), error);
    return status;
}

/* Gathers each channel's part at the start of that channel. */
static hbip_status write_tile(const hbip_tile_order *order, hbip_image *output, hbip_error *error)
{
    const hbip_source solved = hbip_image_source(output);
    const hbip_box read = order->tile.read;
    hbip_box box = order->tile.write;
    hbip_status status = HBIP_OK;
    for (size_t c = 0; !status && c < order->tile.channels; c++, box.channel++) {
        const hbip_box kept = {
            0, c, box.z - read.z, box.y - read.y, box.x - read.x, box.depth, box.height, box.width};
        float *pixels = hbip_image_volume(output, 0, c);
        status = solved.read(solved.user, kept, pixels, error);
        if (!status)
            status = order->sink->write(order->sink->user, box, pixels, error);
    }
    return status;
}

static hbip_status run_tile(const void *settings, void *user, hbip_context *context,
                            hbip_error *error)
{
    const hbip_tile_order *order = user;
    const hbip_tiler *tiler = context->filter->kind->tiler;
    if (tiler->stream_tile)
        return tiler->stream_tile(settings, order, context, error);
    hbip_geometry field;
    hbip_image input = {0}, output = {0};
    hbip_status status =
        hbip_filter_output_geometry(context->filter, &order->source->geometry, &field, error);
    if (!status)
        status = read_tile(order, &input, error);
    if (!status)
        status = hbip_image_create(&output, &input.geometry, error);
    const hbip_tile_job job = {&field, order->tile, &input, &output};
    if (!status)
        status = tiler->run_tile(settings, &job, context, error);
    if (!status)
        status = write_tile(order, &output, error);
    hbip_image_release(&input);
    hbip_image_release(&output);
    return status;
}

/* A filter with the plan as its settings, and the images and callbacks of the one that runs. */
static hbip_status create_worker(hbip_context *context, hbip_filter **worker)
{
    const hbip_filter *filter = context->filter;
    char *plan = NULL;
    hbip_status status = hbip_filter_from_kind(filter->kind, worker, context->error);
    for (size_t i = 0; !status && i < filter->count; i++) {
        const hbip_parameter *row = &filter->entries[i].option.parameter;
        if (row->type == HBIP_IMAGE)
            status = hbip_filter_set_image(*worker, row->name,
                                           hbip_value_get_pointer(row, filter->settings), NULL,
                                           context->error);
    }
    if (!status)
        status = hbip_report_format(context, &plan);
    if (!status)
        status = hbip_filter_load_settings(*worker, plan, context->error);
    if (!status)
        hbip_filter_set_callbacks(*worker, filter->callbacks);
    free(plan);
    return status;
}

static hbip_status place_tile(const hbip_filter *planned, const hbip_tiling *tiling, size_t index,
                              hbip_tile *tile, hbip_error *error)
{
    const hbip_tiler *tiler = planned->kind->tiler;
    hbip_context reader = {.filter = planned, .error = error};
    *tile = hbip_tiling_at(tiling, index);
    return tiler->locate ? tiler->locate(planned->settings->of_kind, tiling, tile, &reader, error)
                         : HBIP_OK;
}

static void announce(hbip_context *context, const hbip_tiling *tiling)
{
    const int *size = tiling->size, *overlap = tiling->overlap;
    if (overlap[HBIP_Z] + overlap[HBIP_Y] + overlap[HBIP_X] > 0)
        hbip_notice(context, "to fit the memory, the image is solved in %zu tiles of %d x %d x %d",
                    hbip_tiling_count(tiling), size[HBIP_X], size[HBIP_Y], size[HBIP_Z]);
}

hbip_status hbip_run_tiles(hbip_context *context, const hbip_source *source, const hbip_sink *sink,
                           hbip_budget budget)
{
    const hbip_filter *filter = context->filter;
    hbip_filter *worker = NULL;
    hbip_tiling tiling = {0};
    hbip_status status = hbip_plan_tiles(context, source, budget, &tiling);
    if (!status)
        status = create_worker(context, &worker);
    if (!status) {
        announce(context, &tiling);
        context->filter = worker;
    }
    const size_t count = hbip_tiling_count(&tiling);
    for (size_t i = 0; !status && i < count; i++) {
        hbip_tile_order order = {.source = source, .sink = sink};
        if (count > 1)
            (void)snprintf(context->part, sizeof context->part, " tile %zu/%zu", i + 1, count);
        status = place_tile(worker, &tiling, i, &order.tile, context->error);
        if (!status)
            status = run_tile(worker->settings->of_kind, &order, context, context->error);
    }
    context->filter = filter;
    hbip_filter_destroy(worker);
    return status;
}

static size_t load_tiling(const hbip_filter *filter, hbip_tiling *tiling)
{
    const json_t *saved = json_object_get(filter->saved, tiles_key);
    const bool loaded = filter->kind->tiler && saved &&
                        !hbip_read_fields(saved, tiles_key, hbip_tiling_fields, tiling, NULL);
    return loaded ? hbip_tiling_count(tiling) : 0;
}

size_t hbip_filter_tile_count(const hbip_filter *filter)
{
    hbip_tiling tiling;
    return load_tiling(filter, &tiling);
}

static hbip_status find_tile(const hbip_filter *filter, size_t index, hbip_tiling *tiling,
                             hbip_tile *tile, hbip_error *error)
{
    const size_t count = load_tiling(filter, tiling);
    if (count == 0)
        return hbip_fail(error, HBIP_INVALID, "the settings hold no valid plan of tiles");
    if (index >= count)
        return hbip_fail(error, HBIP_INVALID, "the plan has %zu tiles, and so none of index %zu",
                         count, index);
    return place_tile(filter, tiling, index, tile, error);
}

hbip_status hbip_filter_tile(const hbip_filter *filter, size_t index, hbip_tile *tile,
                             hbip_error *error)
{
    hbip_tiling tiling;
    return find_tile(filter, index, &tiling, tile, error);
}

hbip_status hbip_filter_run_tile(hbip_filter *filter, size_t index, const hbip_source *source,
                                 const hbip_sink *sink, hbip_error *error)
{
    hbip_tiling tiling = {0};
    hbip_tile_order order = {.source = source, .sink = sink};
    hbip_forget_report(filter);
    if (find_tile(filter, index, &tiling, &order.tile, error))
        return HBIP_INVALID;
    if (!filter->kind->tiler->locate && !hbip_tiling_fits(&tiling, &source->geometry))
        return hbip_fail(error, HBIP_INVALID, "the plan is for an image of another size");
    return hbip_filter_execute(filter, source->geometry.channels, run_tile, &order, error);
}
