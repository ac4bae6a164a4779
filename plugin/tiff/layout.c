#include "layout.h"

#include "geometry.h"
#include "growth.h"
#include "memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

hbip_axis hbip_axis_named(char letter)
{
    hbip_axis axis = 0;
    while (axis < HBIP_AXES && "TCZ"[axis] != toupper((unsigned char)letter))
        axis++;
    return axis;
}

void hbip_grid_append(hbip_grid *grid, hbip_axis axis, double length)
{
    grid->axes[grid->rank] = axis;
    /* NaN fails every later test of the size. */
    grid->lengths[grid->rank++] = length >= 1 && length == floor(length) ? length : NAN;
}

double hbip_grid_size(const hbip_grid *grid)
{
    double size = 1;
    for (size_t i = 0; i < grid->rank; i++)
        size *= grid->lengths[i];
    return size;
}

void hbip_grid_locate(const hbip_grid *grid, size_t index, int64_t at[HBIP_AXES])
{
    size_t strides[HBIP_AXES] = {1, 1, 1};
    memset(at, 0, HBIP_AXES * sizeof *at);
    for (size_t i = grid->rank; i-- > 0;) {
        const size_t length = (size_t)grid->lengths[i];
        at[grid->axes[i]] += (int64_t)(index % length * strides[grid->axes[i]]);
        strides[grid->axes[i]] *= length;
        index /= length;
    }
}

static hbip_status check_alike(const hbip_page *first, const hbip_page *page, hbip_error *error)
{
    if (page->width != first->width || page->height != first->height)
        return hbip_fail(error, HBIP_INVALID,
                         "the planes differ in size, %u x %u and %u x %u, so they are no stack",
                         first->width, first->height, page->width, page->height);
    if (page->bits != first->bits || page->format != first->format ||
        page->samples != first->samples)
        return hbip_fail(error, HBIP_INVALID,
                         "the planes differ in sample type, so they are no stack");
    return HBIP_OK;
}

hbip_status hbip_layout_add(hbip_layout *layout, const hbip_plane *plane, hbip_error *error)
{
    const hbip_status status = hbip_check_plane_count((double)layout->plane_count + 1, error);
    if (status != HBIP_OK)
        return status;
    hbip_plane *planes = hbip_grow(layout->planes, layout->plane_count, sizeof *planes);
    if (!planes)
        return hbip_out_of_memory(error);
    layout->planes = planes;
    planes[layout->plane_count++] = *plane;
    return check_alike(&planes[0].source.page, &plane->source.page, error);
}

hbip_status hbip_layout_add_page(hbip_layout *layout, const hbip_page *page, size_t samples,
                                 const int64_t at[HBIP_AXES], hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (uint16_t sample = 0; status == HBIP_OK && sample < samples; sample++) {
        hbip_plane plane = {.source = {.page = *page, .sample = sample}};
        memcpy(plane.at, at, sizeof plane.at);
        plane.at[HBIP_AXIS_C] = at[HBIP_AXIS_C] * (int64_t)samples + sample;
        status = hbip_layout_add(layout, &plane, error);
    }
    return status;
}

hbip_status hbip_layout_add_samples(hbip_layout *layout, hbip_tiff_file *file,
                                    const hbip_grid *grid, size_t samples, hbip_error *error)
{
    const bool contiguous = file->page_count == 1;
    const size_t held = contiguous ? hbip_contiguous_pages(file, file->pages) : file->page_count;
    const double stated = hbip_grid_size(grid) / (double)samples;
    if (stated != floor(stated))
        return hbip_fail(error, HBIP_INVALID, "the description's dimensions do not fit the pages");
    if (stated > (double)held)
        return hbip_fail(error, HBIP_INVALID,
                         "the file is truncated: it holds %zu of its %.15g planes", held, stated);
    if (stated < (double)file->page_count)
        hbip_note(&layout->note, "left out %zu pages after the first series",
                  file->page_count - (size_t)stated);
    hbip_status status = hbip_check_plane_count(hbip_grid_size(grid), error);
    for (size_t i = 0; status == HBIP_OK && i < (size_t)stated * samples; i++) {
        hbip_plane plane = {.source = {.page = file->pages[contiguous ? 0 : i / samples],
                                       .sample = (uint16_t)(i % samples),
                                       .shift = contiguous ? i / samples : 0}};
        hbip_grid_locate(grid, i, plane.at);
        status = hbip_layout_add(layout, &plane, error);
    }
    return status;
}

hbip_status hbip_layout_add_pages(hbip_layout *layout, hbip_tiff_file *file, hbip_grid grid,
                                  hbip_error *error)
{
    const size_t colours = (size_t)file->pages->samples - file->pages->has_alpha;
    if (file->pages->has_alpha)
        hbip_note(&layout->note, "left out the alpha channel");
    hbip_grid_append(&grid, HBIP_AXIS_C, (double)colours);
    return hbip_layout_add_samples(layout, file, &grid, colours, error);
}

static int compare_planes(const void *left, const void *right)
{
    const hbip_plane *a = left, *b = right;
    for (int axis = 0; axis < HBIP_AXES; axis++)
        if (a->at[axis] != b->at[axis])
            return a->at[axis] < b->at[axis] ? -1 : 1;
    return 0;
}

hbip_extent hbip_layout_extent(const hbip_layout *layout, hbip_axis axis)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 0; i < layout->plane_count; i++) {
        const int64_t at = layout->planes[i].at[axis];
        low = at < low ? at : low;
        high = at > high ? at : high;
    }
    return (hbip_extent){low, high};
}

/* Shifts an axis to start at 0, and returns its length. */
static size_t rebase(hbip_layout *layout, hbip_axis axis)
{
    const hbip_extent extent = hbip_layout_extent(layout, axis);
    for (size_t i = 0; i < layout->plane_count; i++)
        layout->planes[i].at[axis] -= extent.low;
    return (size_t)(extent.high - extent.low) + 1;
}

hbip_status hbip_layout_finish(hbip_layout *layout, hbip_error *error)
{
    hbip_geometry *g = &layout->geometry;
    if (layout->plane_count == 0)
        return hbip_fail(error, HBIP_INVALID, "its description names none of its pages");
    g->width = layout->planes->source.page.width;
    g->height = layout->planes->source.page.height;
    g->frames = rebase(layout, HBIP_AXIS_T);
    g->channels = rebase(layout, HBIP_AXIS_C);
    g->depth = rebase(layout, HBIP_AXIS_Z);
    qsort(layout->planes, layout->plane_count, sizeof *layout->planes, compare_planes);
    for (size_t i = 1; i < layout->plane_count; i++)
        if (compare_planes(&layout->planes[i - 1], &layout->planes[i]) == 0)
            return hbip_fail(error, HBIP_INVALID,
                             "two planes claim the same slice, channel and time point");
    if ((double)g->frames * (double)g->channels * (double)g->depth != (double)layout->plane_count)
        return hbip_fail(error, HBIP_INVALID,
                         "the image is incomplete: %zu planes for %zu slices, %zu channels and "
                         "%zu time points",
                         layout->plane_count, g->depth, g->channels, g->frames);
    return hbip_geometry_check(g, error);
}

/* NULL if there is no room. */
static hbip_channel_info *channel_slot(hbip_layout *layout, size_t channel)
{
    if (channel < HBIP_MAX_DESCRIBED_CHANNELS)
        return &layout->geometry.channel[channel];
    hbip_note(&layout->note, "kept the names and optics of only the first %d channels",
              HBIP_MAX_DESCRIBED_CHANNELS);
    return NULL;
}

static bool is_described(const hbip_channel_info *info)
{
    return *info->name || hbip_channel_has_optics(info);
}

void hbip_layout_describe_channel(hbip_layout *layout, size_t channel,
                                  const hbip_channel_info *info)
{
    hbip_channel_info *slot = is_described(info) ? channel_slot(layout, channel) : NULL;
    if (slot && !is_described(slot))
        *slot = *info;
}

void hbip_layout_name_channel(hbip_layout *layout, size_t channel, const char *name)
{
    hbip_channel_info *info = *name ? channel_slot(layout, channel) : NULL;
    if (!info)
        return;
    size_t size = strnlen(name, sizeof info->name - 1);
    if (name[size])
        hbip_note(&layout->note, "shortened a channel's name to %zu bytes", size);
    while (size > 0 && (name[size] & 0xc0) == 0x80) /* The middle of a character. */
        size--;
    (void)snprintf(info->name, sizeof info->name, "%.*s", (int)size, name);
}

void hbip_layout_release(hbip_layout *layout)
{
    free(layout->planes);
    *layout = (hbip_layout){0};
}
