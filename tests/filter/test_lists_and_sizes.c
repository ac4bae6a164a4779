#include "kind.h"
#include "resources.h"
#include "support.h"

#include <string.h>

typedef struct {
    double memory;
    const hbip_list *factors;
    hbip_image *extra;
} settings;

static settings seen;

static hbip_status run(const void *given, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error)
{
    (void)context;
    seen = *(const settings *)given;
    output->pixels[0] = 0;
    if (seen.extra && hbip_image_create(seen.extra, &input->geometry, error) != HBIP_OK)
        return HBIP_NO_MEMORY;
    return input->pixels[0] < 0 ? hbip_fail(error, HBIP_INVALID, "negative") : HBIP_OK;
}

static const hbip_parameter rows[] = {
    {"factors", HBIP_LIST, offsetof(settings, factors), .minimum = -10, .maximum = 10, .help = "."},
    {"extra", HBIP_OUTPUT, offsetof(settings, extra), .help = "."},
    {0}};
static const hbip_section sections[] = {
    {"Own", rows, 0}, {"Memory", hbip_memory_parameters, 0}, {0}};
static const hbip_kind kind = {"test", "", sections, .settings_size = sizeof(settings), .run = run};

static hbip_status run_on(hbip_filter *filter, float pixel)
{
    const hbip_image input = {{.width = 1, .height = 1, .depth = 1, .channels = 1, .frames = 1},
                              &pixel};
    hbip_image output;
    const hbip_status status = hbip_filter_run(filter, &input, &output, NULL);
    hbip_image_release(&output);
    return status;
}

static int create(void **state)
{
    return (int)hbip_filter_from_kind(&kind, (hbip_filter **)state, NULL);
}

static int destroy(void **state)
{
    hbip_filter_destroy(*state);
    return 0;
}

static void lists_are_typed_ranged_or_given(void **state)
{
    static const double expected[] = {-1, 0.5, 2};
    static const char *const texts[] = {"-1,0.5,2", "-1, .5, 2", "-1:2:3", NULL};
    for (size_t i = 0; i < COUNT(texts); i++) {
        assert_int_equal(texts[i] ? hbip_filter_set(*state, "factors", texts[i], NULL)
                                  : hbip_filter_set_list(*state, "factors", expected, 3, NULL),
                         HBIP_OK);
        assert_int_equal(run_on(*state, 1), HBIP_OK);
        assert_int_equal(seen.factors->count, 3);
        assert_memory_equal(seen.factors->values, expected, sizeof expected);
    }
    static const char *const wrong[] = {"", "1,", "1,11", "0:1", "0:1:0.5", "0:1:1e12", "1;2"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_int_equal(hbip_filter_set(*state, "factors", wrong[i], NULL), HBIP_INVALID);
}

static void sizes_take_a_suffix(void **state)
{
    static const char *const texts[] = {"1.5G", "1536m", "1.5 GiB", "1536MB", "1610612736"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        assert_int_equal(hbip_filter_set(*state, "memory", texts[i], NULL), HBIP_OK);
        assert_int_equal(run_on(*state, 1), HBIP_OK);
        assert_close(seen.memory, 1610612736, 0);
    }
    static const char *const wrong[] = {"4", "4X", "G", "-4G", "4GG"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_int_equal(hbip_filter_set(*state, "memory", wrong[i], NULL), HBIP_INVALID);
}

static void a_further_output_exists_only_after_success(void **state)
{
    hbip_image extra;
    assert_int_equal(hbip_filter_set_output(*state, "extra", &extra, "extra.tif", NULL), HBIP_OK);
    assert_int_equal(run_on(*state, -1), HBIP_INVALID);
    assert_null(extra.pixels);
    assert_int_equal(run_on(*state, 1), HBIP_OK);
    assert_non_null(extra.pixels);
    assert_non_null(strstr(hbip_filter_report(*state), "\"extra\": \"extra.tif\""));
    hbip_image_release(&extra);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(lists_are_typed_ranged_or_given, create, destroy),
        cmocka_unit_test_setup_teardown(sizes_take_a_suffix, create, destroy),
        cmocka_unit_test_setup_teardown(a_further_output_exists_only_after_success, create,
                                        destroy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
