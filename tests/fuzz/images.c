#include "fuzz.h"
#include "hbip/tiff.h"

#include <math.h>
#include <string.h>
#include <tiffio.h>

enum { SIDE = 4, MOST_SAMPLES = 4 };

static bool is_measure(double value)
{
    return value >= 0 && isfinite(value);
}

static void check_geometry(const hbip_geometry *g)
{
    REQUIRE(hbip_geometry_check(g, NULL) == HBIP_OK);
    REQUIRE(is_measure(g->pixel_width) && is_measure(g->pixel_height) && is_measure(g->z_step));
    REQUIRE(is_measure(g->frame_interval) && is_measure(g->na) && is_measure(g->immersion_index));
    for (size_t i = 0; i < HBIP_MAX_DESCRIBED_CHANNELS; i++) {
        const hbip_channel_info *channel = &g->channel[i];
        REQUIRE(memchr(channel->name, 0, sizeof channel->name));
        REQUIRE(is_measure(channel->emission) && is_measure(channel->excitation) &&
                is_measure(channel->pinhole));
    }
}

/* Only the far corner of the last plane, as a sound header may describe a vast image. */
static void read_corner(hbip_tiff_reader *reader, const hbip_geometry *g)
{
    const size_t height = g->height < SIDE ? g->height : SIDE,
                 width = g->width < SIDE ? g->width : SIDE;
    const hbip_box box = {g->frames - 1,    g->channels - 1,
                          g->depth - 1,     g->height - height,
                          g->width - width, 1,
                          height,           width};
    float pixels[SIDE * SIDE];
    hbip_error error = {""};
    (void)fuzz_succeeded(hbip_tiff_reader_read(reader, box, pixels, &error), &error);
}

void fuzz_read_tiff(const char *path)
{
    hbip_tiff_reader *reader;
    hbip_error error = {""};
    if (!fuzz_succeeded(hbip_tiff_reader_open(path, &reader, NULL, &error), &error))
        return;
    check_geometry(hbip_tiff_reader_geometry(reader));
    read_corner(reader, hbip_tiff_reader_geometry(reader));
    hbip_tiff_reader_close(reader);
}

void fuzz_read_described(const char *description, int pages, int samples)
{
    uint8_t pixels[SIDE * SIDE * MOST_SAMPLES] = {0};
    const char *path = fuzz_file(pixels, 0);
    TIFF *tiff = TIFFOpen(path, "w");
    REQUIRE(tiff && TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description));
    for (int page = 0; page < pages; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                     samples > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 10.0);
        REQUIRE(TIFFWriteRawStrip(tiff, 0, pixels, (tmsize_t)SIDE * SIDE * samples) > 0);
        REQUIRE(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    fuzz_read_tiff(path);
}
