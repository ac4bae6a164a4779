/* What makes an output an ImageJ hyperstack. */
#include "geometry.h"
#include "head.h"
#include "imagej_blocks.h"
#include "recode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bytes, both generous. */
enum { DESCRIPTION_SIZE = 512, LIST_SIZE = 64 };

typedef struct {
    char *bytes;
    uint32_t *sizes;
    uint32_t total, count;
} block_list;

static void print_calibration(FILE *text, const hbip_geometry *g)
{
    const bool sized = g->pixel_width > 0 && g->pixel_height > 0;
    if (sized)
        (void)fputs("unit=micron\n", text);
    else if (g->z_step > 0)
        (void)fputs("unit=pixel\nzunit=micron\n", text);
    if (g->z_step > 0)
        (void)fprintf(text, "spacing=%.15g\n", g->z_step);
    else if (sized && g->depth > 1)
        (void)fputs("zunit=pixel\n", text); /* A missing spacing would mean one micron. */
    if (g->frame_interval > 0)
        (void)fprintf(text, "finterval=%.15g\n", g->frame_interval);
}

static bool set_description(TIFF *tiff, const hbip_head *head)
{
    const hbip_geometry *g = &head->geometry;
    char description[DESCRIPTION_SIZE];
    FILE *text = fmemopen(description, sizeof description, "w");
    if (!text)
        return false;
    (void)fprintf(text, "ImageJ=1.11a\nimages=%zu\nchannels=%zu\nslices=%zu\nframes=%zu\n",
                  hbip_plane_count(g), g->channels, g->depth, g->frames);
    (void)fputs("hyperstack=true\nmode=grayscale\nloop=false\n", text);
    print_calibration(text, g);
    if (g->channels == 1)
        (void)fprintf(text, "min=%.9g\nmax=%.9g\n", head->ranges->low, head->ranges->high);
    return fclose(text) == 0 && TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
}

/* A bound on the bytes of one label for each channel: 0 if none has a name. */
static size_t names_size(const hbip_geometry *g)
{
    size_t size = 0;
    for (size_t channel = 0; channel < g->channels; channel++)
        size += 2 * strlen(hbip_geometry_channel(g, channel)->name);
    return size;
}

static size_t label_count(const hbip_geometry *g)
{
    return names_size(g) ? hbip_plane_count(g) : 0;
}

static size_t blocks_size(const hbip_geometry *g)
{
    return LIST_SIZE + g->channels * sizeof(hbip_display_range) +
           names_size(g) * g->depth * g->frames;
}

static void append(block_list *list, const void *bytes, size_t size)
{
    memcpy(list->bytes + list->total, bytes, size);
    list->sizes[list->count++] = (uint32_t)size;
    list->total += (uint32_t)size;
}

static void fill_blocks(block_list *list, const hbip_head *head, bool big_endian)
{
    const hbip_geometry *g = &head->geometry;
    const uint32_t labels = (uint32_t)label_count(g);
    const uint32_t types[] = {HBIP_IMAGEJ_MAGIC, HBIP_IMAGEJ_RANGES, 1, HBIP_IMAGEJ_LABELS, labels};
    append(list, types, (labels ? 5 : 3) * sizeof *types);
    append(list, head->ranges, g->channels * sizeof *head->ranges);
    for (size_t plane = 0; plane < labels; plane++) {
        const char *name = hbip_geometry_channel(g, plane % g->channels)->name;
        char label[2 * HBIP_CHANNEL_NAME_SIZE];
        append(list, label,
               hbip_recode("UTF-8", name, strlen(name), big_endian ? "UTF-16BE" : "UTF-16LE", label,
                           sizeof label));
    }
}

static bool set_blocks(TIFF *tiff, const hbip_head *head)
{
    static const TIFFFieldInfo fields[] = {{HBIP_IMAGEJ_SIZES_TAG, TIFF_VARIABLE2, TIFF_VARIABLE2,
                                            TIFF_LONG, FIELD_CUSTOM, 1, 1, "Sizes"},
                                           {HBIP_IMAGEJ_BLOCKS_TAG, TIFF_VARIABLE2, TIFF_VARIABLE2,
                                            TIFF_BYTE, FIELD_CUSTOM, 1, 1, "Blocks"}};
    block_list list = {.bytes = malloc(blocks_size(&head->geometry)),
                       .sizes = calloc(2 + label_count(&head->geometry), sizeof *list.sizes)};
    if (list.bytes && list.sizes)
        fill_blocks(&list, head, TIFFIsBigEndian(tiff));
    const bool ok = list.count > 0 && TIFFMergeFieldInfo(tiff, fields, 2) == 0 &&
                    TIFFSetField(tiff, HBIP_IMAGEJ_SIZES_TAG, list.count, list.sizes) &&
                    TIFFSetField(tiff, HBIP_IMAGEJ_BLOCKS_TAG, list.total, list.bytes);
    free(list.bytes);
    free(list.sizes);
    return ok;
}

bool hbip_set_imagej_tags(TIFF *tiff, const hbip_head *head)
{
    const bool has_blocks = head->geometry.channels > 1 || label_count(&head->geometry) > 0;
    return set_description(tiff, head) && (!has_blocks || set_blocks(tiff, head));
}

size_t hbip_imagej_tags_size(const hbip_geometry *g)
{
    return DESCRIPTION_SIZE + blocks_size(g) + (2 + label_count(g)) * sizeof(uint32_t);
}
