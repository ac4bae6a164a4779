/* Making a filter and setting its options. */
#include "filter.h"

#include "list.h"
#include "memory.h"
#include "phrase.h"
#include "sweep/options.h"
#include "value.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const hbip_parameter common_rows[] = {
    {"threads", HBIP_INTEGER, offsetof(hbip_settings, threads), .default_text = "auto",
     .minimum = 1, .maximum = 1024,
     .help = "Threads to run on; the result does not depend on it. Auto is the CPUs that the "
             "process may use, within its affinity, its cgroup quota and OMP_NUM_THREADS."},
    {0}};
static const hbip_section common = {"Resources", common_rows, 0};

static size_t count_rows(const hbip_section *section)
{
    size_t count = 0;
    while (section->rows[count].name)
        count++;
    return count;
}

static void add_section(hbip_filter *filter, const hbip_section *section, size_t base)
{
    for (const hbip_parameter *row = section->rows; row->name; row++) {
        hbip_option *option = &filter->entries[filter->count++].option;
        *option = (hbip_option){section->heading, *row, section->rows == hbip_sweep_parameters};
        option->parameter.offset += base + section->offset;
        option->parameter.allows_auto = hbip_allows_auto(row); /* It outlasts an override. */
    }
}

static const hbip_parameter *row_at(const hbip_filter *filter, size_t index)
{
    return &filter->entries[index].option.parameter;
}

static hbip_status find(const hbip_filter *filter, const char *name, size_t *index,
                        hbip_error *error)
{
    hbip_phrase hint = {0};
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < filter->count; i++) {
        const char *known = row_at(filter, i)->name;
        if (strcmp(name, known) == 0) {
            *index = i;
            return HBIP_OK;
        }
        const size_t distance = hbip_slip_distance(name, known);
        if (distance < nearest) {
            nearest = distance;
            hint.text[0] = '\0';
            hbip_phrase_add(&hint, "; did you mean \"%s\"?", known);
        }
    }
    return hbip_fail(error, HBIP_INVALID, "%s has no option \"%s\"%s", filter->kind->name, name,
                     hint.text);
}

static void override_row(const hbip_override *own, hbip_parameter *row)
{
    row->default_text = own->default_text ? own->default_text : row->default_text;
    row->help = own->help ? own->help : row->help;
    row->choices = own->choices ? own->choices : row->choices;
    row->minimum = own->minimum != 0 ? own->minimum : row->minimum;
    row->allows_auto = hbip_allows_auto(row);
}

static hbip_status apply_defaults(hbip_filter *filter, hbip_error *error)
{
    for (const hbip_override *own = filter->kind->overrides; own && own->name; own++) {
        size_t index = 0;
        if (find(filter, own->name, &index, error))
            return HBIP_INVALID;
        override_row(own, &filter->entries[index].option.parameter);
    }
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < filter->count; i++) {
        const hbip_parameter *row = row_at(filter, i);
        status = hbip_value_set_text(row, filter->settings, row->default_text, error);
    }
    return status;
}

hbip_status hbip_filter_from_kind(const hbip_kind *kind, hbip_filter **filter, hbip_error *error)
{
    *filter = NULL;
    size_t count = count_rows(&common);
    for (const hbip_section *section = kind->sections; section && section->rows; section++)
        count += count_rows(section);
    hbip_filter *made = calloc(1, sizeof *made + count * sizeof *made->entries);
    if (!made)
        return hbip_out_of_memory(error);

    made->kind = kind;
    for (const hbip_section *section = kind->sections; section && section->rows; section++)
        add_section(made, section, offsetof(hbip_settings, of_kind));
    add_section(made, &common, 0);
    made->settings = calloc(1, sizeof *made->settings + kind->settings_size);
    const hbip_status status =
        made->settings ? apply_defaults(made, error) : hbip_out_of_memory(error);
    if (status)
        hbip_filter_destroy(made);
    else
        *filter = made;
    return status;
}

void hbip_filter_destroy(hbip_filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->count; i++) {
        free(filter->entries[i].source);
        free(filter->entries[i].list);
    }
    json_decref(filter->saved);
    free(filter->settings);
    free(filter->report);
    free(filter);
}

const char *hbip_filter_op(const hbip_filter *filter)
{
    return filter->kind->name;
}

const hbip_option *hbip_filter_option(const hbip_filter *filter, size_t index)
{
    return index < filter->count ? &filter->entries[index].option : NULL;
}

hbip_status hbip_filter_find(const hbip_filter *filter, const char *name,
                             const hbip_parameter **parameter, hbip_error *error)
{
    size_t index = 0;
    const hbip_status status = find(filter, name, &index, error);
    *parameter = status ? NULL : row_at(filter, index);
    return status;
}

/* An option that is set wins over what settings had for it. */
static hbip_status settle(hbip_filter *filter, size_t index, hbip_status status)
{
    if (!status) {
        (void)json_object_del(filter->saved, row_at(filter, index)->name);
        filter->entries[index].awaited = false;
    }
    return status;
}

static void keep_list(hbip_filter *filter, size_t index, hbip_list *list)
{
    free(filter->entries[index].list);
    filter->entries[index].list = list;
    hbip_value_set_pointer(row_at(filter, index), filter->settings, list);
}

hbip_status hbip_filter_set(hbip_filter *filter, const char *name, const char *text,
                            hbip_error *error)
{
    size_t index = 0;
    if (find(filter, name, &index, error))
        return HBIP_INVALID;
    const hbip_parameter *row = row_at(filter, index);
    if (row->type != HBIP_LIST || !text || strcmp(text, "auto") == 0)
        return settle(
            filter, index,
            hbip_value_set_text(row, filter->settings, text ? text : row->default_text, error));
    hbip_list *list = NULL;
    const hbip_status status = hbip_list_parse(row, text, &list, error);
    if (!status)
        keep_list(filter, index, list);
    return settle(filter, index, status);
}

hbip_status hbip_filter_set_number(hbip_filter *filter, const char *name, double value,
                                   hbip_error *error)
{
    size_t index = 0;
    if (find(filter, name, &index, error))
        return HBIP_INVALID;
    if (row_at(filter, index)->type == HBIP_LIST)
        return hbip_filter_set_list(filter, name, &value, 1, error);
    return settle(filter, index,
                  hbip_value_set_number(row_at(filter, index), filter->settings, value, error));
}

static hbip_status find_typed(const hbip_filter *filter, const char *name, hbip_parameter_type type,
                              size_t *index, hbip_error *error)
{
    if (find(filter, name, index, error))
        return HBIP_INVALID;
    const hbip_parameter *row = row_at(filter, *index);
    if (row->type == type)
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID, "%s must be %s, not %s", name,
                     hbip_parameter_values(row).text, type == HBIP_LIST ? "a list" : "an image");
}

hbip_status hbip_filter_set_list(hbip_filter *filter, const char *name, const double *values,
                                 size_t count, hbip_error *error)
{
    size_t index = 0;
    hbip_list *list = NULL;
    hbip_status status = find_typed(filter, name, HBIP_LIST, &index, error);
    if (!status)
        status = hbip_list_create(row_at(filter, index), values, count, &list, error);
    if (!status)
        keep_list(filter, index, list);
    return settle(filter, index, status);
}

static hbip_status borrow_image(hbip_filter *filter, const char *name, hbip_parameter_type type,
                                const hbip_image *image, const char *label, hbip_error *error)
{
    size_t index = 0;
    if (find_typed(filter, name, type, &index, error))
        return HBIP_INVALID;
    if (type == HBIP_IMAGE && image && (!image->pixels || hbip_pixel_count(&image->geometry) == 0))
        return hbip_fail(error, HBIP_INVALID, "the image for %s has no pixels", name);
    char *copy = strdup(label ? label : "an image in memory");
    if (!copy)
        return hbip_out_of_memory(error);
    hbip_value_set_pointer(row_at(filter, index), filter->settings, image);
    free(filter->entries[index].source);
    filter->entries[index].source = copy;
    return settle(filter, index, HBIP_OK);
}

hbip_status hbip_filter_set_image(hbip_filter *filter, const char *name, const hbip_image *image,
                                  const char *source, hbip_error *error)
{
    return borrow_image(filter, name, HBIP_IMAGE, image, source, error);
}

hbip_status hbip_filter_set_output(hbip_filter *filter, const char *name, hbip_image *image,
                                   const char *destination, hbip_error *error)
{
    return borrow_image(filter, name, HBIP_OUTPUT, image, destination, error);
}

const char *hbip_filter_awaited_image(const hbip_filter *filter, size_t index)
{
    return index < filter->count && filter->entries[index].awaited ? filter->entries[index].source
                                                                   : NULL;
}

void hbip_filter_set_callbacks(hbip_filter *filter, hbip_callbacks callbacks)
{
    filter->callbacks = callbacks;
}
