#include "fixture.h"

#include <locale.h>
#include <string.h>

static probe_settings seen(fixture *f)
{
    assert_int_equal(fixture_run(f), HBIP_OK);
    return probe_seen;
}

static void defaults_and_overrides_reach_the_kind(void **state)
{
    const probe_settings s = seen(*state);
    assert_true(isnan(s.scale));
    assert_close(s.tilt, -2.5, 0);
    assert_int_equal(s.rows, HBIP_UNSET);
    assert_int_equal(s.mode, 1);
    assert_null(s.flat);
}

static void values_reach_the_kind(void **state)
{
    fixture *f = *state;
    fixture_set(f, "scale", "2.5e-1");
    fixture_set(f, "mode", "plain");
    fixture_set(f, "tilt-angle", "auto");
    assert_int_equal(hbip_filter_set_number(f->filter, "rows", 2, NULL), HBIP_OK);
    assert_int_equal(hbip_filter_set_image(f->filter, "flat", &f->input, NULL, NULL), HBIP_OK);
    const probe_settings s = seen(f);
    assert_close(s.scale, 0.25, 0);
    assert_true(isnan(s.tilt));
    assert_int_equal(s.rows, 2);
    assert_int_equal(s.mode, 0);
    assert_ptr_equal(s.flat, &f->input);

    fixture_set(f, "mode", NULL);
    fixture_set(f, "flat", NULL);
    assert_int_equal(seen(f).mode, 1);
    assert_null(seen(f).flat);
}

static void bad_text_is_refused_with_its_cause(void **state)
{
    static const char *const cases[][3] = {
        {"scale", "0", "scale must be a number above 0 and at most 10, or auto, not \"0\""},
        {"scale", "10.1", "at most 10"},
        {"scale", "1,4", "the decimal mark is a point"},
        {"scale", "2x", "not \"2x\""},
        {"tilt-angle", "", "a number (degrees)"},
        {"tilt-angle", "nan", "a number"},
        {"tilt-angle", "1e999", "a number"},
        {"rows", "1.5", "a whole number of at least 1"},
        {"rows", "1e10", "a whole number"},
        {"rows", "auto", "a whole number"},
        {"mode", "0", "plain, fancy or broken"},
        {"flat", "flat.tif", "an image"},
        {"sclae", "1", "did you mean \"scale\"?"},
        {"Tilt_Angle", "1", "did you mean \"tilt-angle\"?"},
        {"tilt", "1", "did you mean \"tilt-angle\"?"},
    };
    fixture *f = *state;
    fixture_set(f, "scale", "3");
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(hbip_filter_set(f->filter, cases[i][0], cases[i][1], &f->error),
                         HBIP_INVALID);
        if (!strstr(f->error.message, cases[i][2]))
            fail_msg("%s lacks %s", f->error.message, cases[i][2]);
    }
    assert_close(seen(f).scale, 3, 0);
    assert_int_equal(hbip_filter_set(f->filter, "wavelength", "1", &f->error), HBIP_INVALID);
    assert_string_equal(f->error.message, "probe has no option \"wavelength\"");
}

static void values_of_the_wrong_type_are_refused(void **state)
{
    fixture *f = *state;
    const hbip_image empty = {0};
    assert_int_equal(hbip_filter_set_number(f->filter, "mode", 0, NULL), HBIP_INVALID);
    assert_int_equal(hbip_filter_set_number(f->filter, "flat", 0, NULL), HBIP_INVALID);
    assert_int_equal(hbip_filter_set_number(f->filter, "scale", NAN, NULL), HBIP_INVALID);
    assert_int_equal(hbip_filter_set_image(f->filter, "scale", &f->input, "a", NULL), HBIP_INVALID);
    assert_int_equal(hbip_filter_set_image(f->filter, "flat", &empty, "a", NULL), HBIP_INVALID);
}

static void the_hosts_locale_changes_nothing(void **state)
{
    fixture *f = *state;
    assert_non_null(setlocale(LC_NUMERIC, "de_DE")); /* CTest provides it. */
    fixture_set(f, "scale", "1.4");
    assert_int_equal(hbip_filter_set(f->filter, "scale", "1,4", NULL), HBIP_INVALID);
    assert_close(seen(f).scale, 1.4, 0);
    assert_non_null(strstr(hbip_filter_report(f->filter), "\"scale\": 1.4,"));
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_NUMERIC, "C"));
}

static void check_row(const hbip_filter *filter, const hbip_parameter *row)
{
    const hbip_parameter *found = NULL;
    assert_int_equal(hbip_filter_find(filter, row->name, &found, NULL), HBIP_OK);
    assert_ptr_equal(found, row); /* No earlier row has its name. */
    assert_int_equal(strspn(row->name, "abcdefghijklmnopqrstuvwxyz0123456789-"), strlen(row->name));
    assert_int_equal(row->help[strlen(row->help) - 1], '.');
    if (row->type == HBIP_INTEGER || row->type == HBIP_NUMBER)
        assert_true(row->minimum < row->maximum);
    if (row->type == HBIP_INTEGER)
        assert_true(row->minimum >= 0);
}

static void every_registered_row_is_well_formed(void **state)
{
    (void)state;
    assert_non_null(hbip_op_name(0));
    for (size_t op = 0; hbip_op_name(op); op++) {
        hbip_filter *filter = NULL;
        hbip_error error;
        if (hbip_filter_create(hbip_op_name(op), &filter, &error))
            fail_msg("%s", error.message);
        assert_non_null(hbip_op_summary(op));
        for (size_t i = 0; hbip_filter_option(filter, i); i++)
            check_row(filter, &hbip_filter_option(filter, i)->parameter);
        hbip_filter_destroy(filter);
    }
}

static void an_unknown_op_lists_the_known(void **state)
{
    fixture *f = *state;
    hbip_filter *filter = f->filter;
    assert_int_equal(hbip_filter_create("sharpen", &filter, &f->error), HBIP_INVALID);
    assert_null(filter);
    assert_non_null(strstr(f->error.message, "copy"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(defaults_and_overrides_reach_the_kind),
        WITH_FIXTURE(values_reach_the_kind),
        WITH_FIXTURE(bad_text_is_refused_with_its_cause),
        WITH_FIXTURE(values_of_the_wrong_type_are_refused),
        WITH_FIXTURE(the_hosts_locale_changes_nothing),
        WITH_FIXTURE(an_unknown_op_lists_the_known),
        cmocka_unit_test(every_registered_row_is_well_formed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
