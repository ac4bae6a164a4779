#include "hbip/tiff.h"
#include "support.h"

#include <locale.h>
#include <stdio.h>

/* Each direction is checked against the C locale, so that two faults cannot cancel. */
static void copy_between(const char *writer, const char *reader)
{
    const char *path = "locale.tif";
    float pixels[] = {0.5F, 1.5F, 2.5F, 3.5F};
    const hbip_image written = {{1, 1, 2, 1, 2, .z_step = 0.25, .frame_interval = 1.5}, pixels};
    hbip_image read;
    assert_non_null(setlocale(LC_ALL, writer));
    assert_int_equal(hbip_tiff_write(path, &written, NULL), HBIP_OK);
    assert_non_null(setlocale(LC_ALL, reader));
    const char mark = *localeconv()->decimal_point;
    assert_int_equal(hbip_tiff_read(path, &read, NULL, NULL), HBIP_OK);
    assert_int_equal(*localeconv()->decimal_point, mark);
    assert_close(read.geometry.z_step, 0.25, 0);
    assert_close(read.geometry.frame_interval, 1.5, 0);
    hbip_image_release(&read);
    assert_int_equal(remove(path), 0);
}

static void the_hosts_locale_changes_nothing(void **state)
{
    (void)state;
    copy_between("C", "de_DE"); /* CTest provides it. */
    copy_between("de_DE", "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_hosts_locale_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
