/* Running a filter, and talking to the host meanwhile. */
#include "context.h"
#include "resources.h"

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
    char label[160];
    if (host->progress && !context->cancelled) {
        (void)snprintf(label, sizeof label, "%s%s", stage, context->part);
        context->cancelled = host->progress(host->user, label, fmin(fmax(fraction, 0), 1)) != 0;
    }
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
    if (!context->muted && hbip_report_add_notice(context, line) && host->notice)
        host->notice(host->user, line);
}

void hbip_mute(hbip_context *context, bool muted)
{
    context->muted = muted;
}

static void tell_tallies(hbip_context *context)
{
    json_t *all = context->tallies;
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at))
        hbip_notice(context, "%s: %.0f", json_object_iter_key(at),
                    json_number_value(json_object_iter_value(at)));
}

hbip_status hbip_filter_output_geometry(const hbip_filter *filter, const hbip_geometry *input,
                                        hbip_geometry *output, hbip_error *error)
{
    *output = *input;
    if (!filter->kind->output_geometry)
        return HBIP_OK;
    return filter->kind->output_geometry(filter->settings->of_kind, output, error);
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

void hbip_forget_report(hbip_filter *filter)
{
    free(filter->report);
    filter->report = NULL;
}

hbip_status hbip_filter_execute(hbip_filter *filter, size_t channels, hbip_work *work, void *user,
                                hbip_error *error)
{
    hbip_forget_report(filter);
    const int threads = filter->settings->threads;
    hbip_context context = {.filter = filter,
                            .error = error,
                            .threads = threads == HBIP_UNSET ? hbip_usable_cpus() : threads,
                            .channel_count = channels};
    hbip_status status = hbip_report_open(&context);
    if (!status)
        status = hbip_saved_check(filter, channels, error);
    if (!status)
        status = run_on_threads(&context, work, user);
    if (!status) {
        tell_tallies(&context);
        status = hbip_report_format(&context, &filter->report);
    }
    hbip_report_close(&context);
    return status;
}

const char *hbip_filter_report(const hbip_filter *filter)
{
    return filter->report;
}
