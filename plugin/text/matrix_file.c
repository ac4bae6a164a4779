#define _GNU_SOURCE
#include "formats.h"
#include "memory.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static hbip_status parse_table(FILE *file, const char *path, char *first_line, size_t length,
                               hbip_matrix *matrix, hbip_error *note, hbip_error *error)
{
    const bool numbered = length && strncmp(first_line, "0,1,2,3", strlen("0,1,2,3")) == 0;
    hbip_table table = {0};
    const hbip_status status = hbip_table_parse(file, path, first_line, length, &table, error);
    if (status)
        return status;
    if (numbered && table.rows > 1 &&
        table.values[table.columns - 1] == (double)table.columns - 1) {
        hbip_table_release(&table);
        return hbip_fail(error, HBIP_INVALID,
                         "%s starts with 0,1,2,3, as pandas heads columns that have no names: "
                         "delete that row or, if it is data, write its 0 as 0.0",
                         path);
    }
    if (table.doubtful_line)
        hbip_fail(note, HBIP_OK, "line %zu was left out, as it does not start with a number",
                  table.doubtful_line);
    *matrix = (hbip_matrix){HBIP_ROW_MAJOR, table.rows, table.columns, .values = table.values};
    return HBIP_OK;
}

static hbip_status parse(FILE *file, const char *path, char *first_line, size_t length,
                         hbip_matrix *matrix, hbip_error *note, hbip_error *error)
{
    const char *banner = length ? strcasestr(first_line, "%MatrixMarket") : NULL;
    if (banner)
        return hbip_market_parse(file, path, banner, matrix, error);
    /* Coordinates would pass for a table of three columns. */
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".mtx") == 0)
        return hbip_fail(
            error, HBIP_INVALID,
            "%s does not start with %%%%MatrixMarket in plain text; if it is a table, name it .csv",
            path);
    return parse_table(file, path, first_line, length, matrix, note, error);
}

hbip_status hbip_matrix_read(const char *path, hbip_matrix *matrix, hbip_error *note,
                             hbip_error *error)
{
    *matrix = (hbip_matrix){0};
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t size = 0;
    const ssize_t length = file ? getline(&line, &size, file) : -1;
    const hbip_status status =
        length > 0 || (file && feof(file))
            ? parse(file, path, line, length > 0 ? (size_t)length : 0, matrix, note, error)
            : hbip_fail(error, HBIP_IO, "cannot read %s: %s", path, strerror(errno));
    free(line);
    if (file)
        (void)fclose(file);
    return status;
}

static void copy_by_rows(const hbip_matrix *from, double *to)
{
    for (size_t j = 0; j < from->columns; j++) {
        if (from->layout == HBIP_CSC)
            for (int64_t k = from->starts[j]; k < from->starts[j + 1]; k++)
                to[(size_t)from->indices[k] * from->columns + j] = from->values[k];
        else
            for (size_t i = 0; i < from->rows; i++)
                to[i * from->columns + j] = from->values[i + j * from->rows];
    }
}

hbip_status hbip_matrix_read_dense(const char *path, hbip_matrix *matrix, hbip_error *note,
                                   hbip_error *error)
{
    hbip_status status = hbip_matrix_read(path, matrix, note, error);
    if (status || matrix->layout == HBIP_ROW_MAJOR)
        return status;
    hbip_matrix stored = *matrix;
    *matrix = (hbip_matrix){0};
    const size_t count = stored.rows * stored.columns;
    double *values = count <= HBIP_LONGEST_SIDE ? calloc(count, sizeof *values) : NULL;
    if (values) {
        copy_by_rows(&stored, values);
        *matrix = (hbip_matrix){HBIP_ROW_MAJOR, stored.rows, stored.columns, .values = values};
    } else if (count > HBIP_LONGEST_SIDE) {
        status = hbip_fail(error, HBIP_INVALID, "%s is %zu x %zu, and the limit is 5e7 values",
                           path, stored.rows, stored.columns);
    } else {
        status = hbip_out_of_memory(error);
    }
    hbip_matrix_release(&stored);
    return status;
}
