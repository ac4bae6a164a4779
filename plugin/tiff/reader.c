#include "reader.h"

#include "dialect.h"
#include "hbip/tiff.h"
#include "plain_locale.h"

static hbip_status blame(const char *path, hbip_status status, hbip_error *error)
{
    if (status == HBIP_OK || !error)
        return status;
    const hbip_error cause = *error;
    return hbip_fail(error, status, "%s: %s", path, cause.message);
}

static hbip_status open_member(hbip_reader *reader, size_t member, hbip_error *error)
{
    const char *path = reader->folder.members[member].path;
    if (reader->file.tiff && reader->file.path == path)
        return HBIP_OK;
    hbip_tiff_file_close(&reader->file);
    return hbip_tiff_file_open(&reader->file, path, error);
}

static hbip_status merge(hbip_reader *reader, size_t member, const hbip_layout *part,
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
        hbip_layout_note(&reader->layout, "%s", part->note.message);
    return status;
}

static hbip_status add_member(hbip_reader *reader, size_t member, hbip_error *error)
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

static hbip_status describe_members(hbip_reader *reader, const char *path, hbip_error *error)
{
    *reader = (hbip_reader){0};
    hbip_status status = blame(path, hbip_folder_list(path, &reader->folder, error), error);
    for (size_t member = 0; status == HBIP_OK && member < reader->folder.count; member++)
        status = add_member(reader, member, error);
    if (status == HBIP_OK)
        status = blame(path, hbip_layout_finish(&reader->layout, error), error);
    const hbip_geometry *g = &reader->layout.geometry;
    if (reader->folder.varies[HBIP_AXIS_T] || reader->folder.varies[HBIP_AXIS_C])
        hbip_layout_note(&reader->layout,
                         "the names give %zu slices, %zu channels and %zu time points", g->depth,
                         g->channels, g->frames);
    return status;
}

/* Numbers and the case of letters are read as in the C locale, whatever a host has set. */
hbip_status hbip_reader_open(hbip_reader *reader, const char *path, hbip_error *error)
{
    const locale_t host = hbip_plain_locale_enter();
    const hbip_status status = describe_members(reader, path, error);
    hbip_plain_locale_leave(host);
    return status;
}

hbip_status hbip_reader_plane(hbip_reader *reader, size_t index, float *pixels, hbip_error *error)
{
    const hbip_plane *plane = &reader->layout.planes[index];
    hbip_status status = open_member(reader, plane->file, error);
    if (status == HBIP_OK)
        status = hbip_decode_plane(&reader->file, &plane->source, pixels, error);
    return blame(reader->folder.members[plane->file].path, status, error);
}

void hbip_reader_close(hbip_reader *reader)
{
    hbip_tiff_file_close(&reader->file);
    hbip_layout_release(&reader->layout);
    hbip_folder_release(&reader->folder);
}

hbip_status hbip_tiff_read(const char *path, hbip_image *image, hbip_error *note, hbip_error *error)
{
    *image = (hbip_image){0};
    hbip_reader reader;
    hbip_status status = hbip_reader_open(&reader, path, error);
    const hbip_geometry *g = &reader.layout.geometry;
    if (status == HBIP_OK)
        status = blame(path, hbip_image_create(image, g, error), error);
    for (size_t i = 0; status == HBIP_OK && i < reader.layout.plane_count; i++)
        status = hbip_reader_plane(&reader, i, image->pixels + i * g->width * g->height, error);
    if (status != HBIP_OK)
        hbip_image_release(image);
    if (note)
        *note = status == HBIP_OK ? reader.layout.note : (hbip_error){""};
    hbip_reader_close(&reader);
    return status;
}
