/* The descriptions of ImageJ, SCIFIO and tifffile. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *description = fuzz_text(data, size);
    fuzz_read_described(description, 6, 1);
    fuzz_read_described(description, 1, 1);
    fuzz_read_described(description, 2, 3);
    free(description);
    return 0;
}
