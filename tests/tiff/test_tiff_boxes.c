#include "hbip/tiff.h"
#include "support.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

enum { WIDTH = 44, HEIGHT = 40, DEPTH = 4 };
static const hbip_geometry SIZES = {WIDTH, HEIGHT, DEPTH, .channels = 3, .frames = 2};
static const char PATH[] = "boxes.tif";

/* Every pixel has its own value, below 65536. */
static float value_at(hbip_box b, size_t index)
{
    const size_t x = b.x + index % b.width, y = b.y + index / b.width % b.height;
    const size_t z = b.z + index / b.width / b.height;
    return (float)((((b.frame * SIZES.channels + b.channel) * DEPTH + z) * HEIGHT + y) * WIDTH + x);
}

static void expect_box(hbip_tiff_reader *reader, hbip_box box)
{
    const size_t count = box.depth * box.height * box.width;
    float *pixels = malloc(count * sizeof *pixels);
    assert_int_equal(hbip_tiff_reader_read(reader, box, pixels, NULL), HBIP_OK);
    for (size_t i = 0; i < count; i++)
        assert_close(pixels[i], value_at(box, i), 0);
    free(pixels);
}

static void expect_boxes(const char *path)
{
    hbip_tiff_reader *reader;
    assert_int_equal(hbip_tiff_reader_open(path, &reader, NULL, NULL), HBIP_OK);
    const hbip_geometry *g = hbip_tiff_reader_geometry(reader);
    for (size_t i = g->frames * g->channels; i-- > 0;) {
        const size_t frame = i / g->channels, channel = i % g->channels;
        expect_box(reader, (hbip_box){frame, channel, 1, 13, 15, 2, 21, 19});
        expect_box(reader, (hbip_box){frame, channel, 3, 39, 43, 1, 1, 1});
        expect_box(reader, (hbip_box){frame, channel, 0, 0, 0, DEPTH, HEIGHT, WIDTH});
    }
    float pixel;
    const hbip_box outside = {0, 0, 0, 0, WIDTH, 1, 1, 1};
    assert_int_equal(hbip_tiff_reader_read(reader, outside, &pixel, NULL), HBIP_INVALID);
    hbip_tiff_reader_close(reader);
    assert_int_equal(remove(path), 0);
}

/* A page of three interleaved samples, in tiles of 16 x 16 or strips of 7 rows. */
static void write_page(TIFF *tiff, size_t z, int compression, bool tiled)
{
    const uint32_t columns = tiled ? 16 : WIDTH, rows = tiled ? 16 : 7;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, WIDTH);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, HEIGHT);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
    TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, rows);
    if (tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, columns);
    for (uint32_t y = 0, chunk = 0; y < HEIGHT; y += rows)
        for (uint32_t x = 0; x < WIDTH; x += columns) {
            uint16_t samples[3 * 7 * WIDTH];
            const size_t count =
                (size_t)3 * columns * (tiled || y + rows < HEIGHT ? rows : HEIGHT - y);
            for (size_t i = 0; i < count; i++)
                samples[i] =
                    (uint16_t)value_at((hbip_box){0, i % 3, z, y, x, 1, rows, columns}, i / 3);
            assert_true((tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(
                            tiff, chunk++, samples, 2 * (tmsize_t)count) > 0);
        }
    assert_true(TIFFWriteDirectory(tiff));
}

static void boxes_are_read_across_strips_and_tiles(void **state)
{
    (void)state;
    for (int form = 0; form < 8; form++) {
        TIFF *tiff = TIFFOpen(PATH, form & 1 ? "wb" : "wl");
        for (size_t z = 0; z < DEPTH; z++)
            write_page(tiff, z, form & 2 ? COMPRESSION_LZW : COMPRESSION_NONE, form & 4);
        TIFFClose(tiff);
        expect_boxes(PATH);
    }
}

/* Once the file is gone, only what was decoded before can be read. */
static void rows_of_one_strip_or_row_of_tiles_are_decoded_once(void **state)
{
    (void)state;
    for (int tiled = 0; tiled < 2; tiled++) {
        TIFF *tiff = TIFFOpen(PATH, "w");
        write_page(tiff, 0, COMPRESSION_LZW, tiled);
        TIFFClose(tiff);
        hbip_tiff_reader *reader;
        assert_int_equal(hbip_tiff_reader_open(PATH, &reader, NULL, NULL), HBIP_OK);
        hbip_box row = {.depth = 1, .height = 1, .width = WIDTH};
        expect_box(reader, row);
        assert_int_equal(truncate(PATH, 0), 0);
        for (row.y = 1; row.y < 7; row.y++)
            expect_box(reader, row);
        row.y = HEIGHT - 1;
        float pixels[WIDTH];
        assert_int_equal(hbip_tiff_reader_read(reader, row, pixels, NULL), HBIP_INVALID);
        hbip_tiff_reader_close(reader);
        assert_int_equal(remove(PATH), 0);
    }
}

/* Uneven boxes that cover the image, from the last to the first. */
static void write_boxes(hbip_tiff_writer *writer)
{
    static const hbip_box parts[] = {{0, 0, 1, 9, 30, 3, 31, 14},
                                     {0, 0, 1, 9, 0, 3, 31, 30},
                                     {0, 0, 1, 0, 0, 3, 9, WIDTH},
                                     {0, 0, 0, 0, 0, 1, HEIGHT, WIDTH}};
    for (size_t i = 4 * SIZES.frames * SIZES.channels; i-- > 0;) {
        hbip_box box = parts[i % 4];
        box.frame = i / 4 % SIZES.frames;
        box.channel = i / 4 / SIZES.frames;
        float pixels[DEPTH * HEIGHT * WIDTH];
        for (size_t j = 0; j < box.depth * box.height * box.width; j++)
            pixels[j] = value_at(box, j);
        assert_int_equal(hbip_tiff_writer_write(writer, box, pixels, NULL), HBIP_OK);
    }
}

static void boxes_are_written_in_any_order(void **state)
{
    (void)state;
    for (int form = 0; form < 4; form++) {
        const char *path = form & 1 ? "boxes.ome.tif" : PATH;
        hbip_tiff_writer *writer;
        hbip_error note;
        assert_int_equal(hbip_tiff_writer_create(
                             path, &SIZES, form & 2 ? HBIP_UINT16 : HBIP_FLOAT32, &writer, NULL),
                         HBIP_OK);
        write_boxes(writer);
        assert_int_not_equal(access(path, F_OK), 0);
        assert_int_equal(hbip_tiff_writer_commit(writer, &note, NULL), HBIP_OK);
        assert_string_equal(note.message, "");
        hbip_tiff_writer_close(writer);
        expect_boxes(path);
    }
}

static void an_unfinished_output_never_takes_the_name(void **state)
{
    (void)state;
    hbip_tiff_writer *writer;
    const float pixel = 1;
    assert_int_equal(hbip_tiff_writer_create(PATH, &SIZES, HBIP_FLOAT32, &writer, NULL), HBIP_OK);
    hbip_box box = {.depth = 1, .height = 1, .width = 1};
    assert_int_equal(hbip_tiff_writer_write(writer, box, &pixel, NULL), HBIP_OK);
    box.frame = SIZES.frames;
    assert_int_equal(hbip_tiff_writer_write(writer, box, &pixel, NULL), HBIP_INVALID);
    assert_int_equal(hbip_tiff_writer_commit(writer, NULL, NULL), HBIP_INVALID);
    hbip_tiff_writer_close(writer);
    assert_int_not_equal(access(PATH, F_OK), 0);
}

static void sizes_past_the_limits_are_refused(void **state)
{
    (void)state;
    static const struct {
        size_t side, depth;
        const char *cause;
    } cases[] = {{1 << 16, 17, "pixels, and the limit"},
                 {1, HBIP_MAX_PLANES + 1, "planes, and the limit"},
                 {1 << 15, 1, ".ome.tif"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hbip_geometry g = {cases[i].side, cases[i].side, cases[i].depth, .channels = 1,
                                 .frames = 1};
        hbip_tiff_writer *writer;
        hbip_error error;
        assert_int_equal(hbip_tiff_writer_create(PATH, &g, HBIP_FLOAT32, &writer, &error),
                         HBIP_INVALID);
        assert_null(writer);
        assert_non_null(strstr(error.message, cases[i].cause));
    }
}

static void names_that_are_not_text_cannot_break_the_xml(void **state)
{
    (void)state;
    float pixel = 0;
    const hbip_image written = {
        {1, 1, 1, 1, 1, .channel = {{.name = "a\x01\xff\xc0\x80<\xc3\xa9\xe2"}}}, &pixel};
    hbip_image read;
    assert_int_equal(hbip_tiff_write("names.ome.tif", &written, NULL), HBIP_OK);
    assert_int_equal(hbip_tiff_read("names.ome.tif", &read, NULL, NULL), HBIP_OK);
    assert_string_equal(read.geometry.channel[0].name, "a?\?\?\?<\xc3\xa9?");
    hbip_image_release(&read);
    assert_int_equal(remove("names.ome.tif"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_are_read_across_strips_and_tiles),
        cmocka_unit_test(rows_of_one_strip_or_row_of_tiles_are_decoded_once),
        cmocka_unit_test(boxes_are_written_in_any_order),
        cmocka_unit_test(an_unfinished_output_never_takes_the_name),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
        cmocka_unit_test(names_that_are_not_text_cannot_break_the_xml)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
