/* What a run records, and the JSON made from it. Jansson's *_new calls take over a value even when
   they fail, and fail on NULL, so one check covers both the making and the adding. */
#include "context.h"
#include "memory.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

/* With more, 1.4 would read 1.3999999999999999. */
enum { DIGITS = 15 };

static void put(hbip_context *context, json_t *object, const char *key, json_t *value)
{
    context->incomplete |= json_object_set_new(object, key, value) != 0;
}

static void append(hbip_context *context, json_t *array, json_t *value)
{
    context->incomplete |= json_array_append_new(array, value) != 0;
}

static json_t *number_value(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

/* A file name need not be UTF-8, as JSON must. Such a name keeps its ASCII characters. */
static json_t *text_value(const char *text)
{
    json_t *value = json_string(text);
    char *plain = value ? NULL : strdup(text);
    if (plain) {
        for (char *c = plain; *c; c++)
            if ((unsigned char)*c > 127)
                *c = '?';
        value = json_string(plain);
        free(plain);
    }
    return value;
}

static json_t *list_value(const hbip_list *list)
{
    json_t *values = json_array();
    for (size_t i = 0; values && i < list->count; i++)
        if (json_array_append_new(values, json_real(list->values[i])) != 0) {
            json_decref(values);
            values = NULL;
        }
    return values;
}

static json_t *option_value(const hbip_parameter *row, const char *source, const void *settings)
{
    const void *pointer = hbip_is_pointer(row) ? hbip_value_get_pointer(row, settings) : NULL;
    if (pointer)
        return row->type == HBIP_LIST ? list_value(pointer) : text_value(source);
    const double value = hbip_is_pointer(row) ? NAN : hbip_value_get(row, settings);
    if (isnan(value))
        return hbip_allows_auto(row) ? json_string("auto") : json_null();
    if (row->is_flag)
        return json_boolean(value > 0);
    if (row->type == HBIP_CHOICE)
        return json_string(row->choices[(size_t)value]);
    return row->type == HBIP_INTEGER ? json_integer((json_int_t)value) : number_value(value);
}

static void put_options(hbip_context *context, json_t *object, const void *of_kind)
{
    const hbip_filter *filter = context->filter;
    hbip_settings *used = malloc(sizeof *used + filter->kind->settings_size);
    if (!used) {
        context->incomplete = true;
        return;
    }
    used->threads = context->threads;
    memcpy(used->of_kind, of_kind, filter->kind->settings_size);
    for (const hbip_entry *entry = filter->entries; entry < filter->entries + filter->count;
         entry++)
        put(context, object, entry->option.parameter.name,
            option_value(&entry->option.parameter, entry->source, used));
    free(used);
}

static json_t *channel_record(hbip_context *context, size_t channel)
{
    while (!context->incomplete && json_array_size(context->channels) <= channel)
        append(context, context->channels, json_object());
    return json_array_get(context->channels, channel);
}

/* It takes over `value`. */
static void record(hbip_context *context, size_t channel, const char *key, json_t *value)
{
    if (context->muted)
        json_decref(value);
    else
        put(context, channel_record(context, channel), key, value);
}

void hbip_record_settings(hbip_context *context, size_t channel, const void *settings)
{
    put_options(context, channel_record(context, channel), settings);
}

void hbip_record_number(hbip_context *context, size_t channel, const char *key, double value)
{
    record(context, channel, key, number_value(value));
}

void hbip_record_text(hbip_context *context, size_t channel, const char *key, const char *text)
{
    record(context, channel, key, text_value(text));
}

void hbip_record_fields(hbip_context *context, size_t channel, const char *key,
                        const hbip_parameter *rows, const void *fields)
{
    json_t *object = json_object();
    for (const hbip_parameter *row = rows; row->name; row++)
        put(context, object, row->name, option_value(row, NULL, fields));
    record(context, channel, key, object);
}

void hbip_record_json(hbip_context *context, const char *key, json_t *value)
{
    record(context, 0, key, value);
}

void hbip_tally(hbip_context *context, size_t channel, const char *key, size_t count,
                const char *line)
{
    const json_t *so_far = json_object_get(channel_record(context, channel), key);
    hbip_record_number(context, channel, key, json_number_value(so_far) + (double)count);
    const double told = json_number_value(json_object_get(context->tallies, line));
    if (count > 0 && !context->muted)
        put(context, context->tallies, line, json_real(told + (double)count));
}

void hbip_record_solve(hbip_context *context, const hbip_solve_record *solve)
{
    json_t *entry = json_object();
    put(context, entry, "channel", json_integer((json_int_t)solve->channel));
    put(context, entry, "frame", json_integer((json_int_t)solve->frame));
    put(context, entry, "iterations", json_integer((json_int_t)solve->iterations));
    put(context, entry, "stop", json_string(solve->stop));
    put(context, entry, "objective", number_value(solve->objective));
    put(context, entry, "seconds", number_value(round(solve->seconds * 1e3) / 1e3));
    append(context, context->solves, entry);
}

bool hbip_report_add_notice(hbip_context *context, const char *line)
{
    if (json_object_get(context->notices, line))
        return false;
    context->incomplete |= json_object_set_new_nocheck(context->notices, line, json_true()) != 0;
    return true;
}

/* One value where the channels agree, else an array. `given` stands in where there is no record. */
static json_t *across_channels(hbip_context *context, const char *key, json_t *given)
{
    json_t *values = json_array();
    bool same = true;
    for (size_t c = 0; c < context->channel_count; c++) {
        json_t *recorded = json_object_get(json_array_get(context->channels, c), key);
        json_t *value = recorded ? recorded : given;
        append(context, values, json_incref(value));
        same = same && json_equal(value, json_array_get(values, 0));
    }
    if (!same)
        return values;
    json_t *shared = json_incref(json_array_get(values, 0));
    json_decref(values);
    return shared;
}

/* The options whose value is not the one that was given. */
static json_t *inferred_names(hbip_context *context, const json_t *report, const json_t *given)
{
    json_t *names = json_array();
    for (size_t i = 0; i < context->filter->count; i++) {
        const hbip_option *option = &context->filter->entries[i].option;
        const hbip_parameter *row = &option->parameter;
        const json_t *own = json_object_get(given, row->name);
        /* A given list may be reported entry by entry, as the channels used it. */
        if (hbip_is_carried(option) && !json_is_array(own) &&
            !json_equal(json_object_get(report, row->name), own))
            append(context, names, json_string(row->name));
    }
    return names;
}

static void put_values_used(hbip_context *context, json_t *report)
{
    json_t *given = json_object();
    put_options(context, given, context->filter->settings->of_kind);
    for (size_t c = 0; c < json_array_size(context->channels); c++) {
        json_t *record = json_array_get(context->channels, c);
        for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at))
            if (!json_object_get(given, json_object_iter_key(at)))
                put(context, given, json_object_iter_key(at), json_null());
    }
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        const char *key = json_object_iter_key(at);
        put(context, report, key, across_channels(context, key, json_object_iter_value(at)));
    }
    put(context, report, "inferred", inferred_names(context, report, given));
    json_decref(given);
}

static json_t *notice_list(hbip_context *context)
{
    json_t *lines = json_array();
    json_t *set = context->notices;
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        append(context, lines, text_value(json_object_iter_key(at)));
    return lines;
}

/* In a buffer of our own: json_dumps adds no newline, and a host may have replaced its malloc. */
static char *dump(const json_t *report)
{
    const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS);
    const size_t size = json_dumpb(report, NULL, 0, flags);
    char *text = size ? calloc(size + 2, 1) : NULL;
    if (!text || json_dumpb(report, text, size, flags) != size) {
        free(text);
        return NULL;
    }
    text[size] = '\n';
    return text;
}

hbip_status hbip_report_format(hbip_context *context, char **text)
{
    json_t *report = json_object();
    put(context, report, "format", json_integer(HBIP_REPORT_FORMAT));
    put(context, report, "version", json_string(hbip_version()));
    put(context, report, "op", json_string(context->filter->kind->name));
    put_values_used(context, report);
    put(context, report, "solves", json_incref(context->solves));
    put(context, report, "notices", notice_list(context));
    *text = context->incomplete ? NULL : dump(report);
    json_decref(report);
    return *text ? HBIP_OK : hbip_out_of_memory(context->error);
}

hbip_status hbip_report_open(hbip_context *context)
{
    context->channels = json_array();
    context->solves = json_array();
    context->notices = json_object();
    context->tallies = json_object();
    const bool made = context->channels && context->solves && context->notices && context->tallies;
    return made ? HBIP_OK : hbip_out_of_memory(context->error);
}

void hbip_report_close(hbip_context *context)
{
    json_decref(context->channels);
    json_decref(context->solves);
    json_decref(context->notices);
    json_decref(context->tallies);
}
