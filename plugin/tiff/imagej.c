/* ImageJ's description, of key=value lines, and SCIFIO's, which extends it. */
#include "dialect.h"
#include "imagej_blocks.h"
#include "units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[128];
} value;

static value find_value(const char *text, const char *key, const char *fallback)
{
    char pattern[32];
    const int length = snprintf(pattern, sizeof pattern, "\n%s=", key);
    const char *line = strstr(text, pattern), *start = line ? line + length : fallback;
    value found = {""};
    const size_t size = strcspn(start, "\r\n");
    memcpy(found.text, start, size < sizeof found.text ? size : sizeof found.text - 1);
    return found;
}

static double find_number(const char *text, const char *key, const char *fallback)
{
    return strtod(find_value(text, key, fallback).text, NULL);
}

/* An item of a list with commas, or "". */
static value list_item(value list, size_t index)
{
    char *rest = list.text, *item;
    value found = {""};
    while ((item = strsep(&rest, ",")) && index > 0)
        index--;
    if (item)
        (void)snprintf(found.text, sizeof found.text, "%s", item);
    return found;
}

/* Letters of the axes, fastest first. tifffile may state an order, and SCIFIO always does. */
static value find_order(const char *text)
{
    const value axes = find_value(text, "axes", "");
    value order = find_value(text, "order", "");
    if (strncmp(text, "SCIFIO=", 7) == 0)
        for (size_t i = 0; i < HBIP_MAX_GRID_AXES; i++)
            order.text[i] = list_item(axes, i).text[0];
    return order;
}

static hbip_grid find_grid(const char *text)
{
    static const char *const keys[HBIP_AXES] = {"frames", "channels", "slices"};
    char letters[sizeof(value) + HBIP_AXES];
    (void)snprintf(letters, sizeof letters, "%sczt", find_order(text).text);
    hbip_axis order[HBIP_AXES];
    bool seen[HBIP_AXES + 1] = {[HBIP_AXES] = true};
    size_t count = 0;
    for (const char *letter = letters; *letter; letter++) {
        const hbip_axis axis = hbip_axis_named(*letter);
        if (!seen[axis])
            order[count++] = axis;
        seen[axis] = true;
    }
    hbip_grid grid = {0};
    while (count-- > 0)
        hbip_grid_append(&grid, order[count], find_number(text, keys[order[count]], "1"));
    return grid;
}

/* Bio-Formats counts the samples of a page among the channels, which ImageJ does not. */
static void discount_samples(hbip_grid *grid, const hbip_tiff_file *file)
{
    const double samples = file->pages->samples;
    for (size_t i = 0; i < grid->rank; i++)
        if (grid->axes[i] == HBIP_AXIS_C && grid->lengths[i] == samples &&
            hbip_grid_size(grid) == samples * (double)file->page_count)
            grid->lengths[i] = 1;
}

static hbip_status add_planes(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                              hbip_error *error)
{
    hbip_grid grid = find_grid(text);
    const double images = find_number(text, "images", "1");
    if (images > 1 && hbip_grid_size(&grid) == 1)
        hbip_grid_append(&grid, HBIP_AXIS_Z, images);
    else if (hbip_grid_size(&grid) == 1) /* Single images, joined by another program. */
        hbip_grid_append(&grid, HBIP_AXIS_Z, (double)file->page_count);
    discount_samples(&grid, file);
    if (hbip_grid_size(&grid) > 1 && file->page_count == 1 &&
        hbip_contiguous_pages(file, file->pages) == 1) {
        hbip_note(&layout->note, "its description counts %.15g planes, but it holds only one",
                  hbip_grid_size(&grid));
        grid = (hbip_grid){0};
    }
    return hbip_layout_add_pages(layout, file, grid, error);
}

static void calibrate_imagej(hbip_tiff_file *file, const char *text, hbip_geometry *g)
{
    const value unit = find_value(text, "unit", "");
    hbip_read_resolution(file, unit.text, find_value(text, "yunit", unit.text).text, g);
    /* ImageJ omits a spacing of 1. */
    const char *omitted = find_number(text, "slices", "1") > 1 ? "1" : "0";
    g->z_step = hbip_micrometres(fabs(find_number(text, "spacing", omitted)),
                                 find_value(text, "zunit", unit.text).text);
    g->frame_interval =
        hbip_seconds(find_number(text, "finterval", "0"), find_value(text, "tunit", "s").text);
}

static void calibrate_scifio(const char *text, hbip_geometry *g)
{
    const value order = find_order(text);
    for (size_t i = 0; order.text[i]; i++) {
        const double scale = strtod(list_item(find_value(text, "scales", ""), i).text, NULL);
        const value unit = list_item(find_value(text, "units", ""), i);
        if (order.text[i] == 'X')
            g->pixel_width = hbip_micrometres(scale, unit.text);
        else if (order.text[i] == 'Y')
            g->pixel_height = hbip_micrometres(scale, unit.text);
        else if (order.text[i] == 'Z')
            g->z_step = hbip_micrometres(scale, unit.text);
        else if (order.text[i] == 'T')
            g->frame_interval = hbip_seconds(scale, unit.text);
    }
}

/* ImageJ stores int16 plus 32768, and undoes that with a calibration function. */
static void calibrate_values(const char *text, hbip_layout *layout)
{
    if (!*find_value(text, "cf", "").text)
        return;
    if (find_number(text, "cf", "") == 0 && find_number(text, "c0", "0") == INT16_MIN &&
        find_number(text, "c1", "0") == 1)
        for (size_t i = 0; i < layout->plane_count; i++)
            layout->planes[i].source.offset = INT16_MIN;
    else
        hbip_note(&layout->note, "took the stored values, without ImageJ's calibration function");
}

hbip_status hbip_describe_imagej(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                 hbip_error *error)
{
    if (strncmp(text, "ImageJ=", 7) == 0)
        calibrate_imagej(file, text, &layout->geometry);
    else if (strncmp(text, "SCIFIO=", 7) == 0)
        calibrate_scifio(text, &layout->geometry);
    else
        return HBIP_OK;
    const hbip_status status = add_planes(file, text, layout, error);
    calibrate_values(text, layout);
    if (status == HBIP_OK)
        hbip_read_imagej_blocks(file, layout);
    return status;
}
