/* What the fuzz targets share. See README.md. */
#ifndef HBIP_FUZZ_H
#define HBIP_FUZZ_H

#include "hbip/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which is how a target reports a broken promise. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Whether the call succeeded. A failure must have a message. */
bool fuzz_succeeded(hbip_status status, const hbip_error *error);

/* The bytes with a zero after them, for the caller to free. */
char *fuzz_text(const uint8_t *data, size_t size);

/* The path of a temporary file that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Reads a TIFF file. If it is accepted, its geometry must be sound. */
void fuzz_read_tiff(const char *path);

/* The same for a small stack with this description. */
void fuzz_read_described(const char *description, int pages, int samples);

#endif
