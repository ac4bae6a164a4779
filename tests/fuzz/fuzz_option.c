/* Options as typed, lists and ranges among them. The input is NAME=VALUE, for every operation. */
#include "fuzz.h"
#include "hbip/hbip.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *name = fuzz_text(data, size), *value = name;
    strsep(&value, "=");
    for (size_t op = 0; hbip_op_name(op); op++) {
        hbip_filter *filter;
        hbip_error error = {""};
        REQUIRE(hbip_filter_create(hbip_op_name(op), &filter, NULL) == HBIP_OK);
        (void)fuzz_succeeded(hbip_filter_set(filter, name, value, &error), &error);
        hbip_filter_destroy(filter);
    }
    free(name);
    return 0;
}
