/* A stack acts on each channel as its part does. */
#include "frames.h"
#include "mask.h"
#include "stack.h"
#include "vectors.h"

enum { CHANNELS = 3, VOXELS = 2 * 5 * 7 };
static const hbip_shape shape = {{2, 5, 7}};

static void check_against_parts(hbip_operator *stack, hbip_operator *const *parts)
{
    const size_t outputs = hbip_operator_outputs(stack);
    real *u = random_vector(CHANNELS * VOXELS, -1, 1, 1), *v = random_vector(outputs, -1, 1, 2);
    real *au = forward_of(stack, u), *av = adjoint_of(stack, v);
    assert_int_equal(hbip_operator_inputs(stack), CHANNELS * VOXELS);
    assert_close(dot(outputs, au, v), dot(CHANNELS * VOXELS, u, av), 1e-4);
    for (size_t c = 0; c < CHANNELS; c++) {
        real *own = forward_of(parts[c], u + c * VOXELS);
        for (size_t b = 0; b < parts[c]->bands; b++)
            assert_memory_equal(own + b * VOXELS, au + (b * CHANNELS + c) * VOXELS,
                                VOXELS * sizeof *own);
        free(own);
    }
    free(u);
    free(v);
    free(au);
    free(av);
    hbip_operator_destroy(stack);
}

static void each_channel_has_its_own_model(void **state)
{
    (void)state;
    static real seen[CHANNELS][VOXELS];
    hbip_operator *parts[CHANNELS], *stack = NULL;
    for (size_t c = 0; c < CHANNELS; c++) {
        seen[c][c] = NAN;
        assert_ok(hbip_mask_create(shape, seen[c], &parts[c], NULL));
    }
    assert_ok(hbip_stack_models(parts, CHANNELS, &stack, NULL));
    check_against_parts(stack, parts);
    for (size_t c = 0; c < CHANNELS; c++)
        hbip_operator_destroy(parts[c]);
}

static void the_bands_of_a_level_stay_together(void **state)
{
    (void)state;
    hbip_operator *frame = NULL, *stack = NULL;
    assert_ok(hbip_frame_create(HBIP_HAAR, shape, 2, &frame, NULL));
    assert_ok(hbip_stack_frame(frame, CHANNELS, &stack, NULL));
    for (size_t b = 0; b < stack->bands; b++)
        assert_int_equal(stack->band[b].level, b >= 7 * CHANNELS);
    check_against_parts(stack, (hbip_operator *[]){frame, frame, frame});
    hbip_operator_destroy(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_channel_has_its_own_model),
                                       cmocka_unit_test(the_bands_of_a_level_stay_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
