#include "hbip/table.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef hbip_status reading(const char *path, hbip_table *table, hbip_error *error);

static hbip_status read_text(reading *read, const char *text, hbip_table *table, hbip_error *error)
{
    char path[] = "table-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    const hbip_status status = read(path, table, error);
    unlink(path);
    return status;
}

static void expect_values(reading *read, const char *text, size_t rows)
{
    static const double expected[] = {1.5, -2, 30, 0.25};
    hbip_table table;
    hbip_error error = {""};
    if (read_text(read, text, &table, &error) != HBIP_OK)
        fail_msg("%s: %s", text, error.message);
    assert_int_equal(table.rows, rows);
    assert_int_equal(table.columns, COUNT(expected) / rows);
    assert_memory_equal(table.values, expected, sizeof expected);
    hbip_table_release(&table);
}

static void every_dialect_gives_the_same_table(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1.5,-2\n30,0.25",
        "# from NumPy\n1.5e+00 -2.0e+00\n3.0e+01  2.5e-01\n",
        "\357\273\2771.5, -2\r\n30, .25\r\n\r\n",
        "Scan 12\r\ra;b\r1,5;-2;\r;;\r30;0,25;\r",
        "a\tb\n1,5\t\342\210\2222\n+30\t0,25\n",
        "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"30\",\"0,25\"\n",
        ",0,1\n0,1.5,-2\n1,30,0.25\n",
        "\"\",\"V1\",\"V2\"\n\"first\",1.5,-2\n\"second\",30,0.25\n",
        "[[1.5, -2],\n [30, 0.25]] # typed\n"};
    for (size_t i = 0; i < COUNT(texts); i++)
        expect_values(hbip_table_read, texts[i], 2);
}

static void a_column_may_be_a_row(void **state)
{
    (void)state;
    expect_values(hbip_table_read_column, "angle\n1.5\302\260\n-2\302\260\n30\n0.25\n", 4);
    expect_values(hbip_table_read_column, "1.5, -2, 30, 0.25\n", 4);
}

static void refusals_name_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"", "no numbers"},
                                           {"1\n2\nx\n", "line 3: \"x\""},
                                           {"nan\n2\n", "NaN"},
                                           {"1.O\n2\n", "line 1"},
                                           {"1,,2\n", "empty"},
                                           {"a,b\n,2\n0.5,3\n", "line 2 has a missing value"},
                                           {"0,5\n1,5\n", "decimal marks"},
                                           {"0,5\n1\n", "decimal marks"},
                                           {"\"1,234\",5\n", "thousands"},
                                           {"1.5\t1,234\n", "decimal mark"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        hbip_table table;
        hbip_error error = {""};
        assert_int_equal(read_text(hbip_table_read_column, cases[i][0], &table, &error),
                         HBIP_INVALID);
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
        assert_null(table.values);
    }
}

static void a_heading_that_may_be_data_is_doubted(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        size_t line;
    } cases[] = {{"about 1,2,3\n4,5,6\n", 1}, {",2,3\n4,5,6\n", 1}, {"Scan 12\n4,5,6\n", 0},
                 {",0,1\n0,5,6\n", 0},        {",0\n0,5\n", 0},     {"x,2nd,z\n4,5,6\n", 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        hbip_table table;
        assert_int_equal(read_text(hbip_table_read, cases[i].text, &table, NULL), HBIP_OK);
        assert_int_equal(table.doubtful_line, cases[i].line);
        hbip_table_release(&table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_dialect_gives_the_same_table),
                                       cmocka_unit_test(a_column_may_be_a_row),
                                       cmocka_unit_test(refusals_name_the_cause),
                                       cmocka_unit_test(a_heading_that_may_be_data_is_doubted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
