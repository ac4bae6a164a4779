/* Tables of numbers, such as files of angles. */
#include "fuzz.h"
#include "hbip/table.h"

#include <math.h>

static void check(hbip_status (*read)(const char *, hbip_table *, hbip_error *), const char *path)
{
    hbip_table table = {0};
    hbip_error error = {""};
    const bool accepted = fuzz_succeeded(read(path, &table, &error), &error);
    REQUIRE(accepted == (table.rows * table.columns > 0));
    for (size_t i = 0; i < table.rows * table.columns; i++)
        REQUIRE(isfinite(table.values[i]));
    hbip_table_release(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    check(hbip_table_read, path);
    check(hbip_table_read_column, path);
    return 0;
}
