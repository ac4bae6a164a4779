/* Running a filter on an image: whole where that fits the memory, and else in tiles. */
#include "context.h"
#include "tiles/tiled_run.h"
#include "value.h"

#include <omp.h>

/* Either images in memory, or a source and a sink. */
typedef struct {
    const hbip_image *input;
    hbip_image *output;
    const hbip_source *source;
    const hbip_sink *sink;
} ends;

static hbip_budget take_budget(const hbip_context *context, double pending)
{
    const hbip_budget budget = hbip_budget_of(context->filter, pending);
    omp_set_num_threads(hbip_budget_threads(budget, context->threads));
    return budget;
}

static bool needs_tiles(const hbip_context *context, const hbip_geometry *input,
                        const hbip_geometry *output, hbip_budget budget)
{
    const hbip_filter *filter = context->filter;
    const hbip_tiler *tiler = filter->kind->tiler;
    return tiler && !tiler->runs_whole(filter->settings->of_kind, tiler->locate ? input : output,
                                       hbip_budget_usable(budget));
}

static hbip_status check_input(const hbip_filter *filter, const hbip_geometry *input,
                               hbip_geometry *output, hbip_error *error)
{
    if (!filter->kind->run)
        return hbip_fail(error, HBIP_INVALID, "%s takes no image", filter->kind->name);
    const hbip_status status = hbip_geometry_check(input, error);
    return status ? status : hbip_filter_output_geometry(filter, input, output, error);
}

static hbip_status run_in_memory(const void *settings, void *user, hbip_context *context,
                                 hbip_error *error)
{
    const ends *job = user;
    if (!job->input->pixels || hbip_pixel_count(&job->input->geometry) == 0)
        return hbip_fail(error, HBIP_INVALID, "the input has no pixels");
    hbip_geometry geometry = {0};
    hbip_status status = check_input(context->filter, &job->input->geometry, &geometry, error);
    if (!status)
        status = hbip_image_create(job->output, &geometry, error);
    if (status)
        return status;
    const hbip_budget budget =
        take_budget(context, (double)(hbip_pixel_count(&geometry) * sizeof(float)));
    if (!needs_tiles(context, &job->input->geometry, &geometry, budget))
        return context->filter->kind->run(settings, job->input, job->output, context, error);
    const hbip_source source = hbip_image_source(job->input);
    const hbip_sink sink = hbip_image_sink(job->output);
    return hbip_run_tiles(context, &source, &sink, budget);
}

static hbip_status run_stream(const void *settings, void *user, hbip_context *context,
                              hbip_error *error)
{
    const ends *job = user;
    hbip_geometry geometry = {0};
    hbip_status status = check_input(context->filter, &job->source->geometry, &geometry, error);
    if (status)
        return status;
    const hbip_budget budget = take_budget(context, 0);
    if (needs_tiles(context, &job->source->geometry, &geometry, budget))
        return hbip_run_tiles(context, job->source, job->sink, budget);

    hbip_image input = {0}, output = {0};
    status = hbip_read_whole(job->source, &input, error);
    if (!status)
        status = hbip_image_create(&output, &geometry, error);
    if (!status)
        status = context->filter->kind->run(settings, &input, &output, context, error);
    hbip_image_release(&input);
    if (!status)
        status = hbip_write_whole(&output, job->sink, error);
    hbip_image_release(&output);
    return status;
}

static hbip_status run_plan(const void *settings, void *user, hbip_context *context,
                            hbip_error *error)
{
    (void)settings;
    const ends *job = user;
    const hbip_kind *kind = context->filter->kind;
    if (!kind->tiler)
        return hbip_fail(error, HBIP_INVALID, "%s cannot be run in tiles", kind->name);
    hbip_tiling tiling;
    const hbip_status status = hbip_geometry_check(&job->source->geometry, error);
    return status ? status
                  : hbip_plan_tiles(context, job->source, take_budget(context, 0), &tiling);
}

static void make_empty(hbip_image *image)
{
    *image = (hbip_image){0};
}

static void for_further_outputs(const hbip_filter *filter, void (*action)(hbip_image *image))
{
    for (size_t i = 0; i < filter->count; i++) {
        const hbip_parameter *row = &filter->entries[i].option.parameter;
        hbip_image *image =
            row->type == HBIP_OUTPUT ? hbip_value_get_pointer(row, filter->settings) : NULL;
        if (image)
            action(image);
    }
}

static hbip_status execute(hbip_filter *filter, size_t channels, hbip_work *work, ends job,
                           hbip_error *error)
{
    for_further_outputs(filter, make_empty);
    const hbip_status status = hbip_filter_execute(filter, channels, work, &job, error);
    if (status)
        for_further_outputs(filter, hbip_image_release);
    return status;
}

hbip_status hbip_filter_run(hbip_filter *filter, const hbip_image *input, hbip_image *output,
                            hbip_error *error)
{
    hbip_forget_report(filter);
    if (output == input)
        return hbip_fail(error, HBIP_INVALID, "the output must not be the input");
    make_empty(output);
    const hbip_status status = execute(filter, input->geometry.channels, run_in_memory,
                                       (ends){.input = input, .output = output}, error);
    if (status)
        hbip_image_release(output);
    return status;
}

hbip_status hbip_filter_stream(hbip_filter *filter, const hbip_source *source,
                               const hbip_sink *sink, hbip_error *error)
{
    return execute(filter, source->geometry.channels, run_stream,
                   (ends){.source = source, .sink = sink}, error);
}

hbip_status hbip_filter_plan(hbip_filter *filter, const hbip_source *source, hbip_error *error)
{
    return execute(filter, source->geometry.channels, run_plan, (ends){.source = source}, error);
}
