/* A report read back as settings. What the user gave becomes options again. What the run inferred
   stays auto in the options, and is kept aside for hbip_apply_saved: so it can differ by channel,
   and a kind can still tell an estimate from a given value. */
#include "context.h"
#include "memory.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

static hbip_status parse(const char *text, json_t **report, hbip_error *error)
{
    json_error_t why;
    *report = json_loads(text, JSON_REJECT_DUPLICATES, &why);
    if (!*report)
        return hbip_fail(error, HBIP_INVALID, "the settings are not JSON: %s, in line %d", why.text,
                         why.line);
    const json_t *format = json_object_get(*report, "format");
    if (!json_is_number(format) || !json_is_string(json_object_get(*report, "op")))
        return hbip_fail(
            error, HBIP_INVALID,
            "the settings are no report of hbip: they need a \"format\" and an \"op\"");
    if (json_number_value(format) != 1 && json_number_value(format) != HBIP_REPORT_FORMAT)
        return hbip_fail(error, HBIP_INVALID,
                         "the settings have format %g, but hbip %s reads only formats 1 to %d",
                         json_number_value(format), hbip_version(), HBIP_REPORT_FORMAT);
    return HBIP_OK;
}

static const char *op_of(const json_t *report)
{
    return json_string_value(json_object_get(report, "op"));
}

static bool is_open(const json_t *value)
{
    return json_is_null(value) ||
           (json_is_string(value) && strcmp(json_string_value(value), "auto") == 0);
}

static hbip_status store(const hbip_parameter *row, void *settings, const json_t *value,
                         hbip_error *error)
{
    if (json_is_number(value))
        return hbip_value_set_number(row, settings, json_number_value(value), error);
    if (json_is_boolean(value))
        return hbip_value_set_text(row, settings, json_is_true(value) ? "yes" : "no", error);
    if (json_is_string(value))
        return hbip_value_set_text(row, settings, json_string_value(value), error);
    return hbip_value_refuse(row, json_is_array(value) ? "[...]" : "{...}", error);
}

static json_t *of_channel(json_t *value, size_t channel)
{
    return json_is_array(value) ? json_array_get(value, channel) : value;
}

static hbip_status load_list(hbip_filter *filter, const hbip_parameter *row, json_t *list,
                             hbip_error *error)
{
    const size_t count = json_is_array(list) ? json_array_size(list) : 1;
    double *values = hbip_allocate(count, sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = of_channel(list, i);
        values[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    const hbip_status status = hbip_filter_set_list(filter, row->name, values, count, error);
    free(values);
    return status;
}

static hbip_status await_image(hbip_filter *filter, hbip_entry *entry, const json_t *source,
                               hbip_error *error)
{
    const hbip_parameter *row = &entry->option.parameter;
    if (hbip_value_get_pointer(row, filter->settings))
        return HBIP_OK;
    if (!json_is_string(source))
        return hbip_fail(error, HBIP_INVALID, "%s must be the name of an image", row->name);
    free(entry->source);
    entry->source = strdup(json_string_value(source));
    entry->awaited = entry->source != NULL;
    return entry->source ? HBIP_OK : hbip_out_of_memory(error);
}

static hbip_status set_aside(hbip_filter *filter, const char *key, json_t *value, hbip_error *error)
{
    return json_object_set(filter->saved, key, value) ? hbip_out_of_memory(error) : HBIP_OK;
}

static hbip_status load_inferred(hbip_filter *filter, const hbip_parameter *row, json_t *values,
                                 hbip_error *error)
{
    hbip_status status = HBIP_OK;
    const size_t count = json_is_array(values) ? json_array_size(values) : 1;
    for (size_t c = 0; !status && c < count; c++)
        if (!is_open(of_channel(values, c)))
            status = store(row, filter->settings, of_channel(values, c), error);
    (void)hbip_filter_set(filter, row->name, row->allows_auto ? "auto" : NULL, NULL);
    return status ? status : set_aside(filter, row->name, values, error);
}

/* The entry keeps the list, but the settings do not point to it. */
static hbip_status load_inferred_list(hbip_filter *filter, const hbip_parameter *row, json_t *list,
                                      hbip_error *error)
{
    for (size_t c = 0; c < json_array_size(list); c++)
        if (is_open(json_array_get(list, c)))
            return HBIP_OK; /* A list has no gaps, so all its channels infer theirs again. */
    const hbip_status status = load_list(filter, row, list, error);
    hbip_value_set_pointer(row, filter->settings, NULL);
    return status ? status : set_aside(filter, row->name, list, error);
}

static bool is_inferred(const json_t *report, const char *name)
{
    const json_t *names = json_object_get(report, "inferred");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *listed = json_string_value(json_array_get(names, i));
        if (listed && strcmp(listed, name) == 0)
            return true;
    }
    return false;
}

bool hbip_is_carried(const hbip_option *option)
{
    return option->parameter.type != HBIP_OUTPUT && !option->needs_page &&
           strcmp(option->parameter.name, "threads") != 0 &&
           strcmp(option->parameter.name, "memory") != 0;
}

static hbip_status load_option(hbip_filter *filter, hbip_entry *entry, const json_t *report,
                               hbip_error *error)
{
    const hbip_parameter *row = &entry->option.parameter;
    json_t *value = json_object_get(report, row->name);
    if (!value || json_is_null(value) || !hbip_is_carried(&entry->option))
        return HBIP_OK;
    if (row->type == HBIP_IMAGE)
        return await_image(filter, entry, value, error);
    if (is_open(value))
        return hbip_filter_set(filter, row->name, "auto", error);
    if (row->type == HBIP_LIST)
        return is_inferred(report, row->name) ? load_inferred_list(filter, row, value, error)
                                              : load_list(filter, row, value, error);
    if (json_is_array(value) || is_inferred(report, row->name))
        return load_inferred(filter, row, value, error);
    return store(row, filter->settings, value, error);
}

/* Keys that are no options. Only a report has any; in a file written by hand they are slips. */
static hbip_status load_findings(hbip_filter *filter, json_t *report, hbip_error *error)
{
    const bool by_hand = !json_object_get(report, "version");
    hbip_status status = HBIP_OK;
    for (void *at = json_object_iter(report); !status && at;
         at = json_object_iter_next(report, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const hbip_parameter *row = NULL;
        if (strcmp(key, "format") == 0 || strcmp(key, "op") == 0 || strcmp(key, "solves") == 0 ||
            strcmp(key, "inferred") == 0 ||
            hbip_filter_find(filter, key, &row, by_hand ? error : NULL) == HBIP_OK)
            continue;
        if (json_is_object(value) || json_is_object(json_array_get(value, 0)))
            status = set_aside(filter, key, value, error);
        else if (by_hand)
            status = HBIP_INVALID;
    }
    return status;
}

/* Format 1 had no steering, and its values are those of a prior without it. */
static hbip_status migrate(const hbip_filter *filter, json_t *report, hbip_error *error)
{
    const hbip_parameter *row = NULL;
    const json_t *lambda = json_object_get(report, "lambda");
    if (json_number_value(json_object_get(report, "format")) > 1 ||
        json_object_get(report, "steering") || !lambda || is_open(lambda) ||
        hbip_filter_find(filter, "steering", &row, NULL) != HBIP_OK)
        return HBIP_OK;
    return json_object_set_new(report, "steering", json_real(0)) ? hbip_out_of_memory(error)
                                                                 : HBIP_OK;
}

static hbip_status load(hbip_filter *filter, json_t *report, hbip_error *error)
{
    if (strcmp(op_of(report), filter->kind->name) != 0)
        return hbip_fail(error, HBIP_INVALID, "the settings are for %s, not for %s", op_of(report),
                         filter->kind->name);
    json_decref(filter->saved);
    filter->saved = json_object();
    hbip_status status = filter->saved ? migrate(filter, report, error) : hbip_out_of_memory(error);
    for (size_t i = 0; !status && i < filter->count; i++)
        status = load_option(filter, &filter->entries[i], report, error);
    return status ? status : load_findings(filter, report, error);
}

hbip_status hbip_filter_load_settings(hbip_filter *filter, const char *settings, hbip_error *error)
{
    json_t *report = NULL;
    hbip_status status = parse(settings, &report, error);
    if (!status)
        status = load(filter, report, error);
    json_decref(report);
    return status;
}

hbip_status hbip_filter_from_settings(const char *settings, hbip_filter **filter, hbip_error *error)
{
    *filter = NULL;
    json_t *report = NULL;
    hbip_status status = parse(settings, &report, error);
    if (!status)
        status = hbip_filter_create(op_of(report), filter, error);
    if (!status)
        status = load(*filter, report, error);
    if (status) {
        hbip_filter_destroy(*filter);
        *filter = NULL;
    }
    json_decref(report);
    return status;
}

hbip_status hbip_saved_check(const hbip_filter *filter, size_t channels, hbip_error *error)
{
    for (const hbip_entry *entry = filter->entries; entry < filter->entries + filter->count;
         entry++)
        if (entry->awaited)
            return hbip_fail(error, HBIP_INVALID, "the settings need their %s: %s",
                             entry->option.parameter.name, entry->source);
    for (void *at = json_object_iter(filter->saved); at;
         at = json_object_iter_next(filter->saved, at)) {
        const json_t *value = json_object_iter_value(at);
        if (json_is_array(value) && json_array_size(value) != channels)
            return hbip_fail(error, HBIP_INVALID,
                             "the settings give %s for %zu channels, but the image has %zu",
                             json_object_iter_key(at), json_array_size(value), channels);
    }
    return HBIP_OK;
}

bool hbip_apply_saved(const hbip_context *context, size_t channel, void *settings)
{
    const hbip_filter *filter = context->filter;
    for (size_t i = 0; i < filter->count; i++) {
        hbip_parameter row = filter->entries[i].option.parameter;
        const json_t *value = of_channel(json_object_get(filter->saved, row.name), channel);
        row.offset -= offsetof(hbip_settings, of_kind);
        if (value && row.type == HBIP_LIST)
            hbip_value_set_pointer(&row, settings, filter->entries[i].list);
        else if (value && !is_open(value))
            (void)store(&row, settings, value, NULL); /* Loading has checked it. */
    }
    return filter->saved != NULL;
}

hbip_status hbip_read_fields(const json_t *object, const char *key, const hbip_parameter *rows,
                             void *fields, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (const hbip_parameter *row = rows; !status && row->name; row++) {
        const json_t *value = json_object_get(object, row->name);
        status = value ? store(row, fields, value, error)
                       : hbip_fail(error, HBIP_INVALID, "%s in the settings lacks its %s", key,
                                   row->name);
    }
    return status;
}

hbip_status hbip_saved_fields(const hbip_context *context, size_t channel, const char *key,
                              const hbip_parameter *rows, void *fields, bool *found)
{
    const json_t *object = of_channel(json_object_get(context->filter->saved, key), channel);
    *found = json_is_object(object);
    return *found ? hbip_read_fields(object, key, rows, fields, context->error) : HBIP_OK;
}
