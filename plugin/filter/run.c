/* Running a filter, and talking to the host meanwhile. */
#include "context.h"
#include "resources.h"
#include "value.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static hbip_status check_cancelled(const hbip_context *context)
{
    return context->cancelled ? hbip_fail(context->error, HBIP_CANCELLED, "cancelled") : HBIP_OK;
}

hbip_status hbip_progress(hbip_context *context, const char *stage, double fraction)
{
    const hbip_callbacks *host = &context->filter->callbacks;
    if (host->progress && !context->cancelled)
        context->cancelled = host->progress(host->user, stage, fmin(fmax(fraction, 0), 1)) != 0;
    return check_cancelled(context);
}

void hbip_notice(hbip_context *context, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const hbip_callbacks *host = &context->filter->callbacks;
    if (hbip_report_add_notice(context, line) && host->notice)
        host->notice(host->user, line);
}

hbip_status hbip_filter_output_geometry(const hbip_filter *filter, const hbip_geometry *input,
                                        hbip_geometry *output, hbip_error *error)
{
    *output = *input;
    if (!filter->kind->output_geometry)
        return HBIP_OK;
    return filter->kind->output_geometry(filter->settings->of_kind, output, error);
}

static hbip_status create_output(const hbip_filter *filter, const hbip_image *input,
                                 hbip_image *output, hbip_error *error)
{
    if (!input->pixels || hbip_pixel_count(&input->geometry) == 0)
        return hbip_fail(error, HBIP_INVALID, "the input has no pixels");
    hbip_geometry geometry;
    const hbip_status status =
        hbip_filter_output_geometry(filter, &input->geometry, &geometry, error);
    return status ? status : hbip_image_create(output, &geometry, error);
}

/* OpenMP keeps the thread count per calling thread, so the host's other threads are untouched. */
static hbip_status run_on_threads(hbip_context *context, hbip_work *work, void *user)
{
    const int hosts_threads = omp_get_max_threads();
    omp_set_num_threads(context->threads);
    const hbip_status status =
        work(context->filter->settings->of_kind, user, context, context->error);
    omp_set_num_threads(hosts_threads);
    return context->cancelled ? check_cancelled(context) : status;
}

static void forget_report(hbip_filter *filter)
{
    free(filter->report);
    filter->report = NULL;
}

hbip_status hbip_filter_execute(hbip_filter *filter, size_t channels, hbip_work *work, void *user,
                                hbip_error *error)
{
    forget_report(filter);
    const int threads = filter->settings->threads;
    hbip_context context = {.filter = filter,
                            .error = error,
                            .threads = threads == HBIP_UNSET ? hbip_usable_cpus() : threads,
                            .channel_count = channels};
    hbip_status status = hbip_report_open(&context);
    if (!status)
        status = run_on_threads(&context, work, user);
    if (!status)
        status = hbip_report_format(&context, &filter->report);
    hbip_report_close(&context);
    return status;
}

typedef struct {
    const hbip_image *input;
    hbip_image *output;
} image_pair;

static hbip_status run_kind(const void *settings, void *user, hbip_context *context,
                            hbip_error *error)
{
    const image_pair *images = user;
    const hbip_kind *kind = context->filter->kind;
    if (!kind->run)
        return hbip_fail(error, HBIP_INVALID, "%s takes no image", kind->name);
    const hbip_status status = create_output(context->filter, images->input, images->output, error);
    return status ? status : kind->run(settings, images->input, images->output, context, error);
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

hbip_status hbip_filter_run(hbip_filter *filter, const hbip_image *input, hbip_image *output,
                            hbip_error *error)
{
    forget_report(filter);
    if (output == input)
        return hbip_fail(error, HBIP_INVALID, "the output must not be the input");
    *output = (hbip_image){0};
    for_further_outputs(filter, make_empty);
    image_pair images = {input, output};
    const hbip_status status =
        hbip_filter_execute(filter, input->geometry.channels, run_kind, &images, error);
    if (status) {
        hbip_image_release(output);
        for_further_outputs(filter, hbip_image_release);
    }
    return status;
}

const char *hbip_filter_report(const hbip_filter *filter)
{
    return filter->report;
}
