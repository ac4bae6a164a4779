#define _GNU_SOURCE
#include "outputs.h"

#include "hbip/tiff.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* 0 for Matrix Market. */
static char separator_for(const char *path)
{
    static const struct {
        const char *extension;
        char separator;
    } tables[] = {{".csv", ','}, {".tsv", '\t'}, {".txt", ' '}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof tables / sizeof *tables; i++)
        if (strcasecmp(extension, tables[i].extension) == 0)
            return tables[i].separator;
    return 0;
}

/* Printing takes longer than most solves, and a solution repeats its values. */
typedef struct {
    FILE *file;
    double last;
    char digits[32]; /* Of `last`. */
} printer;

/* 17 digits read back as the same double. Adding 0 turns -0 into 0. */
static void print_entry(printer *to, const hbip_matrix *m, size_t i, size_t j, char after)
{
    const size_t place = m->layout == HBIP_ROW_MAJOR ? i * m->columns + j : i + j * m->rows;
    if (m->values[place] != to->last) {
        to->last = m->values[place] + 0.0;
        strfromd(to->digits, sizeof to->digits, "%.17g", to->last);
    }
    fputs_unlocked(to->digits, to->file);
    fputc_unlocked(after, to->file);
}

static void print_market(printer *to, const hbip_matrix *m)
{
    fprintf(to->file, "%%%%MatrixMarket matrix array real general\n%zu %zu\n", m->rows, m->columns);
    for (size_t j = 0; j < m->columns; j++)
        for (size_t i = 0; i < m->rows; i++)
            print_entry(to, m, i, j, '\n');
}

static void print_table(printer *to, const hbip_matrix *m, char separator)
{
    for (size_t i = 0; i < m->rows; i++)
        for (size_t j = 0; j < m->columns; j++)
            print_entry(to, m, i, j, (char)(j + 1 < m->columns ? separator : '\n'));
}

static hbip_status write_matrix(const char *path, const void *matrix, hbip_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&bytes, &size);
    if (!text)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    const char separator = separator_for(path);
    printer to = {text, 0, "0"};
    if (separator)
        print_table(&to, matrix, separator);
    else
        print_market(&to, matrix);
    const bool printed = !ferror(text);
    const hbip_status status = fclose(text) == 0 && printed
                                   ? hbip_file_write(path, bytes, size, error)
                                   : hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    free(bytes);
    return status;
}

result_file result_matrix(const char *role, const char *path, const hbip_matrix *matrix)
{
    return (result_file){role, path, write_matrix, matrix};
}
