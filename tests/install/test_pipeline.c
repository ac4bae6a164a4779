/* Filters of the shared libraries, chained and side by side. */
#include "hbip/fit.h"
#include "hbip/hbip.h"
#include "support.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    size_t side; /* Different sides need different FFT plans. */
    hbip_geometry promised;
    hbip_image output;
    hbip_status status;
    pthread_barrier_t *meeting; /* Where runs wait for each other, inside their filters. */
} chain;

static int meet(void *user, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    chain *self = user;
    if (self->meeting)
        pthread_barrier_wait(self->meeting);
    self->meeting = NULL;
    return 0;
}

static hbip_status make_spots(size_t side, hbip_image *image)
{
    const hbip_geometry geometry = {side, side, 1, .channels = 1, .frames = 1};
    const hbip_status status = hbip_image_create(image, &geometry, NULL);
    uint64_t seed = side;
    for (size_t i = 0; !status && i < side * side; i++) {
        const double x = (double)(i % side % 16) - 8, y = (double)(i / side % 16) - 8;
        image->pixels[i] = (float)random_poisson(&seed, 10 + 200 * exp(-(x * x + y * y) / 8));
    }
    return status;
}

static void *denoise_and_deconvolve(void *user)
{
    chain *self = user;
    hbip_filter *first = NULL, *second = NULL;
    hbip_image input = {0}, middle = {0};
    hbip_geometry between;
    bool failed = make_spots(self->side, &input) || hbip_filter_create("denoise", &first, NULL) ||
                  hbip_filter_create("deconv", &second, NULL) ||
                  hbip_filter_set(first, "pixel-size", "0.1", NULL) ||
                  hbip_filter_set(second, "threads", "2", NULL) ||
                  hbip_filter_output_geometry(first, &input.geometry, &between, NULL) ||
                  hbip_filter_output_geometry(second, &between, &self->promised, NULL);
    if (!failed)
        hbip_filter_set_callbacks(second, (hbip_callbacks){.progress = meet, .user = self});
    failed = failed || hbip_filter_run(first, &input, &middle, NULL) ||
             hbip_filter_run(second, &middle, &self->output, NULL);
    meet(self, "", 1); /* A failure must not leave the other waiting. */
    self->status = failed ? HBIP_INVALID : HBIP_OK;
    hbip_filter_destroy(first);
    hbip_filter_destroy(second);
    hbip_image_release(&input);
    hbip_image_release(&middle);
    return NULL;
}

static void two_chains_at_once_give_what_each_gives_alone(void **state)
{
    (void)state;
    pthread_barrier_t meeting;
    assert_int_equal(pthread_barrier_init(&meeting, NULL, 2), 0);
    chain together[] = {{48, .meeting = &meeting}, {61, .meeting = &meeting}};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, denoise_and_deconvolve, &together[i]),
                         0);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    pthread_barrier_destroy(&meeting);

    for (size_t i = 0; i < 2; i++) {
        chain alone = {.side = together[i].side};
        denoise_and_deconvolve(&alone);
        assert_true(alone.status == HBIP_OK && together[i].status == HBIP_OK);
        assert_int_equal(hbip_pixel_count(&alone.promised),
                         hbip_pixel_count(&alone.output.geometry));
        assert_true(alone.promised.pixel_width == 0.1 && alone.output.geometry.pixel_width == 0.1);
        assert_memory_equal(alone.output.pixels, together[i].output.pixels,
                            alone.side * alone.side * sizeof(float));
        hbip_image_release(&alone.output);
        hbip_image_release(&together[i].output);
    }
}

/* The filter is made in one library, and set and destroyed in the other. */
static void the_matrix_library_thresholds_softly(void **state)
{
    (void)state;
    const double y[] = {3, -0.2, -2, 0.1};
    hbip_filter *fit = NULL;
    hbip_fit_result result;
    assert_int_equal(hbip_fit_create(&fit, NULL), HBIP_OK);
    assert_int_equal(hbip_filter_set(fit, "lambda", "0.25", NULL), HBIP_OK);
    assert_int_equal(hbip_filter_set(fit, "eta", "0", NULL), HBIP_OK);
    assert_int_equal(hbip_filter_set(fit, "scale", "none", NULL), HBIP_OK);
    const hbip_fit_input input = {.data = y, .data_rows = COUNT(y), .data_columns = 1};
    assert_int_equal(hbip_fit_run(fit, &input, &result, NULL), HBIP_OK);
    const double threshold = y[0] - result.u[0];
    assert_true(threshold > 0.5 && threshold < 2);
    assert_close(result.u[2], y[2] + threshold, 1e-6);
    assert_close(result.u[1], 0, 1e-6);
    hbip_fit_release(&result);
    hbip_filter_destroy(fit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_chains_at_once_give_what_each_gives_alone),
        cmocka_unit_test(the_matrix_library_thresholds_softly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
