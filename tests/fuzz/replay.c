/* Stands in for libFuzzer: passes each file to the target once. */
#include "fuzz.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static uint8_t data[1 << 16];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        const size_t size = fread(data, 1, sizeof data, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        LLVMFuzzerTestOneInput(data, size);
    }
    return 0;
}
