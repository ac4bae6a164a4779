#include "checks.h"

static const hbip_shape plane = {{1, 200, 231}}, stack = {{32, 64, 70}};
static const hbip_voxel_size unknown = {{0}};
static float values[1 << 20];
static hbip_psf_note note;

static void add_spot(hbip_shape image, const hbip_psf *psf, uint64_t *seed)
{
    size_t centre[HBIP_AXES];
    for (int axis = 0; axis < HBIP_AXES; axis++)
        centre[axis] = (size_t)(random_uniform(seed) * (double)image.along[axis]);
    hbip_shape s = psf->shape;
    for (size_t i = 0; i < hbip_voxels(s); i++) {
        size_t z = centre[HBIP_Z] + i / s.x / s.y - s.z / 2;
        size_t y = centre[HBIP_Y] + i / s.x % s.y - s.y / 2, x = centre[HBIP_X] + i % s.x - s.x / 2;
        if (z < image.z && y < image.y && x < image.x)
            values[hbip_index(image, z, y, x)] += 500 * psf->values[i] / (float)at(psf, 0, 0, 0);
    }
}

/* Scattered point sources, with shot noise. */
static void simulate(hbip_shape image, const hbip_psf *psf)
{
    uint64_t seed = 3;
    memset(values, 0, sizeof values);
    for (int spot = 0; spot < 120; spot++)
        add_spot(image, psf, &seed);
    for (size_t i = 0; i < hbip_voxels(image); i++)
        values[i] = (float)random_poisson(&seed, 10 + values[i]);
}

static double estimated_width(hbip_shape image, hbip_voxel_size voxel, double *axial)
{
    hbip_psf psf;
    hbip_psf_fit fit;
    assert_int_equal(hbip_psf_find_fit(values, image, voxel, &fit, NULL), HBIP_OK);
    assert_int_equal(hbip_psf_from_fit(&fit, image, &psf, &note, NULL), HBIP_OK);
    assert_keeps_contract(&psf, image);
    double width = hbip_psf_width(&psf, HBIP_X);
    if (axial)
        *axial = hbip_psf_width(&psf, HBIP_Z);
    hbip_psf_free(&psf);
    return width;
}

static void assert_recovers(hbip_optics optics, hbip_shape image, hbip_voxel_size voxel,
                            const char *model)
{
    hbip_psf truth = modelled(optics, image);
    simulate(image, &truth);
    double axial, lateral = estimated_width(image, voxel, &axial);
    assert_close(lateral / hbip_psf_width(&truth, HBIP_X), 0.92, 0.13);
    assert_close(axial / hbip_psf_width(&truth, HBIP_Z), 0.9, 0.2);
    assert_non_null(strstr(note.text, model));
    hbip_psf_free(&truth);
}

static void recovers_airy_patterns(void **state)
{
    (void)state;
    for (int binning = 1; binning <= 4; binning *= 2) {
        const double pixel = 0.04 * binning;
        assert_recovers(objective(0.9, 600, 1, 0, pixel), plane, unknown, "Airy");
    }
}

static void tells_widefield_from_confocal(void **state)
{
    (void)state;
    hbip_optics widefield = objective(1.2, 560, 1.33, 0.25, 0.1);
    assert_recovers(widefield, stack, unknown, "widefield");
    hbip_optics confocal = with_pinhole(objective(1.3, 520, 1.515, 0.15, 0.06), 0.3);
    assert_recovers(confocal, stack, confocal.voxel, "confocal");
}

/* Its spectrum rises away from the axis, as in the missing cone. */
static void a_grating_is_no_sign_of_widefield(void **state)
{
    (void)state;
    uint64_t seed = 8;
    for (size_t i = 0; i < hbip_voxels(stack); i++) {
        const size_t x = i % stack.x, y = i / stack.x % stack.y, z = i / stack.x / stack.y;
        const double layer = exp(-0.5 * pow(((double)z - (double)stack.z / 2) / 1.5, 2));
        const double lines = pow(sin(0.2 * (double)x + 0.15 * (double)y), 6);
        values[i] = (float)random_poisson(&seed, 2 + 200 * layer * lines);
    }
    hbip_modality modality;
    assert_int_equal(hbip_psf_guess_modality(values, stack, &modality, NULL), HBIP_OK);
    assert_int_equal(modality, HBIP_CONFOCAL);
}

static double simulate_plane(void)
{
    hbip_psf truth = modelled(objective(1.3, 520, 1.5, 0, 0.06), plane);
    simulate(plane, &truth);
    hbip_psf_free(&truth);
    return estimated_width(plane, unknown, NULL);
}

static void ignores_units_and_baseline(void **state)
{
    (void)state;
    const float scales[] = {1e-25F, 1e25F};
    for (size_t k = 0; k < COUNT(scales); k++) {
        double width = simulate_plane();
        for (size_t i = 0; i < hbip_voxels(plane); i++)
            values[i] = (values[i] - 3000) * scales[k];
        assert_close(estimated_width(plane, unknown, NULL), width, 1e-6);
    }
}

static void bridges_missing_pixels(void **state)
{
    (void)state;
    double width = simulate_plane();
    for (size_t i = 0; i < hbip_voxels(plane); i++)
        if (i % 997 == 0 || i / plane.x < 20)
            values[i] = i % 2 ? NAN : INFINITY;
    assert_close(estimated_width(plane, unknown, NULL) / width, 1, 0.06);
}

static void finds_the_specimen_in_an_empty_field(void **state)
{
    (void)state;
    double width = simulate_plane();
    hbip_shape tall = {{1, 4000, plane.x}};
    uint64_t seed = 4;
    memcpy(values + 3500 * plane.x, values, hbip_voxels(plane) * sizeof *values);
    for (size_t i = 0; i < hbip_voxels(tall); i++)
        if (i / plane.x < 3500 || i / plane.x >= 3500 + plane.y)
            values[i] = (float)random_poisson(&seed, 10);
    assert_close(estimated_width(tall, unknown, NULL) / width, 1, 0.1);
}

static void noise_and_flat_images_have_no_blur(void **state)
{
    (void)state;
    const hbip_shape shapes[] = {{{1, 1, 1}},   {{1, 1, 500}}, {{3, 16, 17}},
                                 {{9, 33, 16}}, plane,         stack};
    const double noise[] = {0, 1, NAN};
    uint64_t seed = 5;
    for (size_t s = 0; s < COUNT(shapes); s++)
        for (size_t n = 0; n < COUNT(noise); n++) {
            for (size_t i = 0; i < hbip_voxels(shapes[s]); i++)
                values[i] = (float)(100 + noise[n] * random_normal(&seed));
            assert_close(estimated_width(shapes[s], unknown, NULL), 1, 0);
            assert_string_equal(note.text, "no measurable blur");
        }
}

static void a_gradient_is_no_blur(void **state)
{
    (void)state;
    hbip_shape image = {{1, 96, 96}};
    uint64_t seed = 7;
    for (size_t i = 0; i < hbip_voxels(image); i++)
        values[i] = (float)random_poisson(&seed, 200 + 20 * (double)(i % image.x));
    assert_close(estimated_width(image, unknown, NULL), 1, 0);
}

/* Their whole spectrum lies on an axis, where a camera's stripes do. */
static void lines_along_an_axis_show_their_blur(void **state)
{
    (void)state;
    const double sigma = 1.5;
    uint64_t seed = 9;
    for (size_t i = 0; i < hbip_voxels(plane); i++) {
        const double distance = (double)(i % plane.x) - (double)plane.x / 2;
        values[i] = (float)random_poisson(&seed, 10 + 500 * exp(-0.5 * pow(distance / sigma, 2)));
    }
    assert_close(estimated_width(plane, unknown, NULL) / (2.355 * sigma), 0.85, 0.25);
}

static void ignores_the_stripes_of_a_camera(void **state)
{
    (void)state;
    const double width = simulate_plane();
    for (size_t i = 0; i < hbip_voxels(plane); i++) {
        uint64_t column = 1000 * (i % plane.x);
        values[i] += (float)(10 * random_normal(&column));
    }
    assert_close(estimated_width(plane, unknown, NULL) / width, 1, 0.1);
}

static void sharp_edges_give_a_narrow_psf(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (size_t y = 0; y < plane.y; y++)
        for (size_t x = 0; x < plane.x; x++) {
            double distance = hypot(remainder((double)y, 47.3), remainder((double)x, 38.7));
            values[y * plane.x + x] = (float)(100 * (distance < 13) + random_normal(&seed));
        }
    assert_true(estimated_width(plane, unknown, NULL) < 1.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_airy_patterns),
        cmocka_unit_test(tells_widefield_from_confocal),
        cmocka_unit_test(a_grating_is_no_sign_of_widefield),
        cmocka_unit_test(ignores_units_and_baseline),
        cmocka_unit_test(bridges_missing_pixels),
        cmocka_unit_test(finds_the_specimen_in_an_empty_field),
        cmocka_unit_test(noise_and_flat_images_have_no_blur),
        cmocka_unit_test(a_gradient_is_no_blur),
        cmocka_unit_test(lines_along_an_axis_show_their_blur),
        cmocka_unit_test(ignores_the_stripes_of_a_camera),
        cmocka_unit_test(sharp_edges_give_a_narrow_psf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
