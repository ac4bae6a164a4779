#include "convolution.h"
#include "shapes.h"
#include "vectors.h"

static hbip_shape position_of(hbip_shape shape, size_t i)
{
    return (hbip_shape){{i / shape.x / shape.y, i / shape.x % shape.y, i % shape.x}};
}

static double direct_sum(hbip_window window, const real *u, const real *psf, hbip_shape psf_shape,
                         hbip_shape at)
{
    double sum = 0;
    for (size_t k = 0; k < hbip_voxels(psf_shape); k++) {
        hbip_shape from = position_of(psf_shape, k);
        bool inside = true;
        for (int a = 0; a < HBIP_AXES; a++) {
            const size_t centre = window.corner.along[a] + at.along[a];
            from.along[a] = centre + psf_shape.along[a] / 2 - from.along[a];
            inside &= from.along[a] < window.outer.along[a];
        }
        if (inside)
            sum += (double)psf[k] * u[hbip_index(window.outer, from.z, from.y, from.x)];
    }
    return sum;
}

static void compare(hbip_window window, hbip_shape psf_shape, bool symmetric)
{
    const size_t taps = hbip_voxels(psf_shape);
    real *psf = random_vector(taps, 0, 2 / (double)taps, 1);
    for (size_t k = taps / 2; symmetric && k < taps; k++)
        psf[k] = psf[taps - 1 - k];
    real *u = random_vector(hbip_voxels(window.outer), -1, 1, 2);
    hbip_operator *op = NULL;
    assert_ok(hbip_convolution_create(window, psf, psf_shape, &op, NULL));
    real *image = forward_of(op, u);
    for (size_t i = 0; i < hbip_voxels(window.inner); i++)
        assert_close(image[i], direct_sum(window, u, psf, psf_shape, position_of(window.inner, i)),
                     2e-6);
    hbip_operator_destroy(op);
    free(image);
    free(u);
    free(psf);
}

static const hbip_shape psf_shapes[] = {{{1, 1, 1}}, {{1, 3, 5}}, {{3, 5, 3}}, {{7, 1, 13}}};

static void equals_the_direct_sum(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(awkward_shapes); i++)
        for (size_t k = 0; k < COUNT(psf_shapes); k++) {
            const hbip_window window = hbip_framed_window(
                awkward_shapes[i], (hbip_shape){{psf_shapes[k].z / 2, 1, psf_shapes[k].x / 2}});
            compare(window, psf_shapes[k], false);
            compare(window, psf_shapes[k], true);
        }
}

static void is_dark_beyond_a_grid_without_margins(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(awkward_shapes); i++)
        for (size_t k = 0; k < COUNT(psf_shapes); k++)
            compare((hbip_window){.outer = awkward_shapes[i], .inner = awkward_shapes[i]},
                    psf_shapes[k], false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_direct_sum),
        cmocka_unit_test(is_dark_beyond_a_grid_without_margins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
