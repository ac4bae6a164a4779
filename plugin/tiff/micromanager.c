/* Micro-Manager's NDTiff: every page states its own place, as JSON in a private tag. */
#include "dialect.h"
#include "json_tag.h"
#include "memory.h"

#include <math.h>
#include <string.h>

enum { METADATA_TAG = 51123 };

typedef struct {
    json_t *channels; /* The index of each name so far. */
    json_t *series;   /* The first page's other axes, such as the stage position. */
    size_t skipped;
} acquisition;

/* Removes an axis from `axes`. Its value is a number, or a name to be numbered. */
static int64_t take_axis(json_t *axes, const char *key, json_t *names)
{
    const json_t *value = json_object_get(axes, key);
    const char *name = json_string_value(value);
    if (name && !json_object_get(names, name))
        json_object_set_new(names, name, json_real((double)json_object_size(names)));
    const double index = json_number_value(name ? json_object_get(names, name) : value);
    json_object_del(axes, key);
    return (int64_t)fmax(INT32_MIN, fmin(index, INT32_MAX));
}

static hbip_status add_page(const hbip_page *page, json_t *axes, acquisition *run,
                            hbip_layout *layout, hbip_error *error)
{
    static const char *const keys[HBIP_AXES] = {"time", "channel", "z"};
    if (!json_is_object(axes))
        return hbip_fail(error, HBIP_INVALID, "a page lacks its Micro-Manager axes");
    int64_t at[HBIP_AXES];
    for (int axis = 0; axis < HBIP_AXES; axis++)
        at[axis] = take_axis(axes, keys[axis], run->channels);
    if (!run->series)
        run->series = json_incref(axes);
    if (json_equal(axes, run->series))
        return hbip_layout_add_page(layout, page, page->samples, at, error);
    run->skipped++;
    return HBIP_OK;
}

hbip_status hbip_describe_micromanager(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                       hbip_error *error)
{
    (void)text;
    json_t *first = hbip_json_tag(file, file->pages, METADATA_TAG);
    const bool recognised = json_object_get(first, "Axes") != NULL;
    json_decref(first);
    if (!recognised)
        return HBIP_OK;
    acquisition run = {.channels = json_object()};
    hbip_status status = run.channels ? HBIP_OK : hbip_out_of_memory(error);
    for (size_t i = 0; status == HBIP_OK && i < file->page_count; i++) {
        json_t *json = hbip_json_tag(file, &file->pages[i], METADATA_TAG);
        status = add_page(&file->pages[i], json_object_get(json, "Axes"), &run, layout, error);
        json_decref(json);
    }
    if (run.skipped > 0)
        hbip_note(&layout->note, "left out %zu pages of other positions", run.skipped);
    for (void *at = json_object_iter(run.channels); at;
         at = json_object_iter_next(run.channels, at))
        hbip_layout_name_channel(layout, (size_t)json_number_value(json_object_iter_value(at)),
                                 json_object_iter_key(at));
    json_decref(run.channels);
    json_decref(run.series);
    return status;
}
