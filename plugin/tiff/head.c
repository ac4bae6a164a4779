#include "head.h"

#include "geometry.h"
#include "handle.h"
#include "memory.h"
#include "plain_locale.h"

#include <libxml/chvalid.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Bytes, enough for BigTIFF. */
enum { DIRECTORY_SIZE = 320 };

static bool ends_with(const char *path, const char *ending)
{
    const size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && strcasecmp(path + length - tail, ending) == 0;
}

/* Control characters and broken UTF-8 would make the XML invalid, or split ImageJ's label. */
static void keep_to_text(char name[HBIP_CHANNEL_NAME_SIZE])
{
    name[HBIP_CHANNEL_NAME_SIZE - 1] = '\0';
    for (int size; *name; name += size) {
        static const int least_of_size[] = {0, ' ', 0x80, 0x800, 0x10000};
        size = (int)strlen(name);
        const int character = xmlGetUTF8Char((const xmlChar *)name, &size);
        if (character < least_of_size[size] || !xmlIsCharQ(character) || (*name & 0xc0) == 0x80) {
            *name = '?';
            size = 1;
        }
    }
}

/* Makes room for so many directories, and says whether 32-bit offsets reach all their planes. */
static bool make_room(hbip_head *head, size_t directories)
{
    const size_t tags = (head->ome ? hbip_ome_tags_size : hbip_imagej_tags_size)(&head->geometry);
    head->directories = directories;
    head->size = ((tags + directories * DIRECTORY_SIZE) / HBIP_ALIGNMENT + 1) * HBIP_ALIGNMENT;
    return hbip_head_plane_offset(head, directories) <= UINT32_MAX;
}

hbip_status hbip_head_plan(hbip_head *head, const char *path, const hbip_geometry *geometry,
                           hbip_sample_type type, hbip_error *error)
{
    *head = (hbip_head){.geometry = *geometry,
                        .type = type,
                        .ome = ends_with(path, ".ome.tif") || ends_with(path, ".ome.tiff")};
    for (size_t channel = 0; channel < HBIP_MAX_DESCRIBED_CHANNELS; channel++)
        keep_to_text(head->geometry.channel[channel].name);
    hbip_status status = hbip_geometry_check(geometry, error);
    if (status == HBIP_OK)
        status = hbip_check_plane_count((double)hbip_plane_count(geometry), error);
    if (status != HBIP_OK || make_room(head, hbip_plane_count(geometry)))
        return status;
    if (geometry->width > INT32_MAX || geometry->height > INT32_MAX)
        return hbip_fail(error, HBIP_INVALID, "a plane of %zu x %zu pixels is too long for TIFF",
                         geometry->width, geometry->height);
    head->big = head->ome;
    /* Past 4 GB only the first plane has a directory, as in ImageJ's own files. */
    if (head->big || make_room(head, 1))
        return HBIP_OK;
    return hbip_fail(
        error, HBIP_INVALID,
        "a plane of %zu x %zu pixels passes the 4 GB of ImageJ's TIFF; end the name in .ome.tif",
        geometry->width, geometry->height);
}

size_t hbip_head_sample_bytes(const hbip_head *head)
{
    return head->type == HBIP_UINT16 ? sizeof(uint16_t) : sizeof(float);
}

uint64_t hbip_head_plane_offset(const hbip_head *head, size_t plane)
{
    return head->size +
           plane * head->geometry.width * head->geometry.height * hbip_head_sample_bytes(head);
}

/* ImageJ's description names the unit of the resolution. For other readers it is the centimetre. */
static bool set_resolution(TIFF *tiff, const hbip_head *head)
{
    const hbip_geometry *g = &head->geometry;
    const bool sized = g->pixel_width > 0 && g->pixel_height > 0;
    const double unit = head->ome ? 1e4 : 1;
    return TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT,
                        sized && head->ome ? RESUNIT_CENTIMETER : RESUNIT_NONE) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, sized ? unit / g->pixel_width : 1.0) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, sized ? unit / g->pixel_height : 1.0);
}

/* The pixels never pass through libtiff, which lends out its tables of strips to be filled. */
static bool set_strip(TIFF *tiff, const hbip_head *head, size_t plane)
{
    uint64_t *offsets = NULL, *sizes = NULL;
    if (!TIFFWriteCheck(tiff, 0, "hbip") || !TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &offsets) ||
        !TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &sizes))
        return false;
    *offsets = hbip_head_plane_offset(head, plane);
    *sizes = hbip_head_plane_offset(head, plane + 1) - *offsets;
    return true;
}

static bool write_directory(TIFF *tiff, const hbip_head *head, size_t plane)
{
    const hbip_geometry *g = &head->geometry;
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)g->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)g->height) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)g->height) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)hbip_head_sample_bytes(head)) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                        head->type == HBIP_UINT16 ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
           set_resolution(tiff, head) && set_strip(tiff, head, plane) && TIFFWriteDirectory(tiff);
}

static bool render(const hbip_head *head, hbip_memory_file *file, hbip_tiff_log *log)
{
    TIFF *tiff = hbip_tiff_memory_handle(file, head->big ? "w8" : "w", log);
    if (!tiff)
        return false;
    const locale_t host = hbip_plain_locale_enter();
    bool ok = (head->ome ? hbip_set_ome_tags : hbip_set_imagej_tags)(tiff, head);
    hbip_plain_locale_leave(host);
    for (size_t plane = 0; ok && plane < head->directories; plane++)
        ok = write_directory(tiff, head, plane);
    TIFFClose(tiff);
    return ok;
}

hbip_status hbip_head_write(const hbip_head *head, hbip_output *output, hbip_error *error)
{
    hbip_memory_file file = {.bytes = calloc(head->size, 1), .capacity = head->size};
    hbip_tiff_log log = {0};
    const hbip_status status =
        file.bytes && render(head, &file, &log)
            ? hbip_output_put(output, 0, file.bytes, file.size, error)
            : hbip_fail(error, HBIP_NO_MEMORY, "cannot make the TIFF directories: %s",
                        *log.last_error ? log.last_error : "out of memory");
    free(file.bytes);
    return status;
}
