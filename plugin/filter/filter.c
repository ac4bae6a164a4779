/* Making a filter and setting its options. */
#include "filter.h"

#include "memory.h"
#include "phrase.h"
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
        *option = (hbip_option){section->heading, *row};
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

static hbip_status apply_defaults(hbip_filter *filter, hbip_error *error)
{
    for (const hbip_override *own = filter->kind->overrides; own && own->name; own++) {
        size_t index = 0;
        if (find(filter, own->name, &index, error))
            return HBIP_INVALID;
        filter->entries[index].option.parameter.default_text = own->default_text;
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
    for (size_t i = 0; i < filter->count; i++)
        free(filter->entries[i].source);
    free(filter->settings);
    free(filter->report);
    free(filter);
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

hbip_status hbip_filter_set(hbip_filter *filter, const char *name, const char *text,
                            hbip_error *error)
{
    size_t index = 0;
    if (find(filter, name, &index, error))
        return HBIP_INVALID;
    const hbip_parameter *row = row_at(filter, index);
    return hbip_value_set_text(row, filter->settings, text ? text : row->default_text, error);
}

hbip_status hbip_filter_set_number(hbip_filter *filter, const char *name, double value,
                                   hbip_error *error)
{
    size_t index = 0;
    if (find(filter, name, &index, error))
        return HBIP_INVALID;
    return hbip_value_set_number(row_at(filter, index), filter->settings, value, error);
}

hbip_status hbip_filter_set_image(hbip_filter *filter, const char *name, const hbip_image *image,
                                  const char *source, hbip_error *error)
{
    size_t index = 0;
    if (find(filter, name, &index, error))
        return HBIP_INVALID;
    char *copy = strdup(source ? source : "an image in memory");
    if (!copy)
        return hbip_out_of_memory(error);
    if (hbip_value_set_image(row_at(filter, index), filter->settings, image, error)) {
        free(copy);
        return HBIP_INVALID;
    }
    free(filter->entries[index].source);
    filter->entries[index].source = copy;
    return HBIP_OK;
}

void hbip_filter_set_callbacks(hbip_filter *filter, hbip_callbacks callbacks)
{
    filter->callbacks = callbacks;
}
