#include "checks.h"

enum { SIDE = 41 };

static const hbip_shape plane = {{1, 256, 256}}, stack = {{40, 256, 256}};
static const hbip_voxel_size unknown = {{0}};
static const double sigma = 1.6;
static float values[SIDE * SIDE];
static hbip_psf_note note;

/* A Gaussian of height 1 that wraps around the edges. */
static hbip_psf_measurement gaussian(size_t side, double y, double x)
{
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++) {
            double distance = hypot(remainder((double)row - y, (double)side),
                                    remainder((double)column - x, (double)side));
            values[row * side + column] = (float)exp(-pow(distance / sigma, 2) / 2);
        }
    return (hbip_psf_measurement){values, {{1, side, side}}, unknown};
}

static hbip_psf prepared(hbip_psf_measurement m, hbip_shape image, hbip_voxel_size voxel)
{
    hbip_psf psf;
    assert_int_equal(hbip_psf_from_measurement(&m, image, voxel, &psf, &note, NULL), HBIP_OK);
    assert_keeps_contract(&psf, image);
    return psf;
}

static void assert_gives_gaussian(hbip_psf_measurement m, hbip_voxel_size voxel, double width,
                                  const char *remark)
{
    hbip_psf psf = prepared(m, plane, voxel);
    for (int axis = HBIP_Y; axis <= HBIP_X; axis++) {
        assert_close(moment(&psf, axis, 1), 0, 0.03);
        assert_close(sqrt(moment(&psf, axis, 2)), width, 0.02 * width);
    }
    assert_non_null(strstr(note.text, remark));
    hbip_psf_free(&psf);
}

static void centring_adds_no_blur(void **state)
{
    (void)state;
    assert_gives_gaussian(gaussian(16, 8, 8), unknown, sigma, "centred");
    assert_gives_gaussian(gaussian(16, 7.5, 7.5), unknown, sigma, "centred");
    assert_gives_gaussian(gaussian(SIDE, 12.3, 25.8), unknown, sigma, "centred");
}

static void corner_origin_is_unwrapped(void **state)
{
    (void)state;
    assert_gives_gaussian(gaussian(15, 0, 0), unknown, sigma, "unwrapped");
    assert_gives_gaussian(gaussian(16, -0.5, -0.5), unknown, sigma, "unwrapped");
}

static void raw_bead_loses_pedestal_noise_and_hot_pixel(void **state)
{
    (void)state;
    const double offsets[] = {0, -100, 5000};
    uint64_t seed = 1;
    for (size_t k = 0; k < COUNT(offsets); k++) {
        hbip_psf_measurement bead = gaussian(SIDE, 23.4, 17);
        for (size_t i = 0; i < COUNT(values); i++)
            values[i] = (float)(random_poisson(&seed, 100 + 20000 * values[i]) + offsets[k]);
        values[5 * SIDE + 33] = 30000;
        assert_gives_gaussian(bead, unknown, sigma, "background");
    }
}

static void voxel_sizes_are_matched(void **state)
{
    (void)state;
    hbip_psf_measurement m = gaussian(SIDE, 20, 20);
    m.voxel = (hbip_voxel_size){{0, 0.1, 0.1}};
    assert_gives_gaussian(m, (hbip_voxel_size){{0, 0.04, 0.04}}, 2.5 * sigma, "resampled");
    /* A box of width w adds the variance w^2 / 12. */
    assert_gives_gaussian(m, (hbip_voxel_size){{0, 0.2, 0.2}}, sqrt(sigma * sigma + 3.0 / 12) / 2,
                          "resampled");
}

static void computed_psf_is_kept_or_gives_its_focal_plane(void **state)
{
    (void)state;
    hbip_optics optics = objective(1.4, 520, 1.515, 0.2, 0.08);
    /* The small image cuts the skirt while it is still bright. */
    hbip_psf model = modelled(optics, (hbip_shape){{9, 20, 20}});
    hbip_psf_measurement m = {model.values, model.shape, optics.voxel};
    hbip_psf psf = prepared(m, stack, optics.voxel);
    assert_string_equal(note.text, "");
    assert_memory_equal(&psf.shape, &model.shape, sizeof psf.shape);
    for (size_t i = 0; i < hbip_voxels(psf.shape); i++)
        assert_close(psf.values[i] / model.values[i], 1, 1e-6);
    hbip_psf_free(&psf);

    psf = prepared(m, (hbip_shape){{1, 6, 30}}, optics.voxel);
    assert_close(at(&psf, 0, 1, 2) / at(&psf, 0, 0, 0), at(&model, 0, 1, 2) / at(&model, 0, 0, 0),
                 1e-6);
    hbip_psf_free(&psf);
    hbip_psf_free(&model);
}

static void empty_borders_are_trimmed(void **state)
{
    (void)state;
    hbip_psf psf = prepared(gaussian(SIDE, 20, 20), plane, unknown);
    assert_in_range(psf.shape.x, 15, 19);
    hbip_psf_free(&psf);
}

enum { FIELD = 160 };
static float field[FIELD * FIELD];

static void add_bead(double y, double x, double height)
{
    for (size_t row = 0; row < FIELD; row++)
        for (size_t column = 0; column < FIELD; column++)
            field[row * FIELD + column] +=
                (float)(height *
                        exp(-pow(hypot((double)row - y, (double)column - x) / sigma, 2) / 2));
}

static void a_field_is_averaged_without_its_clumps_and_cut_beads(void **state)
{
    (void)state;
    const double beads[][3] = {{20.5, 30.5, 5000}, {25.2, 80.7, 6000},  {70, 40.4, 5500},
                               {120.6, 25, 4500},  {130.3, 90.5, 5000}, {80, 100, 30000},
                               {82, 102, 30000},                    /* A clump. */
                               {30, 130, 5000},    {30, 137, 5000}, /* Too close. */
                               {100, 159, 50000}};                  /* Cut by the border. */
    for (size_t i = 0; i < COUNT(beads); i++)
        add_bead(beads[i][0], beads[i][1], beads[i][2]);
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT(field); i++)
        field[i] = (float)random_poisson(&seed, 100 + field[i]);
    field[140 * FIELD + 140] = 65535;
    assert_gives_gaussian((hbip_psf_measurement){field, {{1, FIELD, FIELD}}, unknown}, unknown,
                          sigma, "5 of 9 beads");
}

static void assert_refused(hbip_psf_measurement m, const char *cause)
{
    hbip_psf psf;
    hbip_error error;
    hbip_voxel_size voxel = {{0, 0.1, 0.1}};
    assert_int_equal(hbip_psf_from_measurement(&m, plane, voxel, &psf, &note, &error),
                     HBIP_INVALID);
    assert_non_null(strstr(error.message, "PSF"));
    assert_non_null(strstr(error.message, cause));
    assert_null(psf.values);
}

static void unusable_measurements_are_named(void **state)
{
    (void)state;
    hbip_psf_measurement m = gaussian(SIDE, 20, 20);
    assert_refused((hbip_psf_measurement){values, m.shape, {{0, 100, 100}}}, "voxel size");
    assert_refused((hbip_psf_measurement){values, {{1, 21, SIDE}}, unknown}, "cut off");
    values[3] = NAN;
    assert_refused(m, "NaN");
    memset(values, 0, sizeof values);
    assert_refused(m, "empty");
    values[10 * SIDE + 10] = values[30 * SIDE + 30] = 1;
    assert_refused(m, "several peaks");
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = 7;
    assert_refused(m, "constant");
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = (float)random_poisson(&seed, 100);
    assert_refused(m, "no bead");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(centring_adds_no_blur),
        cmocka_unit_test(corner_origin_is_unwrapped),
        cmocka_unit_test(raw_bead_loses_pedestal_noise_and_hot_pixel),
        cmocka_unit_test(voxel_sizes_are_matched),
        cmocka_unit_test(computed_psf_is_kept_or_gives_its_focal_plane),
        cmocka_unit_test(empty_borders_are_trimmed),
        cmocka_unit_test(a_field_is_averaged_without_its_clumps_and_cut_beads),
        cmocka_unit_test(unusable_measurements_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
