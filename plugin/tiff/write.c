/* ImageJ finds the first plane and takes the others to follow it with no gap, whatever their
   directories say. So all directories are written first, and then all pixels. */
#include "hbip/tiff.h"

#include "handle.h"
#include "output.h"
#include "plain_locale.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Bytes, both generous. */
enum { DESCRIPTION_SIZE = 512, DIRECTORY_SIZE = 256 };
enum { IMAGEJ_SIZES_TAG = 50838, IMAGEJ_BLOCKS_TAG = 50839 };

typedef struct {
    double low, high;
} display_range;

static size_t plane_count(const hbip_geometry *g)
{
    return g->depth * g->channels * g->frames;
}

static size_t plane_bytes(const hbip_geometry *g)
{
    return g->width * g->height * sizeof(float);
}

static bool offsets_fit(const hbip_geometry *g, size_t directories)
{
    const size_t metadata = 2 * DESCRIPTION_SIZE + g->channels * sizeof(display_range);
    return directories * (plane_bytes(g) + DIRECTORY_SIZE) + metadata <= UINT32_MAX;
}

static bool has_pixel_size(const hbip_geometry *g)
{
    return g->pixel_width > 0 && g->pixel_height > 0;
}

/* In the file, channels vary fastest, then z, then time. */
static float *plane_at(const hbip_image *image, size_t page)
{
    const hbip_geometry *g = &image->geometry;
    const size_t channel = page % g->channels, z = page / g->channels % g->depth;
    return hbip_image_volume(image, page / g->channels / g->depth, channel) +
           z * g->width * g->height;
}

/* The least and greatest finite value of a channel over all time, or 0 and 0. */
static display_range find_range(const hbip_image *image, size_t channel)
{
    const hbip_geometry *g = &image->geometry;
    const size_t count = g->width * g->height * g->depth;
    float low = INFINITY, high = -INFINITY;
    for (size_t frame = 0; frame < g->frames; frame++) {
        const float *values = hbip_image_volume(image, frame, channel);
#pragma omp simd reduction(min : low) reduction(max : high)
        for (size_t i = 0; i < count; i++) {
            const float for_low = isfinite(values[i]) ? values[i] : INFINITY;
            const float for_high = isfinite(values[i]) ? values[i] : -INFINITY;
            low = for_low < low ? for_low : low;
            high = for_high > high ? for_high : high;
        }
    }
    return low <= high ? (display_range){low, high} : (display_range){0, 0};
}

/* With several channels ImageJ takes the display ranges from its two private tags: one holds
   blocks, the first of which lists the others, and one holds their sizes. */
static bool set_channel_ranges(TIFF *tiff, const hbip_image *image)
{
    static const TIFFFieldInfo fields[] = {
        {IMAGEJ_SIZES_TAG, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_LONG, FIELD_CUSTOM, 1, 1, "Sizes"},
        {IMAGEJ_BLOCKS_TAG, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_BYTE, FIELD_CUSTOM, 1, 1,
         "Blocks"}};
    static const uint32_t list[] = {0x494a494a /* IJIJ */, 0x72616e67 /* rang */, 1};
    const size_t channels = image->geometry.channels;
    const uint32_t sizes[] = {sizeof list, (uint32_t)(channels * sizeof(display_range))};
    char *blocks = malloc(sizeof list + channels * sizeof(display_range));
    if (!blocks)
        return false;
    memcpy(blocks, list, sizeof list);
    for (size_t channel = 0; channel < channels; channel++) {
        const display_range range = find_range(image, channel);
        memcpy(blocks + sizeof list + channel * sizeof range, &range, sizeof range);
    }
    const bool ok = TIFFMergeFieldInfo(tiff, fields, 2) == 0 &&
                    TIFFSetField(tiff, IMAGEJ_SIZES_TAG, 2, sizes) &&
                    TIFFSetField(tiff, IMAGEJ_BLOCKS_TAG, sizes[0] + sizes[1], blocks);
    free(blocks);
    return ok;
}

static void print_calibration(FILE *text, const hbip_geometry *g)
{
    if (has_pixel_size(g))
        (void)fputs("unit=micron\n", text);
    else if (g->z_step > 0)
        (void)fputs("unit=pixel\nzunit=micron\n", text);
    if (g->z_step > 0)
        (void)fprintf(text, "spacing=%.15g\n", g->z_step);
    else if (has_pixel_size(g) && g->depth > 1)
        (void)fputs("zunit=pixel\n", text); /* A missing spacing would mean one micron. */
    if (g->frame_interval > 0)
        (void)fprintf(text, "finterval=%.15g\n", g->frame_interval);
}

static bool describe(const hbip_image *image, char description[DESCRIPTION_SIZE])
{
    const hbip_geometry *g = &image->geometry;
    FILE *text = fmemopen(description, DESCRIPTION_SIZE, "w");
    if (!text)
        return false;
    const locale_t host = hbip_plain_locale_enter();
    (void)fprintf(text, "ImageJ=1.11a\nimages=%zu\nchannels=%zu\nslices=%zu\nframes=%zu\n",
                  plane_count(g), g->channels, g->depth, g->frames);
    (void)fputs("hyperstack=true\nmode=grayscale\nloop=false\n", text);
    print_calibration(text, g);
    if (g->channels == 1) {
        const display_range range = find_range(image, 0);
        (void)fprintf(text, "min=%.9g\nmax=%.9g\n", range.low, range.high);
    }
    hbip_plain_locale_leave(host);
    return fclose(text) == 0;
}

static bool write_directory(TIFF *tiff, const hbip_geometry *g)
{
    const bool sized = has_pixel_size(g);
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)g->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)g->height) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)g->height) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, sized ? 1 / g->pixel_width : 1.0) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, sized ? 1 / g->pixel_height : 1.0) &&
           TIFFDeferStrileArrayWriting(tiff) && TIFFWriteCheck(tiff, 0, "hbip") &&
           TIFFWriteDirectory(tiff);
}

/* With one strip a page, its offset lies in the directory, so flushing appends nothing. */
static bool write_pages(TIFF *tiff, const hbip_image *image, size_t pages)
{
    const hbip_geometry *g = &image->geometry;
    char description[DESCRIPTION_SIZE];
    bool ok = describe(image, description) &&
              TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description) &&
              (g->channels == 1 || set_channel_ranges(tiff, image));
    for (size_t page = 0; ok && page < pages; page++)
        ok = write_directory(tiff, g);
    for (size_t page = 0; ok && page < pages; page++)
        ok = (page ? TIFFReadDirectory(tiff) : TIFFSetDirectory(tiff, 0)) &&
             TIFFForceStrileArrayWriting(tiff) &&
             TIFFWriteRawStrip(tiff, 0, plane_at(image, page), (tmsize_t)plane_bytes(g)) >= 0 &&
             TIFFFlush(tiff);
    return ok;
}

/* Past 4 GB only the first plane has a directory, as in ImageJ's own files. */
static bool fill_with_image(int descriptor, const void *content)
{
    const hbip_image *image = content;
    const hbip_geometry *g = &image->geometry;
    const size_t planes = plane_count(g), pages = offsets_fit(g, planes) ? planes : 1;
    hbip_tiff_log log;
    errno = 0;
    TIFF *tiff = hbip_tiff_handle(descriptor, "wc", &log);
    bool ok = tiff && write_pages(tiff, image, pages);
    const int cause = errno ? errno : EIO;
    if (tiff)
        TIFFCleanup(tiff);
    errno = cause;
    ok = ok && lseek(descriptor, 0, SEEK_END) >= 0;
    for (size_t page = pages; ok && page < planes; page++)
        ok = hbip_write_all(descriptor, plane_at(image, page), plane_bytes(g));
    return ok;
}

hbip_status hbip_tiff_write(const char *path, const hbip_image *image, hbip_error *error)
{
    const hbip_geometry *g = &image->geometry;
    if (!image->pixels || hbip_pixel_count(g) == 0)
        return hbip_fail(error, HBIP_INVALID, "cannot write %s: the image has no pixels", path);
    if (!offsets_fit(g, 1))
        return hbip_fail(error, HBIP_INVALID,
                         "cannot write %s: a plane of %zu x %zu pixels passes TIFF's 4 GB", path,
                         g->width, g->height);
    return hbip_output_write(path, fill_with_image, image, error);
}
