#include "decode.h"

#include "memory.h"
#include "samples.h"

/* A page is a grid of chunks: tiles, or strips, which are tiles of its whole width. */
typedef struct {
    uint32_t width, height;
    size_t row_bytes;
    bool interleaved;
    bool plain;       /* Uncompressed strips, whose rows can be read singly. */
    size_t held_rows; /* How many are read at a time. */
} chunk_shape;

/* Small enough to stay in the processor's cache until it is converted. */
enum { PLAIN_READ_BYTES = 1 << 17 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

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

static bool has_plain_strips(TIFF *tiff)
{
    return !TIFFIsTiled(tiff) && short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
}

size_t hbip_contiguous_pages(hbip_tiff_file *file, const hbip_page *page)
{
    if (hbip_tiff_select(file, page, NULL) != HBIP_OK || !has_plain_strips(file->tiff) ||
        page->bits % 8 != 0)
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
    chunk.plain = has_plain_strips(tiff);
    chunk.held_rows = chunk.plain
                          ? least(chunk.height, PLAIN_READ_BYTES / (chunk.row_bytes + 1) + 1)
                          : chunk.height;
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

typedef struct {
    hbip_tiff_file *file;
    const hbip_plane_source *source;
    chunk_shape chunk;
    hbip_chunk_cache *cache; /* Each slot has room for chunk.held_rows. */
} decoder;

static bool read_plain_rows(const decoder *d, uint32_t y, size_t rows)
{
    TIFF *tiff = d->file->tiff;
    const uint64_t strip = TIFFGetStrileOffset(tiff, TIFFComputeStrip(tiff, y, d->source->sample));
    const uint64_t skipped = d->source->shift * (uint64_t)page_bytes(&d->source->page) +
                             y % d->chunk.height * d->chunk.row_bytes;
    const size_t size = rows * d->chunk.row_bytes;
    char *bytes = d->cache->bytes;
    hbip_chunk_cache_forget(d->cache);
    if (strip == 0 || strip > d->file->size ||
        !hbip_tiff_bytes(d->file, strip + skipped, bytes, size))
        return false;
    if (short_field(tiff, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB)
        TIFFReverseBits((uint8_t *)bytes, (tmsize_t)size);
    if (TIFFIsByteSwapped(tiff))
        swap_bytes(bytes, size, d->source->page.bits);
    return true;
}

/* The whole chunk that holds (x, y). NULL on failure. */
static const char *read_chunk(const decoder *d, uint32_t x, uint32_t y)
{
    TIFF *tiff = d->file->tiff;
    const bool tiled = TIFFIsTiled(tiff);
    const uint16_t sample = d->source->sample;
    const hbip_chunk_name name = {d->source->page.directory,
                                  tiled ? TIFFComputeTile(tiff, x, y, 0, sample)
                                        : TIFFComputeStrip(tiff, y, sample)};
    const size_t slot = x / d->chunk.width % d->cache->slots;
    hbip_chunk_name *held = &d->cache->held[slot];
    char *bytes = d->cache->bytes + slot * d->cache->slot_bytes;
    if (held->directory == name.directory && held->index == name.index)
        return bytes;

    const size_t rows_left = d->source->page.height - (y - y % d->chunk.height);
    const size_t rows = tiled ? d->chunk.height : least(d->chunk.height, rows_left);
    const tmsize_t size = (tmsize_t)(rows * d->chunk.row_bytes);
    const bool whole =
        (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, name.index, bytes, size) == size;
    *held = whole ? name : (hbip_chunk_name){0};
    return whole ? bytes : NULL;
}

/* Rows from y on, of the chunk that holds (x, y). NULL on failure. */
static const char *read_rows(const decoder *d, uint32_t x, uint32_t y, size_t rows)
{
    if (d->chunk.plain)
        return read_plain_rows(d, y, rows) ? d->cache->bytes : NULL;
    const char *bytes = read_chunk(d, x, y);
    return bytes ? bytes + y % d->chunk.height * d->chunk.row_bytes : NULL;
}

static bool decode_chunks(const decoder *d, const hbip_box *box, float *pixels)
{
    const hbip_page *page = &d->source->page;
    const chunk_shape chunk = d->chunk;
    const size_t first = chunk.interleaved ? d->source->sample : 0;
    const size_t step = chunk.interleaved ? page->samples : 1;
    const size_t bottom = box->y + box->height, right = box->x + box->width;
    for (size_t y = box->y, rows; y < bottom; y += rows) {
        rows = least(least(bottom - y, chunk.height - y % chunk.height), chunk.held_rows);
        for (size_t x = box->x, columns; x < right; x += columns) {
            columns = least(right - x, chunk.width - x % chunk.width);
            const char *bytes = read_rows(d, (uint32_t)x, (uint32_t)y, rows);
            if (!bytes)
                return false;
            float *to = pixels + (y - box->y) * box->width + (x - box->x);
            for (size_t row = 0; row < rows; row++)
                hbip_convert_samples(page, bytes + row * chunk.row_bytes,
                                     first + x % chunk.width * step, step, columns,
                                     to + row * box->width);
        }
    }
    return true;
}

hbip_status hbip_decode_rectangle(hbip_tiff_file *file, const hbip_plane_source *source,
                                  const hbip_box *box, hbip_chunk_cache *cache, float *pixels,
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
    const size_t across = (page->width - 1) / chunk.width + 1;
    if ((double)chunk.held_rows * (double)chunk.row_bytes > (double)PTRDIFF_MAX ||
        !hbip_chunk_cache_fit(cache, across, chunk.held_rows * chunk.row_bytes))
        return hbip_out_of_memory(error);
    if (!decode_chunks(&(decoder){file, source, chunk, cache}, box, pixels))
        return hbip_tiff_damaged(file, error);
    if (source->offset != 0)
        for (size_t i = 0; i < box->width * box->height; i++)
            pixels[i] += source->offset;
    return HBIP_OK;
}
