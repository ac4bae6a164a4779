/* The mapping from OME-XML to planes and optics. The input is the content of the root. */
#include "fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char xml[1 << 14];
    (void)snprintf(xml, sizeof xml, "<OME UUID=\"this\">%.*s</OME>", (int)size, (const char *)data);
    fuzz_read_described(xml, 6, 1);
    fuzz_read_described(xml, 2, 3);
    return 0;
}
