/* Operators that hbip has never seen, through the public header alone. */
#include "hbip/custom.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 28, UNKNOWNS = SIDE * SIDE, MEASUREMENTS = 560 };

/* Random projections: fewer than the unknowns, with entries of both signs. */
typedef struct {
    float matrix[MEASUREMENTS][UNKNOWNS];
    float truth[UNKNOWNS], data[MEASUREMENTS];
    double adjoint_factor;
    int calls_left;
    hbip_image input;
    hbip_filter *filter;
} sensing;

static hbip_status forward(void *user, const float *u, float *y, hbip_error *error)
{
    sensing *s = user;
    if (s->calls_left-- == 0)
        return hbip_fail(error, HBIP_IO, "the device is gone");
    for (size_t i = 0; i < MEASUREMENTS; i++) {
        float sum = 0;
        for (size_t j = 0; j < UNKNOWNS; j++)
            sum += s->matrix[i][j] * u[j];
        y[i] = sum;
    }
    return HBIP_OK;
}

static hbip_status adjoint(void *user, const float *y, float *u, hbip_error *error)
{
    (void)error;
    const sensing *s = user;
    memset(u, 0, UNKNOWNS * sizeof *u);
    for (size_t i = 0; i < MEASUREMENTS; i++) {
        const float weight = (float)s->adjoint_factor * y[i];
        for (size_t j = 0; j < UNKNOWNS; j++)
            u[j] += s->matrix[i][j] * weight;
    }
    return HBIP_OK;
}

static hbip_custom_operator operator_of(sensing *s)
{
    return (hbip_custom_operator){"sensing", {SIDE, SIDE, 1}, {MEASUREMENTS, 1, 1},
                                  forward,   adjoint,         s};
}

/* A square of 3 on a ground of `ground`. The noise is 1 in `unit`. */
static sensing *create(double unit, float ground)
{
    sensing *s = calloc(1, sizeof *s);
    assert_non_null(s);
    s->adjoint_factor = 1;
    s->calls_left = -1;
    uint64_t seed = 1;
    for (size_t j = 0; j < UNKNOWNS; j++) {
        const size_t x = j % SIDE, y = j / SIDE;
        s->truth[j] = x > 4 && x < 18 && y > 6 && y < 22 ? 3 : ground;
        for (size_t i = 0; i < MEASUREMENTS; i++)
            s->matrix[i][j] = (float)(unit * random_normal(&seed));
    }
    forward(s, s->truth, s->data, NULL);
    for (size_t i = 0; i < MEASUREMENTS; i++)
        s->data[i] += (float)(unit * random_normal(&seed));
    s->input = (hbip_image){{MEASUREMENTS, 1, 1, .channels = 1, .frames = 1}, s->data};
    const hbip_custom_operator op = operator_of(s);
    assert_int_equal(hbip_filter_from_operator(&op, &s->filter, NULL), HBIP_OK);
    return s;
}

static void destroy(sensing *s)
{
    hbip_filter_destroy(s->filter);
    free(s);
}

static void set(const sensing *s, const char *name, const char *text)
{
    assert_int_equal(hbip_filter_set(s->filter, name, text, NULL), HBIP_OK);
}

/* The root mean square. The least-squares solution of least norm has one of about 1. */
static double error_of_run(const sensing *s)
{
    hbip_image output;
    hbip_error error;
    if (hbip_filter_run(s->filter, &s->input, &output, &error))
        fail_msg("%s", error.message);
    double squares = 0;
    for (size_t j = 0; j < UNKNOWNS; j++)
        squares += pow(output.pixels[j] - s->truth[j], 2);
    hbip_image_release(&output);
    return sqrt(squares / UNKNOWNS);
}

static void assert_refused(const sensing *s, hbip_status status, const char *words)
{
    hbip_image output;
    hbip_error error;
    assert_int_equal(hbip_filter_run(s->filter, &s->input, &output, &error), status);
    assert_null(output.pixels);
    assert_non_null(strstr(error.message, words));
}

static void every_solver_recovers_the_square(void **state)
{
    (void)state;
    const char *const solvers[] = {"lbfgs", "ias", "newton"};
    for (size_t i = 0; i < 2 * COUNT(solvers); i++) {
        sensing *s = create(1, i % 2 ? 0 : -1);
        set(s, "nonneg", i % 2 ? "yes" : "no");
        set(s, "solver", solvers[i / 2]);
        set(s, "frame", "tv");
        set(s, "read-noise", "1");
        set(s, "lambda", "0.5");
        set(s, "eta", i / 2 == 2 ? "0" : "0.1");
        assert_true(error_of_run(s) < 0.1);
        assert_non_null(strstr(hbip_filter_report(s->filter), "\"converged\""));
        destroy(s);
    }
}

static void defaults_serve_in_any_units(void **state)
{
    (void)state;
    sensing *plain = create(1, -1), *tiny = create(0x1p-20, -1);
    const double error = error_of_run(plain);
    assert_true(error < 0.1);
    assert_close(error_of_run(tiny), error, 0.02);
    assert_non_null(strstr(hbip_filter_report(plain->filter), "\"op\": \"sensing\""));
    destroy(plain);
    destroy(tiny);
}

static void a_report_serves_as_settings(void **state)
{
    (void)state;
    sensing *tuned = create(1, 0), *loaded = create(1, 0);
    set(tuned, "read-noise", "1");
    const double error = error_of_run(tuned);
    assert_int_equal(
        hbip_filter_load_settings(loaded->filter, hbip_filter_report(tuned->filter), NULL),
        HBIP_OK);
    /* Too few for tuning anew, which takes four solves of ten iterations at the very least. */
    loaded->calls_left = -1 - tuned->calls_left - 80;
    assert_close(error_of_run(loaded), error, 0.01);
    destroy(tuned);
    destroy(loaded);
}

static void geometry_is_known_and_checked(void **state)
{
    (void)state;
    sensing *s = create(1, 0);
    hbip_geometry output;
    assert_int_equal(hbip_filter_output_geometry(s->filter, &s->input.geometry, &output, NULL),
                     HBIP_OK);
    assert_true(output.width == SIDE && output.height == SIDE && output.depth == 1);
    s->input.geometry.width--;
    assert_refused(s, HBIP_INVALID, "the data of sensing are 560 x 1 x 1");

    hbip_custom_operator op = operator_of(s);
    hbip_filter *filter = NULL;
    op.unknown.depth = 0;
    assert_int_equal(hbip_filter_from_operator(&op, &filter, NULL), HBIP_INVALID);
    op = operator_of(s);
    op.adjoint = NULL;
    assert_int_equal(hbip_filter_from_operator(&op, &filter, NULL), HBIP_INVALID);
    assert_null(filter);
    destroy(s);
}

static void faults_of_the_operator_are_named(void **state)
{
    (void)state;
    sensing *s = create(1, 0);
    for (int calls = 0; calls < 40; calls += 3) {
        s->calls_left = calls;
        assert_refused(s, HBIP_IO, "sensing: the device is gone");
    }
    s->adjoint_factor = 1.1;
    assert_refused(s, HBIP_INVALID, "adjoint is not the transpose");
    s->adjoint_factor = 1;
    set(s, "gain", "2");
    assert_refused(s, HBIP_INVALID, "needs nonneg");
    memset(s->matrix, 0, sizeof s->matrix);
    assert_refused(s, HBIP_INVALID, "only zeros");
    destroy(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solver_recovers_the_square),
        cmocka_unit_test(defaults_serve_in_any_units),
        cmocka_unit_test(a_report_serves_as_settings),
        cmocka_unit_test(geometry_is_known_and_checked),
        cmocka_unit_test(faults_of_the_operator_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
