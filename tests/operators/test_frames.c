/* Every band of every frame against stencils applied one axis at a time. */
#include "frames.h"
#include "shapes.h"
#include "vectors.h"

typedef struct {
    hbip_frame_kind kind;
    int levels;
    size_t bands_in_3d;
    double stencil[3][3]; /* By order. */
} definition;

static const definition definitions[] = {
    {HBIP_FRAMELET,
     3,
     79,
     {{0.25, 0.5, 0.25}, {-M_SQRT2 / 4, 0, M_SQRT2 / 4}, {-0.25, 0.5, -0.25}}},
    {HBIP_HAAR, 3, 22, {{0, 0.5, 0.5}, {0, -0.5, 0.5}}},
    {HBIP_GRADIENT, 1, 3, {{0, 1, 0}, {0, -1, 1}}},
    {HBIP_HESSIAN, 1, 6, {{0, 1, 0}, {0, -1, 1}, {1, -2, 1}}},
    {HBIP_SAMPLES, 1, 1, {{0, 1, 0}}}};

static long fold(long i, long length, bool periodic)
{
    while (i < 0 || i >= length)
        i = periodic ? i + (i < 0 ? length : -length) : (i < 0 ? -1 : 2 * length - 1) - i;
    return i;
}

/* Frees `u`, and returns it filtered. */
static real *filter_level(const definition *d, hbip_shape shape, hbip_band band, real *u)
{
    const long count = (long)hbip_voxels(shape);
    long stride = count;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const long length = (long)shape.along[axis];
        stride /= length;
        if (length == 1)
            continue;
        real *result = filled((size_t)count, 0);
        for (long i = 0; i < count; i++)
            for (long tap = -1, at = i / stride % length; tap <= 1; tap++) {
                const long from = fold(at + tap * (1 << band.level), length, d->kind == HBIP_HAAR);
                result[i] += d->stencil[band.order[axis]][tap + 1] * u[i + (from - at) * stride];
            }
        free(u);
        u = result;
    }
    return u;
}

static void compare(const definition *d, hbip_shape shape)
{
    const size_t n = hbip_voxels(shape);
    hbip_operator *frame = NULL;
    assert_ok(hbip_frame_create(d->kind, shape, d->levels, &frame, NULL));
    if (shape.z > 1 && shape.y > 1 && shape.x > 1)
        assert_int_equal(frame->bands, d->bands_in_3d);
    real *u = random_vector(n, -1, 1, 1), *bands = forward_of(frame, u);
    for (size_t b = 0; b < frame->bands; b++) {
        real *expected = random_vector(n, -1, 1, 1);
        for (int level = 0; level < frame->band[b].level; level++)
            expected = filter_level(d, shape, (hbip_band){.level = level}, expected);
        expected = filter_level(d, shape, frame->band[b], expected);
        assert_close(largest_difference(n, bands + b * n, expected), 0, 1e-14);
        free(expected);
    }
    free(bands);
    free(u);
    hbip_operator_destroy(frame);
}

static void bands_equal_their_stencils(void **state)
{
    (void)state;
    for (size_t d = 0; d < COUNT(definitions); d++)
        for (size_t i = 0; i < COUNT(awkward_shapes); i++)
            compare(&definitions[d], awkward_shapes[i]);
}

static void levels_out_of_range_are_refused(void **state)
{
    (void)state;
    for (int levels = 0; levels <= HBIP_MAX_LEVELS + 1; levels += HBIP_MAX_LEVELS + 1) {
        hbip_operator *frame = NULL;
        hbip_error error;
        assert_int_equal(hbip_frame_create(HBIP_HAAR, awkward_shapes[1], levels, &frame, &error),
                         HBIP_INVALID);
        assert_non_null(strstr(error.message, "levels"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bands_equal_their_stencils),
                                       cmocka_unit_test(levels_out_of_range_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
