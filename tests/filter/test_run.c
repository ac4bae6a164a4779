#include "fixture.h"

#include <jansson.h>
#include <omp.h>

typedef struct {
    int steps, notices, cancel_at;
    double fraction;
} host;

static int on_progress(void *user, const char *stage, double fraction)
{
    host *h = user;
    assert_string_equal(stage, "scaling");
    h->fraction = fraction;
    return ++h->steps == h->cancel_at;
}

static void on_notice(void *user, const char *line)
{
    assert_string_equal(line, "assumed the scale");
    ((host *)user)->notices++;
}

static void expect_report(const fixture *f, const char *key, const char *json)
{
    json_t *report = json_loads(hbip_filter_report(f->filter), 0, NULL);
    json_t *expected = json_loads(json, JSON_DECODE_ANY, NULL);
    if (!json_equal(json_object_get(report, key), expected))
        fail_msg("%s is not %s in %s", key, json, hbip_filter_report(f->filter));
    json_decref(report);
    json_decref(expected);
}

static void the_geometry_is_known_before_the_run(void **state)
{
    fixture *f = *state;
    hbip_geometry planned;
    fixture_set(f, "rows", "1");
    assert_int_equal(hbip_filter_output_geometry(f->filter, &f->input.geometry, &planned, NULL), 0);
    assert_int_equal(planned.height, 1);
    assert_close(planned.pixel_width, 0.1, 0);
    assert_int_equal(fixture_run(f), HBIP_OK);
    assert_memory_equal(&f->output.geometry, &planned, sizeof planned);
    const float expected[] = {0, 1, 2, 12, 14, 16};
    assert_memory_equal(f->output.pixels, expected, sizeof expected);
}

static void the_report_holds_the_values_used(void **state)
{
    fixture *f = *state;
    assert_null(hbip_filter_report(f->filter));
    fixture_set(f, "threads", "3");
    fixture_set(f, "tilt-angle", "auto");
    assert_int_equal(fixture_run(f), HBIP_OK);
    expect_report(f, "format", "2");
    expect_report(f, "op", "\"probe\"");
    expect_report(f, "threads", "3");
    expect_report(f, "scale", "[1.0, 2.0]");
    expect_report(f, "tilt-angle", "\"auto\"");
    expect_report(f, "mode", "\"fancy\"");
    expect_report(f, "rows", "null");
    expect_report(f, "flat", "null");
    expect_report(f, "method", "\"scaling\"");
    expect_report(f, "first-pixel", "[null, 12.0]");
    expect_report(f, "notices", "[\"assumed the scale\"]");
}

static void a_second_run_starts_afresh(void **state)
{
    fixture *f = *state;
    assert_int_equal(fixture_run(f), HBIP_OK);
    f->input.geometry.channels = 1;
    fixture_set(f, "scale", "1.4");
    assert_int_equal(fixture_run(f), HBIP_OK);
    expect_report(f, "scale", "1.4");
    expect_report(f, "notices", "[]");
    expect_report(f, "solves",
                  "[{\"channel\": 0, \"frame\": 0, \"iterations\": 7, \"stop\": \"converged\","
                  " \"objective\": null, \"seconds\": 0.25}]");
}

static void any_file_name_stays_text(void **state)
{
    static const char *const names[][2] = {{"a\"b\\\n\xc2\xb5", "\"a\\\"b\\\\\\n\\u00b5\""},
                                           {"5 \xb5m", "\"5 ?m\""}};
    fixture *f = *state;
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_int_equal(hbip_filter_set_image(f->filter, "flat", &f->input, names[i][0], NULL), 0);
        assert_int_equal(fixture_run(f), HBIP_OK);
        expect_report(f, "flat", names[i][1]);
    }
}

static void the_host_hears_progress_and_each_notice_once(void **state)
{
    fixture *f = *state;
    host h = {0};
    hbip_filter_set_callbacks(f->filter, (hbip_callbacks){on_progress, on_notice, &h});
    assert_int_equal(fixture_run(f), HBIP_OK);
    assert_int_equal(h.steps, 2);
    assert_int_equal(h.notices, 1);
    assert_close(h.fraction, 1, 0);
}

static void expect_failure(fixture *f, hbip_status status, const char *message)
{
    assert_int_equal(fixture_run(f), status);
    assert_string_equal(f->error.message, message);
    assert_null(f->output.pixels);
    assert_null(hbip_filter_report(f->filter));
}

static void cancelling_stops_at_once(void **state)
{
    fixture *f = *state;
    host h = {.cancel_at = 1};
    hbip_filter_set_callbacks(f->filter, (hbip_callbacks){on_progress, NULL, &h});
    expect_failure(f, HBIP_CANCELLED, "cancelled");
    assert_int_equal(h.steps, 1);
    assert_int_equal(fixture_run(f), HBIP_OK);
}

static void a_failure_leaves_nothing(void **state)
{
    fixture *f = *state;
    assert_int_equal(fixture_run(f), HBIP_OK);
    fixture_set(f, "mode", "broken");
    expect_failure(f, HBIP_NUMERICAL, "it broke down");
    fixture_set(f, "rows", "3");
    expect_failure(f, HBIP_INVALID, "too many rows");
    assert_int_equal(hbip_filter_run(f->filter, &f->input, &f->input, NULL), HBIP_INVALID);
    assert_non_null(f->input.pixels);
    f->input.geometry.depth = 0;
    expect_failure(f, HBIP_INVALID, "the input has no pixels");
}

static void threads_apply_only_during_the_run(void **state)
{
    fixture *f = *state;
    omp_set_num_threads(1);
    assert_int_equal(fixture_run(f), HBIP_OK);
    assert_int_equal(probe_threads, 1);
    fixture_set(f, "threads", "5");
    assert_int_equal(fixture_run(f), HBIP_OK);
    assert_int_equal(probe_threads, 5);
    assert_int_equal(omp_get_max_threads(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_geometry_is_known_before_the_run),
        WITH_FIXTURE(the_report_holds_the_values_used),
        WITH_FIXTURE(a_second_run_starts_afresh),
        WITH_FIXTURE(any_file_name_stays_text),
        WITH_FIXTURE(the_host_hears_progress_and_each_notice_once),
        WITH_FIXTURE(cancelling_stops_at_once),
        WITH_FIXTURE(a_failure_leaves_nothing),
        WITH_FIXTURE(threads_apply_only_during_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
