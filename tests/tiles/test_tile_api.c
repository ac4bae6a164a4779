/* Sources, sinks, and tiles that are run one by one from a plan. */
#include "hbip/tiles.h"
#include "support.h"

#include <string.h>

static hbip_error error;

static hbip_geometry geometry_of(size_t width, size_t height, size_t depth, size_t channels)
{
    return (hbip_geometry){
        .width = width, .height = height, .depth = depth, .channels = channels, .frames = 1};
}

static hbip_image waves(hbip_geometry geometry)
{
    hbip_image image;
    uint64_t seed = 1;
    assert_int_equal(hbip_image_create(&image, &geometry, &error), HBIP_OK);
    for (size_t i = 0; i < hbip_pixel_count(&geometry); i++) {
        const size_t x = i % geometry.width, y = i / geometry.width;
        image.pixels[i] =
            (float)(100 + 40 * sin((double)x / 3) * sin((double)y / 4) + 3 * random_normal(&seed));
    }
    return image;
}

static hbip_filter *filter_for(const char *op, const char *memory)
{
    hbip_filter *filter = NULL;
    assert_int_equal(hbip_filter_create(op, &filter, &error), HBIP_OK);
    assert_int_equal(hbip_filter_set(filter, "memory", memory, &error), HBIP_OK);
    return filter;
}

static hbip_filter *worker_for(hbip_filter *filter, const hbip_source *source)
{
    hbip_filter *worker = NULL;
    assert_int_equal(hbip_filter_plan(filter, source, &error), HBIP_OK);
    assert_int_equal(hbip_filter_from_settings(hbip_filter_report(filter), &worker, &error),
                     HBIP_OK);
    return worker;
}

typedef struct {
    hbip_source whole;
    hbip_tile tile;
} guarded;

static hbip_status read_own_box(void *user, hbip_box box, float *pixels, hbip_error *why)
{
    const guarded *self = user;
    assert_in_range(box.channel - self->tile.read.channel, 0, self->tile.channels - 1);
    hbip_box expected = self->tile.read;
    expected.channel = box.channel;
    assert_memory_equal(&box, &expected, sizeof box);
    return self->whole.read(self->whole.user, box, pixels, why);
}

/* Backwards, and each tile from nothing but its own box. */
static void check_tiles_equal_run(hbip_filter *filter, hbip_geometry geometry)
{
    hbip_image input = waves(geometry), together, apart;
    assert_int_equal(hbip_filter_run(filter, &input, &together, &error), HBIP_OK);
    assert_int_equal(hbip_image_create(&apart, &geometry, &error), HBIP_OK);
    guarded guard = {.whole = hbip_image_source(&input)};
    const hbip_source source = {geometry, read_own_box, &guard};
    const hbip_sink sink = hbip_image_sink(&apart);
    hbip_filter *worker = worker_for(filter, &guard.whole);
    size_t written = 0;
    assert_true(hbip_filter_tile_count(worker) > 1);
    for (size_t i = hbip_filter_tile_count(worker); i-- > 0;) {
        assert_int_equal(hbip_filter_tile(worker, i, &guard.tile, &error), HBIP_OK);
        assert_int_equal(hbip_filter_run_tile(worker, i, &source, &sink, &error), HBIP_OK);
        const hbip_box box = guard.tile.write;
        written += box.width * box.height * box.depth * guard.tile.channels;
    }
    assert_int_equal(written, hbip_pixel_count(&geometry));
    assert_true(memcmp(apart.pixels, together.pixels, written * sizeof(float)) == 0);
    hbip_image_release(&input);
    hbip_image_release(&together);
    hbip_image_release(&apart);
    hbip_filter_destroy(worker);
    hbip_filter_destroy(filter);
}

static hbip_filter *quick(hbip_filter *filter)
{
    assert_int_equal(hbip_filter_set(filter, "lambda", "0.1", &error), HBIP_OK);
    assert_int_equal(hbip_filter_set(filter, "eta", "0.3", &error), HBIP_OK);
    assert_int_equal(hbip_filter_set(filter, "iterations", "2", &error), HBIP_OK);
    return filter;
}

static void tiles_with_an_estimated_psf_equal_a_run(void **state)
{
    (void)state;
    check_tiles_equal_run(quick(filter_for("deconv", "40M")), geometry_of(901, 703, 1, 1));
}

static void tiles_of_joined_channels_equal_a_run(void **state)
{
    (void)state;
    hbip_filter *filter = quick(filter_for("denoise", "36M"));
    assert_int_equal(hbip_filter_set(filter, "groups", "channels", &error), HBIP_OK);
    check_tiles_equal_run(filter, geometry_of(500, 450, 1, 2));
}

static void copied_tiles_equal_a_run(void **state)
{
    (void)state;
    check_tiles_equal_run(filter_for("copy", "16M"), geometry_of(301, 203, 11, 2));
}

static hbip_status fail_to_write(void *user, hbip_box box, const float *pixels, hbip_error *why)
{
    (void)user, (void)box, (void)pixels;
    return hbip_fail(why, HBIP_IO, "the disk is full");
}

static void failures_are_named(void **state)
{
    (void)state;
    hbip_image input = waves(geometry_of(900, 700, 1, 1));
    hbip_source source = hbip_image_source(&input);
    const hbip_sink sink = {fail_to_write, NULL};
    hbip_filter *filter = filter_for("copy", "16M"), *worker = worker_for(filter, &source);
    assert_int_equal(hbip_filter_stream(filter, &source, &sink, &error), HBIP_IO);
    assert_string_equal(error.message, "the disk is full");
    assert_null(hbip_filter_report(filter));

    assert_int_equal(hbip_filter_run_tile(filter, 0, &source, &sink, &error), HBIP_INVALID);
    assert_non_null(strstr(error.message, "no valid plan"));
    assert_int_equal(
        hbip_filter_run_tile(worker, hbip_filter_tile_count(worker), &source, &sink, &error),
        HBIP_INVALID);
    source.geometry.width--;
    assert_int_equal(hbip_filter_run_tile(worker, 0, &source, &sink, &error), HBIP_INVALID);
    assert_non_null(strstr(error.message, "another size"));
    hbip_filter_destroy(worker);
    hbip_filter_destroy(filter);
    hbip_image_release(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_with_an_estimated_psf_equal_a_run),
        cmocka_unit_test(tiles_of_joined_channels_equal_a_run),
        cmocka_unit_test(copied_tiles_equal_a_run),
        cmocka_unit_test(failures_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
