/* Matrix Market files. */
#include "fuzz.h"
#include "hbip/matrix_file.h"

#include <math.h>

static void check_sparse(const hbip_matrix *m)
{
    for (size_t j = 0; j < m->columns; j++)
        for (int64_t k = m->starts[j]; k < m->starts[j + 1]; k++) {
            REQUIRE(m->indices[k] > (k > m->starts[j] ? m->indices[k - 1] : -1));
            REQUIRE((size_t)m->indices[k] < m->rows && isfinite(m->values[k]));
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { SMALL = 10000 };
    const char *path = fuzz_file(data, size);
    hbip_matrix matrix = {0};
    hbip_error note = {""}, error = {""};
    if (!fuzz_succeeded(hbip_matrix_read(path, &matrix, &note, &error), &error))
        return 0;
    if (matrix.layout == HBIP_CSC)
        check_sparse(&matrix);
    const size_t count = matrix.rows * matrix.columns;
    hbip_matrix_release(&matrix);
    if (count > SMALL)
        return 0;
    REQUIRE(hbip_matrix_read_dense(path, &matrix, NULL, NULL) == HBIP_OK);
    REQUIRE(matrix.rows * matrix.columns == count);
    for (size_t i = 0; i < count; i++)
        REQUIRE(isfinite(matrix.values[i]));
    hbip_matrix_release(&matrix);
    return 0;
}
