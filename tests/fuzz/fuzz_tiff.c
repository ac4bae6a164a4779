/* Whole files, for the private tags and the decoding of strips and tiles. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_read_tiff(fuzz_file(data, size));
    return 0;
}
