/* tifffile's description: JSON with the array's shape, and perhaps a letter for each axis. */
#include "dialect.h"
#include "json_tag.h"

#include <string.h>

typedef struct {
    size_t rank;
    double lengths[HBIP_MAX_GRID_AXES];
    char letters[HBIP_MAX_GRID_AXES]; /* Q where there is no name. */
} array_shape;

/* Axes of length 1 are left out, since they can stand anywhere. */
static bool parse_shape(const json_t *json, array_shape *shape)
{
    const json_t *lengths = json_object_get(json, "shape");
    const char *letters = json_string_value(json_object_get(json, "axes"));
    const size_t rank = json_array_size(lengths);
    if (rank >= HBIP_MAX_GRID_AXES || (letters && strlen(letters) != rank))
        return false;
    for (size_t i = 0; i < rank; i++) {
        shape->lengths[shape->rank] = json_number_value(json_array_get(lengths, i));
        shape->letters[shape->rank] = letters && letters[i] != 'I' ? letters[i] : 'Q';
        shape->rank += shape->lengths[shape->rank] != 1;
    }
    return true;
}

/* Removes the last axis if it has this length and one of these names. */
static bool pop_axis(array_shape *shape, double length, const char *letters)
{
    if (length == 1)
        return true;
    if (shape->rank == 0 || shape->lengths[shape->rank - 1] != length ||
        !strchr(letters, shape->letters[shape->rank - 1]))
        return false;
    shape->rank--;
    return true;
}

/* Leaves the axes of the pages, and gives the name of the samples' axis, or 0 if nothing fits. */
static char pop_page(array_shape *shape, const hbip_page *page, bool interleaved)
{
    const size_t rank = shape->rank;
    if ((interleaved && !pop_axis(shape, page->samples, "QSCZT")) ||
        !pop_axis(shape, page->width, "QX") || !pop_axis(shape, page->height, "QY") ||
        (!interleaved && !pop_axis(shape, page->samples, "QSCZT")))
        return 0;
    return page->samples == 1 ? 'S' : shape->letters[interleaved ? rank - 1 : shape->rank];
}

static hbip_status name_axes(const array_shape *shape, hbip_grid *grid, hbip_error *error)
{
    for (size_t i = 0; i < shape->rank; i++) {
        const bool only_unnamed = shape->rank == 1 && shape->letters[i] == 'Q';
        const hbip_axis axis = only_unnamed               ? HBIP_AXIS_Z
                               : shape->letters[i] == 'S' ? HBIP_AXIS_C
                                                          : hbip_axis_named(shape->letters[i]);
        if (axis == HBIP_AXES)
            return hbip_fail(error, HBIP_INVALID,
                             "it does not say whether its axis of length %.15g is depth, channels "
                             "or time; save it with axes, such as metadata={'axes': 'CZYX'}",
                             shape->lengths[i]);
        hbip_grid_append(grid, axis, shape->lengths[i]);
    }
    return HBIP_OK;
}

static hbip_status add_planes(hbip_tiff_file *file, const json_t *json, hbip_layout *layout,
                              hbip_error *error)
{
    const hbip_page *page = file->pages;
    uint16_t planar = PLANARCONFIG_CONTIG;
    TIFFGetField(file->tiff, TIFFTAG_PLANARCONFIG, &planar);
    array_shape shape = {0};
    const char sample_letter =
        parse_shape(json, &shape) ? pop_page(&shape, page, planar == PLANARCONFIG_CONTIG) : 0;
    if (!sample_letter)
        return hbip_fail(error, HBIP_INVALID,
                         "the shape in its description does not match its pages; save it with Y "
                         "and X as the last axes");
    hbip_grid grid = {0};
    const hbip_status status = name_axes(&shape, &grid, error);
    if (status != HBIP_OK)
        return status;
    if (shape.rank == 0) /* Planes that were appended one by one. */
        hbip_grid_append(&grid, HBIP_AXIS_Z, (double)file->page_count);
    if (sample_letter == 'S' || (sample_letter == 'Q' && planar == PLANARCONFIG_CONTIG))
        return hbip_layout_add_pages(layout, file, grid, error);
    /* tifffile stores any 3 or 4 planes as colour, so a fourth is no alpha. */
    if (sample_letter == 'Q')
        hbip_note(&layout->note, "read its %u planes as channels, since they are stored as colour",
                  page->samples);
    hbip_grid_append(&grid, sample_letter == 'Q' ? HBIP_AXIS_C : hbip_axis_named(sample_letter),
                     page->samples);
    return hbip_layout_add_samples(layout, file, &grid, page->samples, error);
}

hbip_status hbip_describe_shaped(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                 hbip_error *error)
{
    /* A user's own description comes first, and tifffile's in a second tag. */
    json_t *json = hbip_json_tag(file, file->pages, TIFFTAG_IMAGEDESCRIPTION);
    if (!json && strstr(text, "{\"shape\":") == text)
        return hbip_fail(error, HBIP_INVALID, "its JSON is damaged, so its axes are unknown");
    const hbip_status status = json_is_array(json_object_get(json, "shape"))
                                   ? add_planes(file, json, layout, error)
                                   : HBIP_OK;
    json_decref(json);
    return status;
}
