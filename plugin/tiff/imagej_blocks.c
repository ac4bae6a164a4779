#include "imagej_blocks.h"

#include "recode.h"

#include <string.h>

/* The next block, and how many are left. */
typedef struct {
    const hbip_tiff_file *file;
    uint64_t size_at, block_at, left;
} cursor;

/* Longer than a name, so that one that is cut can be told from one that fits. */
typedef struct {
    char utf16[2 * HBIP_CHANNEL_NAME_SIZE];
} label;

/* Steps over a block, and returns its size. */
static uint64_t advance(cursor *at)
{
    const uint64_t size = hbip_tiff_integer(at->file, at->size_at, 4);
    at->size_at += 4;
    at->block_at += size;
    at->left--;
    return size;
}

static label next_label(cursor *at)
{
    label found = {""};
    const uint64_t start = at->block_at, size = advance(at);
    (void)hbip_tiff_bytes(at->file, start, found.utf16, size < sizeof found ? size : sizeof found);
    return found;
}

/* ImageJ shows only a label's first line. */
static void name_channel(const hbip_tiff_file *file, const label *text, size_t channel,
                         hbip_layout *layout)
{
    char name[2 * sizeof *text] = "";
    hbip_recode(TIFFIsBigEndian(file->tiff) ? "UTF-16BE" : "UTF-16LE", text, sizeof *text, "UTF-8",
                name, sizeof name - 1);
    name[strcspn(name, "\r\n")] = '\0';
    hbip_layout_name_channel(layout, channel, name);
}

/* A label is a channel's name if all its planes carry it. Scripts also write just one label for
   each channel, which are those of the first planes. False if the labels say something else. */
static bool read_names(cursor at, size_t count, hbip_layout *layout)
{
    const size_t channels = (size_t)hbip_layout_extent(layout, HBIP_AXIS_C).high + 1;
    if (at.file->pages->samples > 1 || channels > HBIP_MAX_DESCRIBED_CHANNELS ||
        (count != layout->plane_count && count != channels))
        return false;
    label names[HBIP_MAX_DESCRIBED_CHANNELS];
    bool seen[HBIP_MAX_DESCRIBED_CHANNELS] = {false};
    for (size_t i = 0; i < count; i++) {
        const size_t channel = count == channels ? i : (size_t)layout->planes[i].at[HBIP_AXIS_C];
        const label text = next_label(&at);
        if (seen[channel] && memcmp(&text, &names[channel], sizeof text) != 0)
            return false;
        names[channel] = text;
        seen[channel] = true;
    }
    for (size_t channel = 0; channel < channels; channel++)
        name_channel(at.file, &names[channel], channel, layout);
    return true;
}

/* NULL for what only sets the display. */
static const char *content_of(uint64_t type)
{
    enum { COLOURS = 0x6c757473, INFO = 0x696e666f, ROI = 0x726f6920, OVERLAY = 0x6f766572 };
    switch (type) {
    case HBIP_IMAGEJ_RANGES:
    case COLOURS:
        return NULL;
    case HBIP_IMAGEJ_LABELS:
        return "slice labels";
    case INFO:
        return "Info text";
    case ROI:
        return "selection";
    case OVERLAY:
        return "overlay";
    default:
        return "further ImageJ properties";
    }
}

void hbip_read_imagej_blocks(const hbip_tiff_file *file, hbip_layout *layout)
{
    enum { MAX_LIST_SIZE = 804 }; /* As in ImageJ. */
    hbip_raw_tag sizes, blocks;
    if (!hbip_tiff_find_tag(file, file->pages, HBIP_IMAGEJ_SIZES_TAG, &sizes) ||
        !hbip_tiff_find_tag(file, file->pages, HBIP_IMAGEJ_BLOCKS_TAG, &blocks) ||
        sizes.count < 2 || sizes.count > file->size / 4 ||
        hbip_tiff_integer(file, blocks.offset, 4) != HBIP_IMAGEJ_MAGIC)
        return;
    cursor at = {file, sizes.offset, blocks.offset, sizes.count};
    const uint64_t list_size = advance(&at);
    for (uint64_t entry = 4; entry + 8 <= list_size && entry < MAX_LIST_SIZE; entry += 8) {
        const uint64_t type = hbip_tiff_integer(file, blocks.offset + entry, 4);
        const uint64_t count = hbip_tiff_integer(file, blocks.offset + entry + 4, 4);
        if (count > at.left)
            return;
        if (content_of(type) && !(type == HBIP_IMAGEJ_LABELS && read_names(at, count, layout)))
            hbip_note(&layout->note, "left out its %s", content_of(type));
        for (uint64_t i = 0; i < count; i++)
            advance(&at);
    }
}
