/* Reports, as --settings reads them. */
#include "fuzz.h"
#include "hbip/hbip.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *settings = fuzz_text(data, size);
    hbip_filter *filter;
    hbip_error error = {""};
    const hbip_status status = hbip_filter_from_settings(settings, &filter, &error);
    REQUIRE(fuzz_succeeded(status, &error) == (filter != NULL));
    hbip_filter_destroy(filter);
    free(settings);
    return 0;
}
