#include "decode.h"

#include "hbip/image.h"
#include "memory.h"
#include "samples.h"

#include <stdlib.h>

/* A page is a grid of chunks: tiles, or strips, which are tiles of its whole width. */
typedef struct {
    uint32_t width, height;
    size_t row_bytes;
    bool interleaved;
} chunk_shape;

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static double page_bytes(const hbip_page *page)
{
    return (double)page->width * page->height * page->samples * page->bits / 8;
}

static hbip_status prepare_codec(hbip_tiff_file *file, const hbip_page *page, hbip_error *error)
{
    const hbip_status status = hbip_tiff_select(file, page, error);
    if (status != HBIP_OK)
        return status;
    const uint16_t compression = short_field(file->tiff, TIFFTAG_COMPRESSION);
    uint32_t depth = 1;
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDEPTH, &depth);
    if (depth > 1)
        return hbip_fail(error, HBIP_INVALID, "volumetric pages (ImageDepth) are not supported");
    if (!TIFFIsCODECConfigured(compression))
        return hbip_fail(error, HBIP_INVALID,
                         "compression %u is not supported; save it uncompressed or with deflate",
                         compression);
    if (short_field(file->tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR &&
        !(compression == COMPRESSION_JPEG &&
          TIFFSetField(file->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)))
        return hbip_fail(error, HBIP_INVALID, "YCbCr colour is not supported; save it as RGB");
    return HBIP_OK;
}

hbip_status hbip_check_decodable(hbip_tiff_file *file, const hbip_page *page, hbip_error *error)
{
    if ((double)page->width * page->height * page->samples > (double)HBIP_MAX_PIXELS)
        return hbip_fail(error, HBIP_INVALID, "a page of %u x %u pixels is too large", page->width,
                         page->height);
    hbip_status status = hbip_check_sample_type(page, error);
    if (status == HBIP_OK)
        status = prepare_codec(file, page, error);
    if (status == HBIP_OK && short_field(file->tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
        page_bytes(page) > (double)file->size)
        return hbip_fail(error, HBIP_INVALID, "the file is truncated: too short for %u x %u pixels",
                         page->width, page->height);
    return status;
}

size_t hbip_contiguous_pages(hbip_tiff_file *file, const hbip_page *page)
{
    if (hbip_tiff_select(file, page, NULL) != HBIP_OK || TIFFIsTiled(file->tiff) ||
        short_field(file->tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE || page->bits % 8 != 0)
        return 1;
    const double room = (double)file->size - (double)TIFFGetStrileOffset(file->tiff, 0);
    return room < 2 * page_bytes(page) ? 1 : (size_t)(room / page_bytes(page));
}

static chunk_shape find_chunk_shape(TIFF *tiff, const hbip_page *page)
{
    chunk_shape chunk = {.width = page->width,
                         .interleaved =
                             short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG};
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &chunk.width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &chunk.height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &chunk.height);
        chunk.height = chunk.height < page->height ? chunk.height : page->height;
    }
    chunk.row_bytes =
        ((size_t)chunk.width * (chunk.interleaved ? page->samples : 1) * page->bits + 7) / 8;
    return chunk;
}

/* A tile may overhang its page, but a damaged size must not claim gigabytes. */
static bool is_plausible(uint64_t chunk_length, uint64_t page_length)
{
    enum { MAX_OVERHANG = 8192 };
    return chunk_length > 0 && chunk_length <= page_length + MAX_OVERHANG;
}

static void swap_bytes(void *samples, size_t size, unsigned bits)
{
    if (bits == 16)
        TIFFSwabArrayOfShort(samples, (tmsize_t)size / 2);
    else if (bits == 32)
        TIFFSwabArrayOfLong(samples, (tmsize_t)size / 4);
    else if (bits == 64)
        TIFFSwabArrayOfLong8(samples, (tmsize_t)size / 8);
}

/* Reads the first `size` bytes of the chunk whose corner is (x, y). */
static bool read_chunk(hbip_tiff_file *file, const hbip_plane_source *source, uint32_t x,
                       uint32_t y, void *bytes, tmsize_t size)
{
    TIFF *tiff = file->tiff;
    if (TIFFIsTiled(tiff))
        return TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, source->sample), bytes,
                                   size) == size;
    const uint32_t strip = TIFFComputeStrip(tiff, y, source->sample);
    if (source->shift == 0)
        return TIFFReadEncodedStrip(tiff, strip, bytes, size) == size;
    const uint64_t skipped = source->shift * (uint64_t)page_bytes(&source->page);
    if (!hbip_tiff_bytes(file, TIFFGetStrileOffset(tiff, strip) + skipped, bytes, (size_t)size))
        return false;
    if (TIFFIsByteSwapped(tiff))
        swap_bytes(bytes, (size_t)size, source->page.bits);
    return true;
}

static bool decode_chunks(hbip_tiff_file *file, const hbip_plane_source *source, chunk_shape chunk,
                          char *bytes, float *pixels)
{
    const hbip_page *page = &source->page;
    const size_t first = chunk.interleaved ? source->sample : 0;
    const size_t step = chunk.interleaved ? page->samples : 1;
    for (size_t y = 0; y < page->height; y += chunk.height) {
        const size_t rows = page->height - y < chunk.height ? page->height - y : chunk.height;
        /* Some codecs decode only whole tiles. */
        const size_t size = (TIFFIsTiled(file->tiff) ? chunk.height : rows) * chunk.row_bytes;
        for (size_t x = 0; x < page->width; x += chunk.width) {
            const size_t columns = page->width - x < chunk.width ? page->width - x : chunk.width;
            if (!read_chunk(file, source, (uint32_t)x, (uint32_t)y, bytes, (tmsize_t)size))
                return false;
            for (size_t row = 0; row < rows; row++)
                hbip_convert_samples(page, bytes + row * chunk.row_bytes, first, step, columns,
                                     pixels + (y + row) * page->width + x);
        }
    }
    return true;
}

hbip_status hbip_decode_plane(hbip_tiff_file *file, const hbip_plane_source *source, float *pixels,
                              hbip_error *error)
{
    const hbip_page *page = &source->page;
    const hbip_status status = prepare_codec(file, page, error);
    if (status != HBIP_OK)
        return status;
    const chunk_shape chunk = find_chunk_shape(file->tiff, page);
    if (!is_plausible(chunk.width, page->width) || !is_plausible(chunk.height, page->height))
        return hbip_fail(error, HBIP_INVALID,
                         "the file is damaged: its tiles of %u x %u pixels do not suit its pages",
                         chunk.width, chunk.height);
    char *bytes = hbip_allocate(chunk.height, chunk.row_bytes);
    if (!bytes)
        return hbip_out_of_memory(error);
    const bool decoded = decode_chunks(file, source, chunk, bytes, pixels);
    free(bytes);
    if (!decoded)
        return hbip_tiff_damaged(file, error);
    if (source->offset != 0)
        for (size_t i = 0; i < (size_t)page->width * page->height; i++)
            pixels[i] += source->offset;
    return HBIP_OK;
}
