#include "checks.h"

static const hbip_shape plane = {{1, 512, 512}}, stack = {{40, 512, 512}};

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
        hbip_psf psf = modelled(objective(1, 1000, 1.33, 0, pixel), plane);
        for (int x = 0; x < 3 / pixel + 0.5; x++)
            assert_close(at(&psf, 0, 0, x) / at(&psf, 0, 0, 0),
                         airy_in_pixel(pixel, 0, x) / airy_in_pixel(pixel, 0, 0), 0.006);
        hbip_psf_free(&psf);
    }
}

static void axis_follows_sinc_squared_at_low_aperture(void **state)
{
    (void)state;
    hbip_psf psf = modelled(objective(0.1, 500, 1, 10, 0.2), (hbip_shape){{20, 8, 8}});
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
    hbip_optics optics = objective(1.4, 520, 1.515, 0.2, 0.08);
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
    hbip_optics optics = with_pinhole(objective(1, 1000, 1.33, 0, 0.02), 0);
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
    hbip_optics optics = objective(1, 1000, 1.33, 0, 0.02);
    optics.voxel.along[HBIP_Y] = 0.04;
    hbip_psf psf = modelled(optics, plane);
    assert_close(hbip_psf_width(&psf, HBIP_X), 0.5145 / 0.02, 0.1);
    assert_close(hbip_psf_width(&psf, HBIP_Y), 0.5145 / 0.04, 0.1);
    hbip_psf_free(&psf);
}

/* Paraxially, the intensity at z micrometres along the axis. */
static double axial(double na, double wavelength, double z)
{
    double u = M_PI * na * na * z / (2 * wavelength);
    return pow(sin(u) / u, 2);
}

static void the_laser_shapes_confocal_and_two_photon_psfs(void **state)
{
    (void)state;
    const hbip_shape image = {{12, 50, 50}};
    hbip_optics optics = with_pinhole(objective(0.1, 600, 1, 10, 0.1), 0);
    optics.excitation = 400;
    hbip_psf confocal = modelled(optics, image);
    optics.modality = HBIP_TWO_PHOTON;
    optics.excitation = 900;
    optics.wavelength = NAN;
    hbip_psf two_photon = modelled(optics, image);
    for (int i = 1; i < 12; i++) {
        const double top = at(&confocal, 0, 0, 0), peak = at(&two_photon, 0, 0, 0);
        assert_close(at(&confocal, 0, 0, 2 * i) / top, airy(0.02 * i / 0.6) * airy(0.02 * i / 0.4),
                     0.005);
        assert_close(at(&confocal, i, 0, 0) / top,
                     axial(0.1, 0.6, 10 * i) * axial(0.1, 0.4, 10 * i), 0.005);
        assert_close(at(&two_photon, 0, 4 * i, 0) / peak, pow(airy(0.04 * i / 0.9), 2), 0.005);
        assert_close(at(&two_photon, -i, 0, 0) / peak, pow(axial(0.1, 0.9, 10 * i), 2), 0.005);
    }
    hbip_psf_free(&confocal);
    hbip_psf_free(&two_photon);
}

static void light_falls_off_as_the_sheet_does(void **state)
{
    (void)state;
    hbip_optics optics = objective(0.8, 520, 1.33, 0.5, 0.2);
    optics.modality = HBIP_LIGHT_SHEET;
    optics.sheet = 2;
    hbip_psf psf = modelled(optics, stack);
    assert_close(plane_light(&psf, 2) / plane_light(&psf, 0), 0.5, 0.01);
    assert_close(plane_light(&psf, 4) / plane_light(&psf, 0), 0.0625, 0.003);
    assert_true(psf.shape.z <= 15);
    hbip_psf_free(&psf);
}

/* At a low aperture a mismatch is primary spherical aberration, of A waves at the rim, whose Strehl
   ratio at the best focus is 1 - (2 pi A)^2 / 180. */
static void slight_mismatch_follows_marechal(void **state)
{
    (void)state;
    hbip_optics optics = objective(0.15, 500, 1, 0, 0.4);
    hbip_psf perfect = modelled(optics, plane);
    optics.sample_index = 1.5;
    optics.depth = 2000;
    hbip_psf deep = modelled(optics, plane);
    const double waves = 2000 / 0.5 * pow(0.15, 4) / 8 * (1 / 1.5 - 1 / pow(1.5, 3));
    const double loss = pow(2 * M_PI * waves, 2) / 180;
    assert_close(1 - at(&deep, 0, 0, 0) / at(&perfect, 0, 0, 0), loss, 0.15 * loss);
    hbip_psf_free(&perfect);
    hbip_psf_free(&deep);
}

static void mismatch_trails_to_one_side_of_the_brightest_plane(void **state)
{
    (void)state;
    hbip_optics optics = with_pinhole(objective(1.4, 520, 1.515, 0.1, 0.05), 1);
    hbip_psf perfect = modelled(optics, stack);
    optics.sample_index = 1.33;
    optics.depth = 15;
    hbip_psf deep = modelled(optics, stack);
    optics.depth = -15;
    hbip_psf reversed = modelled(optics, stack);
    assert_true(hbip_psf_width(&deep, HBIP_Z) > 1.5 * hbip_psf_width(&perfect, HBIP_Z));
    /* From oil into water, steep rays focus short, so their light shows in deeper planes. */
    assert_true(moment(&deep, HBIP_Z, 1) > 0.5);
    for (int z = -20; z <= 20; z++) {
        assert_true(at(&deep, z, 0, 0) <= at(&deep, 0, 0, 0));
        assert_close(at(&reversed, -z, 1, 2), at(&deep, z, 1, 2), 1e-9);
    }
    hbip_psf_free(&perfect);
    hbip_psf_free(&deep);
    hbip_psf_free(&reversed);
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
    assert_refused(objective(1.4, 520, 1.33, 0.2, 0.08), "NA");
    assert_refused(objective(NAN, 520, 1.33, 0.2, 0.08), "NA");
    assert_refused(objective(1.2, 0.52, 1.33, 0.2, 0.08), "nanometres");
    assert_refused(with_pinhole(objective(1.2, 520, 1.33, 0.2, 0.08), 50), "pinhole");
    assert_refused(objective(1.2, 520, 1.33, 0.2, 80), "pixel size");
    assert_refused(objective(1.2, 520, 1.33, 0.2, 8e-5), "pixel size");
    assert_refused(objective(1.2, 520, 1.33, 200, 0.1), "z step");
    assert_refused(objective(1.2, 520, 1.33, NAN, 0.1), "z step");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(focal_plane_is_airy_pattern_integrated_over_pixels),
        cmocka_unit_test(axis_follows_sinc_squared_at_low_aperture),
        cmocka_unit_test(only_a_pinhole_rejects_defocused_light),
        cmocka_unit_test(pinhole_passes_the_encircled_energy),
        cmocka_unit_test(oblong_pixels_scale_the_widths),
        cmocka_unit_test(the_laser_shapes_confocal_and_two_photon_psfs),
        cmocka_unit_test(light_falls_off_as_the_sheet_does),
        cmocka_unit_test(slight_mismatch_follows_marechal),
        cmocka_unit_test(mismatch_trails_to_one_side_of_the_brightest_plane),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
