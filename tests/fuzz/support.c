#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_fail(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: required %s\n", file, line, condition);
    abort();
}

bool fuzz_succeeded(hbip_status status, const hbip_error *error)
{
    REQUIRE(status == HBIP_OK || *error->message);
    return status == HBIP_OK;
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    return memcpy(text, data, size);
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[32];
    file = file < 0 ? memfd_create("input", 0) : file;
    REQUIRE(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", file);
    return path;
}
