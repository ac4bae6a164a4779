/* An output, written a box at a time. Its head comes last, when the display ranges are known. */
#include "hbip/tiff.h"

#include "geometry.h"
#include "head.h"
#include "memory.h"
#include "note.h"
#include "real.h"

#include <math.h>
#include <stdlib.h>

struct hbip_tiff_writer {
    hbip_head head;
    hbip_output *output;
    size_t written;                   /* Pixels. */
    size_t clipped, missing, rounded; /* Pixels that uint16 has changed. */
};

static const hbip_display_range EMPTY_RANGE = {INFINITY, -INFINITY};

static hbip_status start(hbip_tiff_writer *writer, const char *path, const hbip_geometry *g,
                         hbip_sample_type type, hbip_error *error)
{
    hbip_head *head = &writer->head;
    hbip_error cause;
    hbip_status status = hbip_head_plan(head, path, g, type, &cause);
    if (status != HBIP_OK)
        return hbip_fail(error, status, "cannot write %s: %s", path, cause.message);
    head->ranges = hbip_allocate(g->channels, sizeof *head->ranges);
    if (!head->ranges)
        return hbip_out_of_memory(error);
    for (size_t channel = 0; channel < g->channels; channel++)
        head->ranges[channel] = EMPTY_RANGE;
    status = hbip_output_open(path, &writer->output, error);
    if (status != HBIP_OK)
        return status;
    return hbip_output_reserve(writer->output, hbip_head_plane_offset(head, hbip_plane_count(g)),
                               error);
}

hbip_status hbip_tiff_writer_create(const char *path, const hbip_geometry *geometry,
                                    hbip_sample_type type, hbip_tiff_writer **writer,
                                    hbip_error *error)
{
    *writer = calloc(1, sizeof **writer);
    const hbip_status status =
        *writer ? start(*writer, path, geometry, type, error) : hbip_out_of_memory(error);
    if (status != HBIP_OK) {
        hbip_tiff_writer_close(*writer);
        *writer = NULL;
    }
    return status;
}

/* Widens the range to hold the finite values. */
HBIP_KERNEL static void widen(hbip_display_range *range, const float *values, size_t count)
{
    float low = (float)range->low, high = (float)range->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const float for_low = isfinite(values[i]) ? values[i] : INFINITY;
        const float for_high = isfinite(values[i]) ? values[i] : -INFINITY;
        low = for_low < low ? for_low : low;
        high = for_high > high ? for_high : high;
    }
    *range = (hbip_display_range){low, high};
}

/* NaN gives 0. */
HBIP_INLINE uint16_t nearest_uint16(float value)
{
    const float low = value > 0 ? value : 0;
    return (uint16_t)rintf(low < UINT16_MAX ? low : UINT16_MAX);
}

HBIP_KERNEL static void to_uint16(hbip_tiff_writer *writer, const float *values, size_t count,
                                  uint16_t *to)
{
    unsigned missing = 0, clipped = 0, rounded = 0;
    for (size_t i = 0; i < count; i++) {
        to[i] = nearest_uint16(values[i]);
        const float change = fabsf(values[i] - (float)to[i]);
        missing += isnan(change) != 0;
        clipped += change > 0.5F;
        rounded += (change > 0) & (change <= 0.5F);
    }
    writer->missing += missing;
    writer->clipped += clipped;
    writer->rounded += rounded;
}

static hbip_status put_uint16(hbip_tiff_writer *writer, uint64_t offset, const float *values,
                              size_t count, hbip_error *error)
{
    enum { BLOCK = 1 << 15 };
    uint16_t block[BLOCK];
    hbip_status status = HBIP_OK;
    for (size_t done = 0; status == HBIP_OK && done < count; done += BLOCK) {
        const size_t size = count - done < BLOCK ? count - done : BLOCK;
        to_uint16(writer, values + done, size, block);
        status = hbip_output_put(writer->output, offset + done * sizeof *block, block,
                                 size * sizeof *block, error);
    }
    return status;
}

/* Pixels that are neighbours in the file. */
static hbip_status put_run(hbip_tiff_writer *writer, uint64_t offset, const float *values,
                           size_t count, hbip_error *error)
{
    return writer->head.type == HBIP_UINT16
               ? put_uint16(writer, offset, values, count, error)
               : hbip_output_put(writer->output, offset, values, count * sizeof *values, error);
}

hbip_status hbip_tiff_writer_write(hbip_tiff_writer *writer, hbip_box box, const float *pixels,
                                   hbip_error *error)
{
    const hbip_head *head = &writer->head;
    const hbip_geometry *g = &head->geometry;
    const size_t rows_per_run = box.width == g->width ? box.height : 1;
    hbip_status status = hbip_box_check(&box, g, error);
    for (size_t row = 0; status == HBIP_OK && row < box.depth * box.height; row += rows_per_run) {
        const size_t z = box.z + row / box.height, y = box.y + row % box.height;
        const size_t plane = (box.frame * g->depth + z) * g->channels + box.channel;
        const uint64_t offset = hbip_head_plane_offset(head, plane) +
                                (y * g->width + box.x) * hbip_head_sample_bytes(head);
        const float *run = pixels + row * box.width;
        widen(&head->ranges[box.channel], run, rows_per_run * box.width);
        status = put_run(writer, offset, run, rows_per_run * box.width, error);
    }
    if (status == HBIP_OK)
        writer->written += box.depth * box.height * box.width;
    return status;
}

static void note_uint16_losses(const hbip_tiff_writer *writer, hbip_error *note)
{
    enum { FEW_LEVELS = 100 }; /* Rounding then errs by over 0.5% of the range. */
    hbip_display_range all = EMPTY_RANGE;
    for (size_t channel = 0; channel < writer->head.geometry.channels; channel++) {
        const hbip_display_range range = writer->head.ranges[channel];
        all = (hbip_display_range){fmin(all.low, range.low), fmax(all.high, range.high)};
    }
    if (writer->clipped)
        hbip_note(note, "clipped %zu of %zu pixels to fit uint16, as the values run from %g to %g",
                  writer->clipped, writer->written, all.low, all.high);
    if (writer->missing)
        hbip_note(note, "wrote %zu missing pixels as 0, as uint16 has no NaN", writer->missing);
    if (writer->rounded && all.high - all.low < FEW_LEVELS)
        hbip_note(note, "rounding to uint16 leaves few grey levels between %g and %g", all.low,
                  all.high);
}

static bool has_optics(const hbip_geometry *g)
{
    bool found = g->na > 0 || g->immersion_index > 0 || g->magnification > 0;
    for (size_t channel = 0; channel < g->channels; channel++)
        found = found || hbip_channel_has_optics(hbip_geometry_channel(g, channel));
    return found;
}

static hbip_display_range as_stored(hbip_display_range range, hbip_sample_type type)
{
    if (range.low > range.high)
        return (hbip_display_range){0, 0};
    if (type != HBIP_UINT16)
        return range;
    return (hbip_display_range){nearest_uint16((float)range.low),
                                nearest_uint16((float)range.high)};
}

hbip_status hbip_tiff_writer_commit(hbip_tiff_writer *writer, hbip_error *note, hbip_error *error)
{
    hbip_head *head = &writer->head;
    hbip_error losses = {""};
    note_uint16_losses(writer, &losses);
    if (!head->ome && has_optics(&head->geometry))
        hbip_note(
            &losses,
            "ImageJ's TIFF has no place for the optics; a name that ends in .ome.tif keeps them");
    if (note)
        *note = losses;
    if (writer->written != hbip_pixel_count(&head->geometry))
        return hbip_fail(error, HBIP_INVALID, "%zu pixels were written to an image of %zu",
                         writer->written, hbip_pixel_count(&head->geometry));
    for (size_t channel = 0; channel < head->geometry.channels; channel++)
        head->ranges[channel] = as_stored(head->ranges[channel], head->type);
    const hbip_status status = hbip_head_write(head, writer->output, error);
    return status == HBIP_OK ? hbip_output_commit(writer->output, error) : status;
}

const char *hbip_tiff_writer_draft(const hbip_tiff_writer *writer)
{
    return hbip_output_draft(writer->output);
}

void hbip_tiff_writer_close(hbip_tiff_writer *writer)
{
    if (!writer)
        return;
    hbip_output_close(writer->output);
    free(writer->head.ranges);
    free(writer);
}

hbip_status hbip_tiff_write_as(const char *path, const hbip_image *image, hbip_sample_type type,
                               hbip_error *note, hbip_error *error)
{
    const hbip_geometry *g = &image->geometry;
    if (!image->pixels)
        return hbip_fail(error, HBIP_INVALID, "cannot write %s: the image has no pixels", path);
    hbip_tiff_writer *writer;
    hbip_status status = hbip_tiff_writer_create(path, g, type, &writer, error);
    for (size_t i = 0; status == HBIP_OK && i < g->frames * g->channels; i++) {
        const hbip_box box = hbip_volume_box(g, i);
        status = hbip_tiff_writer_write(writer, box,
                                        hbip_image_volume(image, box.frame, box.channel), error);
    }
    if (status == HBIP_OK)
        status = hbip_tiff_writer_commit(writer, note, error);
    hbip_tiff_writer_close(writer);
    return status;
}

hbip_status hbip_tiff_write(const char *path, const hbip_image *image, hbip_error *error)
{
    return hbip_tiff_write_as(path, image, HBIP_FLOAT32, NULL, error);
}
