#include "camera.h"
#include "support.h"

enum { PIXELS = 320 * 320 };

static const hbip_shape plane = {{1, 320, 320}}, stack = {{16, 80, 80}};
static const hbip_camera unknown = {.gain = NAN, .offset = NAN, .read_noise = NAN};
static const hbip_camera ccd = {.gain = 2.5, .offset = 400, .read_noise = 3.5};
static const hbip_camera counter = {.gain = 1};

static float image[PIXELS];

/* Smooth blobs, from `haze` to `haze + peak` photons. */
static void expose(hbip_shape shape, hbip_camera camera, double haze, double peak)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < hbip_voxels(shape); i++) {
        const size_t x = i % shape.x, y = i / shape.x % shape.y, z = i / shape.x / shape.y;
        const double wave = sin(0.13 * (double)x + 0.1 * (double)z) * sin(0.09 * (double)y);
        const double photons = random_poisson(&seed, haze + peak * pow(fmax(wave, 0), 2));
        image[i] = (float)(camera.offset + camera.gain * photons +
                           camera.read_noise * random_normal(&seed));
    }
}

static hbip_camera estimate(hbip_shape shape, hbip_camera camera)
{
    assert_int_equal(hbip_camera_estimate(image, shape, &camera, NULL), HBIP_OK);
    assert_true(camera.gain >= 0 && camera.read_noise >= 0);
    assert_true(isfinite(camera.gain + camera.offset + camera.read_noise));
    return camera;
}

static double variance(hbip_camera camera, double level)
{
    return camera.gain * (level - camera.offset) + camera.read_noise * camera.read_noise;
}

static void assert_white_like(hbip_camera found, hbip_camera truth, double photons)
{
    const double level = truth.offset + truth.gain * photons;
    assert_close(found.gain / truth.gain, 1, 0.06);
    assert_close(variance(found, level) / variance(truth, level), 1, 0.06);
    for (int a = 0; a < HBIP_AXES; a++)
        assert_close(found.correlation[a], 0, 0);
}

static void finds_a_camera_in_planes_and_stacks(void **state)
{
    (void)state;
    const hbip_shape shapes[] = {plane, stack};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        expose(shapes[i], ccd, 2, 300);
        const hbip_camera found = estimate(shapes[i], unknown);
        assert_white_like(found, ccd, 5);
        assert_true(found.offset <= ccd.offset + 2 * ccd.gain);
        assert_close(found.offset, ccd.offset, 3 * ccd.gain);
    }
}

static void is_unbiased_at_low_counts(void **state)
{
    (void)state;
    const double peaks[] = {0.2, 2, 20};
    for (size_t i = 0; i < COUNT(peaks); i++) {
        expose(stack, counter, 0.02, peaks[i]);
        const hbip_camera found = estimate(stack, unknown);
        assert_white_like(found, counter, peaks[i] / 2);
        assert_close(found.offset, 0, 0);
        assert_true(found.read_noise > 0);
    }
}

static void finds_the_offset_under_haze(void **state)
{
    (void)state;
    expose(plane, ccd, 200, 1500);
    assert_close(estimate(plane, unknown).offset, ccd.offset, 20 * ccd.gain);
}

static void keeps_what_is_given(void **state)
{
    (void)state;
    expose(plane, ccd, 10, 300);
    for (int given = 0; given < 8; given++) {
        const hbip_camera found =
            estimate(plane, (hbip_camera){.gain = given & 1 ? ccd.gain : NAN,
                                          .offset = given & 2 ? ccd.offset : NAN,
                                          .read_noise = given & 4 ? ccd.read_noise : NAN});
        assert_white_like(found, ccd, 20);
        assert_close(found.gain, ccd.gain, given & 1 ? 0 : 0.1);
        assert_close(found.offset, ccd.offset, given & 2 ? 0 : 3);
        assert_close(found.read_noise, ccd.read_noise, given & 4 ? 0 : 0.6);
    }
}

static void follows_a_change_of_units(void **state)
{
    (void)state;
    expose(plane, ccd, 20, 300);
    const hbip_camera before = estimate(plane, unknown);
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = (image[i] - 700) * 1e-6F;
    const hbip_camera after = estimate(plane, unknown);
    assert_close(after.gain * 1e6, before.gain, 1e-4);
    assert_close(after.offset * 1e6 + 700, before.offset, 1e-2);
    assert_close(after.read_noise * 1e6, before.read_noise, 1e-3);
}

static void ignores_bad_pixels(void **state)
{
    (void)state;
    const struct {
        float value;
        double fraction;
    } faults[] = {{NAN, 1e-4}, {NAN, 0.2}, {INFINITY, 0.01}, {60000, 0.002}, {0, 1e-4}};
    for (size_t f = 0; f < COUNT(faults); f++) {
        expose(plane, ccd, 2, 300);
        uint64_t seed = 2;
        for (size_t i = 0; i < PIXELS; i++)
            if (random_uniform(&seed) < faults[f].fraction)
                image[i] = faults[f].value;
        const hbip_camera found = estimate(plane, unknown);
        assert_white_like(found, ccd, 50);
        assert_close(found.offset, ccd.offset, 3 * ccd.gain);
    }
}

static void does_not_take_hot_pixels_for_detail(void **state)
{
    (void)state;
    expose(stack, counter, 1, 30);
    for (size_t i = 0; i < PIXELS; i += 797)
        image[i] = 3000;
    assert_white_like(estimate(stack, unknown), counter, 20);
}

static void ignores_saturation(void **state)
{
    (void)state;
    expose(plane, ccd, 2, 300);
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = fminf(image[i], 700);
    assert_white_like(estimate(plane, unknown), ccd, 50);
}

static void takes_padding_as_dark_but_not_as_noiseless(void **state)
{
    (void)state;
    expose(plane, counter, 40, 300);
    for (size_t i = 0; i < PIXELS / 2; i++)
        image[i] = 0;
    const hbip_camera found = estimate(plane, unknown);
    assert_white_like(found, counter, 50);
    assert_true(found.offset <= 0 && found.offset > -5);
}

static void finds_no_gain_in_gaussian_noise(void **state)
{
    (void)state;
    expose(plane, (hbip_camera){.offset = 50, .read_noise = 3}, 0, 0);
    const hbip_camera found = estimate(plane, unknown);
    assert_close(found.gain, 0, 0);
    assert_close(found.read_noise, 3, 0.06);
    assert_close(found.offset, 47, 3);
}

/* The filter (1 - t, t) scales the variance by v = (1 - t)^2 + t^2 and correlates t (1 - t) / v. */
static void measures_the_correlation_of_interpolated_noise(void **state)
{
    (void)state;
    const size_t strides[] = {stack.y * stack.x, stack.x, 1};
    const double t = 0.3, shrink = (1 - t) * (1 - t) + t * t;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        expose(stack, ccd, 2, 300);
        for (size_t i = 0; i < PIXELS; i++)
            image[i] = (float)((1 - t) * image[i] + t * image[(i + strides[axis]) % PIXELS]);
        const hbip_camera found = estimate(stack, unknown);
        assert_close(variance(found, 500) / variance(ccd, 500), shrink, 0.08);
        for (int a = 0; a < HBIP_AXES; a++)
            assert_close(found.correlation[a], a == axis ? t * (1 - t) / shrink : 0,
                         a == axis ? 0.08 : 0);
    }
}

static void does_not_take_bright_spots_for_noise(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (size_t y = 0; y < plane.y; y++)
        for (size_t x = 0; x < plane.x; x++) {
            const double radius = hypot((double)(x % 13) - 6, (double)(y % 13) - 6);
            const double photons = 40 + 2000 * exp(-0.5 * pow(radius / 1.9, 2));
            image[hbip_index(plane, 0, y, x)] = (float)random_poisson(&seed, photons);
        }
    assert_white_like(estimate(plane, unknown), counter, 100);
}

/* Regions of every level, whose grain is as fine as the pixels and from faint to strong. */
static void measures_noise_between_fine_detail(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (size_t y = 0; y < plane.y; y++)
        for (size_t x = 0; x < plane.x; x++) {
            const double grain = 0.2 * pow(sin(0.07 * (double)y + 0.03 * (double)x), 4);
            const double photons = (200 + 15 * (double)x) * exp(grain * random_normal(&seed));
            image[hbip_index(plane, 0, y, x)] = (float)random_poisson(&seed, photons);
        }
    const hbip_camera found = estimate(plane, unknown);
    assert_close(variance(found, 1000) / 1000, 1, 0.35);
    assert_close(variance(found, 4000) / 4000, 1, 0.35);
}

static void does_not_take_dense_sharp_spots_for_photons(void **state)
{
    (void)state;
    static double photons[PIXELS];
    const hbip_shape shapes[] = {plane, stack};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const size_t row = shapes[s].x;
        uint64_t seed = 5;
        for (size_t i = 0; i < PIXELS; i++)
            photons[i] = 100;
        for (size_t i = 0; i < PIXELS; i++) {
            const double height = random_uniform(&seed) < 0.1 ? 4000 * random_uniform(&seed) : 0;
            for (size_t k = 0; k < 9; k++)
                photons[(i + k / 3 * row + k % 3) % PIXELS] +=
                    height * (k / 3 == 1 ? 1 : 0.2) * (k % 3 == 1 ? 1 : 0.2);
        }
        for (size_t i = 0; i < PIXELS; i++)
            image[i] = (float)random_poisson(&seed, photons[i]);
        const hbip_camera found = estimate(shapes[s], unknown);
        assert_close(variance(found, 100) / 100, 1, 0.5);
        assert_close(log(variance(found, 2000) / 2000), 0, log(3));
        assert_close(found.correlation[HBIP_X], 0, 0);
    }
}

static void does_not_extrapolate_rounding_to_an_offset(void **state)
{
    (void)state;
    expose(plane, (hbip_camera){.gain = 0.04, .offset = 1.2, .read_noise = 0.2}, 5, 100);
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = roundf(image[i]);
    assert_close(estimate(plane, unknown).offset, 1.2, 0.3);
}

/* Much read noise looks like a far lower offset. */
static void gives_a_positive_image_no_negative_offset(void **state)
{
    (void)state;
    const hbip_camera noisy = {.gain = 1, .offset = 100, .read_noise = 15};
    expose(plane, noisy, 0, 2000);
    const hbip_camera found = estimate(plane, unknown);
    assert_white_like(found, noisy, 50);
    assert_true(found.offset >= 0 && found.offset <= noisy.offset);
}

static void finds_no_noise_where_there_is_none(void **state)
{
    (void)state;
    for (int kind = 0; kind < 5; kind++) {
        for (size_t i = 0; i < PIXELS; i++) {
            const size_t x = i % plane.x, y = i / plane.x;
            const double disc = hypot((double)x - 150, (double)y - 160) < 90;
            const double ramp = 0.1 * (double)x + 0.3 * (double)y;
            image[i] = (float)(double[]){0, NAN, -7, 100 * disc, ramp}[kind];
        }
        const hbip_camera found = estimate(plane, unknown);
        assert_close(found.gain + found.read_noise, 0, 0);
        assert_close(found.offset, kind == 2 ? -7 : 0, 0.11);
    }
}

static void survives_tiny_images(void **state)
{
    (void)state;
    const size_t lengths[] = {1, 2, 3, 5, 9}, n = COUNT(lengths);
    for (size_t i = 0; i < n * n * n; i++) {
        const hbip_shape shape = {{lengths[i / n / n], lengths[i / n % n], lengths[i % n]}};
        expose(shape, ccd, 20, 0);
        const hbip_camera found = estimate(shape, unknown);
        assert_true(variance(found, 450) < 20 * variance(ccd, 450));
        assert_close(found.offset, 440, 45);
    }
}

static void refuses_impossible_values(void **state)
{
    (void)state;
    hbip_camera bad[] = {{.gain = -1}, {.read_noise = -1}, {.offset = INFINITY}}, good = unknown;
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(hbip_camera_estimate(image, plane, &bad[i], NULL), HBIP_INVALID);
    assert_int_equal(hbip_camera_estimate(image, (hbip_shape){{1, 0, 4}}, &good, NULL),
                     HBIP_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_camera_in_planes_and_stacks),
        cmocka_unit_test(is_unbiased_at_low_counts),
        cmocka_unit_test(finds_the_offset_under_haze),
        cmocka_unit_test(keeps_what_is_given),
        cmocka_unit_test(follows_a_change_of_units),
        cmocka_unit_test(ignores_bad_pixels),
        cmocka_unit_test(does_not_take_hot_pixels_for_detail),
        cmocka_unit_test(ignores_saturation),
        cmocka_unit_test(takes_padding_as_dark_but_not_as_noiseless),
        cmocka_unit_test(finds_no_gain_in_gaussian_noise),
        cmocka_unit_test(measures_the_correlation_of_interpolated_noise),
        cmocka_unit_test(does_not_take_bright_spots_for_noise),
        cmocka_unit_test(measures_noise_between_fine_detail),
        cmocka_unit_test(does_not_take_dense_sharp_spots_for_photons),
        cmocka_unit_test(does_not_extrapolate_rounding_to_an_offset),
        cmocka_unit_test(gives_a_positive_image_no_negative_offset),
        cmocka_unit_test(finds_no_noise_where_there_is_none),
        cmocka_unit_test(survives_tiny_images),
        cmocka_unit_test(refuses_impossible_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
