#include "checks.h"

static const hbip_shape plane = {{1, 512, 512}}, stack = {{40, 512, 512}};
static const hbip_optics oil = {HBIP_WIDEFIELD, 1.4, 520, 1.515, 1, {{0.2, 0.08, 0.08}}};

/* The radius is in units of wavelength / NA. */
static double airy(double radius)
{
    double v = 2 * M_PI * radius;
    return v == 0 ? 1 : pow(2 * j1(v) / v, 2);
}

static double airy_in_pixel(double pixel, int y, int x)
{
    double sum = 0;
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 100; j++)
            sum += airy(pixel * hypot(y + (i - 49.5) / 100, x + (j - 49.5) / 100));
    return sum;
}

static void focal_plane_is_airy_pattern_integrated_over_pixels(void **state)
{
    (void)state;
    const double pixels[] = {0.1, 0.5, 3};
    for (size_t i = 0; i < COUNT(pixels); i++) {
        double pixel = pixels[i];
        hbip_psf psf =
            modelled((hbip_optics){HBIP_WIDEFIELD, 1, 1000, 1.33, 1, {{0, pixel, pixel}}}, plane);
        for (int x = 0; x < 3 / pixel + 0.5; x++)
            assert_close(at(&psf, 0, 0, x) / at(&psf, 0, 0, 0),
                         airy_in_pixel(pixel, 0, x) / airy_in_pixel(pixel, 0, 0), 0.006);
        hbip_psf_free(&psf);
    }
}

static void axis_follows_sinc_squared_at_low_aperture(void **state)
{
    (void)state;
    hbip_psf psf = modelled((hbip_optics){HBIP_WIDEFIELD, 0.1, 500, 1, 1, {{10, 0.2, 0.2}}},
                            (hbip_shape){{20, 8, 8}});
    for (int z = 1; z < 20; z++) {
        double u = M_PI * 0.1 * 0.1 * 10 * z / (2 * 0.5);
        assert_close(at(&psf, z, 0, 0) / at(&psf, 0, 0, 0), pow(sin(u) / u, 2), 0.005);
    }
    hbip_psf_free(&psf);
}

static double plane_light(const hbip_psf *psf, size_t z)
{
    double sum = 0;
    for (size_t i = 0; i < psf->shape.y * psf->shape.x; i++)
        sum += psf->values[hbip_index(psf->shape, psf->shape.z / 2 + z, 0, i)];
    return sum;
}

static void only_a_pinhole_rejects_defocused_light(void **state)
{
    (void)state;
    hbip_optics optics = oil;
    hbip_psf widefield = modelled(optics, stack);
    optics.modality = HBIP_CONFOCAL;
    hbip_psf confocal = modelled(optics, stack);
    assert_close(plane_light(&widefield, 6) / plane_light(&widefield, 0), 1, 0.03);
    assert_true(plane_light(&confocal, 6) < 0.05 * plane_light(&confocal, 0));
    hbip_psf_free(&widefield);
    hbip_psf_free(&confocal);
}

static void pinhole_passes_the_encircled_energy(void **state)
{
    (void)state;
    hbip_optics optics = {HBIP_CONFOCAL, 1, 1000, 1.33, 0, {{0, 0.02, 0.02}}};
    hbip_psf closed = modelled(optics, plane);
    optics.pinhole = 1;
    hbip_psf open = modelled(optics, plane);
    for (int x = 5; x < 40; x += 5) {
        double passed = 0, on_axis = 0;
        for (int i = -61; i <= 61; i++)
            for (int j = -61; j <= 61; j++)
                if (hypot(i, j) <= 61) {
                    passed += airy(hypot(i, j + 2 * x) / 100);
                    on_axis += airy(hypot(i, j) / 100);
                }
        double lit = airy(0.02 * x);
        assert_close(at(&closed, 0, 0, x) / at(&closed, 0, 0, 0), lit * lit, 0.005);
        assert_close(at(&open, 0, 0, x) / at(&open, 0, 0, 0), lit * passed / on_axis, 0.005);
    }
    hbip_psf_free(&closed);
    hbip_psf_free(&open);
}

static void oblong_pixels_scale_the_widths(void **state)
{
    (void)state;
    hbip_psf psf =
        modelled((hbip_optics){HBIP_WIDEFIELD, 1, 1000, 1.33, 1, {{0, 0.04, 0.02}}}, plane);
    assert_close(hbip_psf_width(&psf, HBIP_X), 0.5145 / 0.02, 0.1);
    assert_close(hbip_psf_width(&psf, HBIP_Y), 0.5145 / 0.04, 0.1);
    hbip_psf_free(&psf);
}

static void assert_refused(hbip_optics optics, const char *cause)
{
    hbip_psf psf;
    hbip_error error;
    assert_int_equal(hbip_psf_from_optics(&optics, stack, &psf, &error), HBIP_INVALID);
    assert_non_null(strstr(error.message, cause));
    assert_null(psf.values);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.4, 520, 1.33, 1, oil.voxel}, "NA");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, NAN, 520, 1.33, 1, oil.voxel}, "NA");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.2, 0.52, 1.33, 1, oil.voxel}, "nanometres");
    assert_refused((hbip_optics){HBIP_CONFOCAL, 1.2, 520, 1.33, 50, oil.voxel}, "pinhole");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.2, 520, 1.33, 1, {{0.2, 80, 80}}}, "pixel size");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.2, 520, 1.33, 1, {{0.2, 8e-5, 8e-5}}},
                   "pixel size");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.2, 520, 1.33, 1, {{200, 0.1, 0.1}}}, "z step");
    assert_refused((hbip_optics){HBIP_WIDEFIELD, 1.2, 520, 1.33, 1, {{NAN, 0.1, 0.1}}}, "z step");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(focal_plane_is_airy_pattern_integrated_over_pixels),
        cmocka_unit_test(axis_follows_sinc_squared_at_low_aperture),
        cmocka_unit_test(only_a_pinhole_rejects_defocused_light),
        cmocka_unit_test(pinhole_passes_the_encircled_energy),
        cmocka_unit_test(oblong_pixels_scale_the_widths),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
