/* An image on disk, in one file or many, read a box at a time. */
#include "hbip/tiff.h"

#include "dialect.h"
#include "folder.h"
#include "geometry.h"
#include "memory.h"
#include "plain_locale.h"

#include <stdlib.h>

struct hbip_tiff_reader {
    hbip_folder folder;
    hbip_layout layout;
    hbip_tiff_file file; /* The one that was used last. */
    hbip_chunk_cache cache;
};

static hbip_status blame(const char *path, hbip_status status, hbip_error *error)
{
    if (status == HBIP_OK || !error)
        return status;
    const hbip_error cause = *error;
    return hbip_fail(error, status, "%s: %s", path, cause.message);
}

static hbip_status open_member(hbip_tiff_reader *reader, size_t member, hbip_error *error)
{
    const char *path = reader->folder.members[member].path;
    if (reader->file.tiff && reader->file.path == path)
        return HBIP_OK;
    hbip_tiff_file_close(&reader->file);
    hbip_chunk_cache_forget(&reader->cache);
    return hbip_tiff_file_open(&reader->file, path, error);
}

static hbip_status merge(hbip_tiff_reader *reader, size_t member, const hbip_layout *part,
                         hbip_error *error)
{
    static const char *const plurals[HBIP_AXES] = {"time points", "channels", "slices"};
    hbip_status status = HBIP_OK;
    for (size_t i = 0; status == HBIP_OK && i < part->plane_count; i++) {
        hbip_plane plane = part->planes[i];
        plane.file = member;
        for (int axis = 0; axis < HBIP_AXES; axis++) {
            if (reader->folder.varies[axis] && plane.at[axis] > 0)
                return hbip_fail(error, HBIP_INVALID,
                                 "it holds several %s, so its name cannot count them; give one "
                                 "file, or a folder of single planes",
                                 plurals[axis]);
            plane.at[axis] += reader->folder.members[member].at[axis];
        }
        status = hbip_layout_add(&reader->layout, &plane, error);
    }
    if (member == 0)
        reader->layout.geometry = part->geometry;
    const size_t first = (size_t)reader->folder.members[member].at[HBIP_AXIS_C];
    for (size_t channel = 0; channel < part->geometry.channels; channel++)
        hbip_layout_describe_channel(&reader->layout, first + channel,
                                     hbip_geometry_channel(&part->geometry, channel));
    if (*part->note.message)
        hbip_note(&reader->layout.note, "%s", part->note.message);
    return status;
}

static hbip_status add_member(hbip_tiff_reader *reader, size_t member, hbip_error *error)
{
    hbip_layout part = {0};
    hbip_status status = open_member(reader, member, error);
    if (status == HBIP_OK)
        status = hbip_describe_file(&reader->file, &part, error);
    if (status == HBIP_OK)
        status = merge(reader, member, &part, error);
    hbip_layout_release(&part);
    return blame(reader->folder.members[member].path, status, error);
}

static hbip_status describe_members(hbip_tiff_reader *reader, const char *path, hbip_error *error)
{
    hbip_status status = blame(path, hbip_folder_list(path, &reader->folder, error), error);
    for (size_t member = 0; status == HBIP_OK && member < reader->folder.count; member++)
        status = add_member(reader, member, error);
    if (status == HBIP_OK)
        status = blame(path, hbip_layout_finish(&reader->layout, error), error);
    const hbip_geometry *g = &reader->layout.geometry;
    if (reader->folder.varies[HBIP_AXIS_T] || reader->folder.varies[HBIP_AXIS_C])
        hbip_note(&reader->layout.note,
                  "the names give %zu slices, %zu channels and %zu time points", g->depth,
                  g->channels, g->frames);
    else if (reader->folder.varies[HBIP_AXIS_Z])
        hbip_note(&reader->layout.note, "took its %zu files as the slices of one stack",
                  reader->folder.count);
    return status;
}

/* Numbers and the case of letters are read as in the C locale, whatever a host has set. */
hbip_status hbip_tiff_reader_open(const char *path, hbip_tiff_reader **reader, hbip_error *note,
                                  hbip_error *error)
{
    *reader = calloc(1, sizeof **reader);
    const locale_t host = hbip_plain_locale_enter();
    const hbip_status status =
        *reader ? describe_members(*reader, path, error) : hbip_out_of_memory(error);
    hbip_plain_locale_leave(host);
    if (note)
        *note = status == HBIP_OK ? (*reader)->layout.note : (hbip_error){""};
    if (status != HBIP_OK) {
        hbip_tiff_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

const hbip_geometry *hbip_tiff_reader_geometry(const hbip_tiff_reader *reader)
{
    return &reader->layout.geometry;
}

hbip_status hbip_tiff_reader_read(hbip_tiff_reader *reader, hbip_box box, float *pixels,
                                  hbip_error *error)
{
    const hbip_geometry *g = &reader->layout.geometry;
    const size_t first = (box.frame * g->channels + box.channel) * g->depth + box.z;
    hbip_status status = hbip_box_check(&box, g, error);
    for (size_t z = 0; status == HBIP_OK && z < box.depth; z++) {
        const hbip_plane *plane = &reader->layout.planes[first + z];
        status = open_member(reader, plane->file, error);
        if (status == HBIP_OK)
            status = hbip_decode_rectangle(&reader->file, &plane->source, &box, &reader->cache,
                                           pixels + z * box.height * box.width, error);
        blame(reader->folder.members[plane->file].path, status, error);
    }
    return status;
}

void hbip_tiff_reader_close(hbip_tiff_reader *reader)
{
    if (!reader)
        return;
    hbip_tiff_file_close(&reader->file);
    hbip_chunk_cache_release(&reader->cache);
    hbip_layout_release(&reader->layout);
    hbip_folder_release(&reader->folder);
    free(reader);
}

hbip_status hbip_tiff_read(const char *path, hbip_image *image, hbip_error *note, hbip_error *error)
{
    *image = (hbip_image){0};
    hbip_tiff_reader *reader;
    hbip_status status = hbip_tiff_reader_open(path, &reader, note, error);
    if (status != HBIP_OK)
        return status;
    const hbip_geometry *g = hbip_tiff_reader_geometry(reader);
    status = blame(path, hbip_image_create(image, g, error), error);
    for (size_t i = 0; status == HBIP_OK && i < g->frames * g->channels; i++) {
        const hbip_box box = hbip_volume_box(g, i);
        status = hbip_tiff_reader_read(reader, box,
                                       hbip_image_volume(image, box.frame, box.channel), error);
    }
    if (status != HBIP_OK)
        hbip_image_release(image);
    hbip_tiff_reader_close(reader);
    return status;
}
