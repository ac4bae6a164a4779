/* The Matrix Market exchange format: a banner, comments, the sizes, and then an entry a line. */
#include "formats.h"
#include "memory.h"
#include "number.h"
#include "shape.h"
#include "triplets.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    FILE *file;
    const char *path;
    hbip_error *error;
    char *text;
    size_t text_size, line;
    bool sparse, pattern;
    int mirror; /* The factor from entry (i, j) to (j, i), or 0 if both are stored. */
    size_t rows, columns, entries;
} reader;

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static const char *skip_spaces(const char *text)
{
    while (is_space(*text))
        text++;
    return text;
}

/* Skips comments and empty lines. NULL at the end. */
static const char *next_line(reader *r)
{
    while (getline(&r->text, &r->text_size, r->file) > 0) {
        r->line++;
        const char *start = skip_spaces(r->text);
        if (*start && *start != '%')
            return start;
    }
    return NULL;
}

static hbip_status refuse_line(const reader *r, const char *reason)
{
    const char *start = skip_spaces(r->text);
    return hbip_fail(r->error, HBIP_INVALID, "%s, line %zu: \"%.*s\" %s", r->path, r->line,
                     (int)hbip_smaller(strcspn(start, "\r\n"), 60), start, reason);
}

/* The next line must hold exactly `count` numbers. */
static hbip_status read_numbers(reader *r, int count, double *numbers)
{
    static const char *const expected[] = {"is not one number", "is not two numbers",
                                           "is not three numbers"};
    const char *at = next_line(r);
    if (!at && !feof(r->file))
        return hbip_fail(r->error, HBIP_IO, "cannot read %s: %s", r->path, strerror(errno));
    if (!at)
        return hbip_fail(r->error, HBIP_INVALID,
                         "%s is cut short: it ends at line %zu, before its last entry", r->path,
                         r->line);
    for (int k = 0; k < count; k++) {
        const char *start = at;
        numbers[k] = hbip_parse_number(start, &at);
        if (at == start || (*at && !is_space(*at)))
            return refuse_line(r, *at == ',' ? "has a comma: the decimal mark is a point"
                                             : expected[count - 1]);
        if (!isfinite(numbers[k]))
            return refuse_line(r, "is NaN or infinite");
        at = skip_spaces(at);
    }
    return *at ? refuse_line(r, expected[count - 1]) : HBIP_OK;
}

/* Negative if it is none of them. */
static int find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i;
    return -1;
}

static hbip_status read_banner(reader *r, const char *banner)
{
    char words[3][24] = {""};
    (void)sscanf(banner, "%*s %*s %23s %23s %23s", words[0], words[1], words[2]);
    const int format = find_word(words[0], (const char *[]){"array", "coordinate", NULL});
    const int field = find_word(words[1], (const char *[]){"pattern", "real", "double", "integer",
                                                           "unsigned-integer", NULL});
    const int symmetry =
        find_word(words[2], (const char *[]){"skew-symmetric", "general", "symmetric", NULL});
    r->sparse = format == 1;
    r->pattern = field == 0;
    r->mirror = symmetry - 1;
    if (format >= 0 && field >= 0 && symmetry >= 0 && (r->sparse || !r->pattern))
        return HBIP_OK;
    return hbip_fail(
        r->error, HBIP_INVALID,
        "%s is Matrix Market of the kind \"%s %s %s\", but must be array or coordinate; real, "
        "integer or pattern; and general, symmetric or skew-symmetric",
        r->path, words[0], words[1], words[2]);
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == (double)(int64_t)value;
}

static hbip_status read_sizes(reader *r)
{
    double sizes[3] = {0};
    const hbip_status status = read_numbers(r, r->sparse ? 3 : 2, sizes);
    if (status)
        return status;
    const double entries = r->sparse ? sizes[2] : sizes[0] * sizes[1];
    if (!is_whole(sizes[0], 1, HBIP_LONGEST_SIDE) || !is_whole(sizes[1], 1, HBIP_LONGEST_SIDE) ||
        !is_whole(entries, 0, HBIP_MOST_ENTRIES))
        return refuse_line(
            r, "are no usable sizes: the limits are 1 to 5e7 rows and columns, and 2e9 entries");
    r->rows = (size_t)sizes[0];
    r->columns = (size_t)sizes[1];
    r->entries = (size_t)entries;
    return r->mirror && r->rows != r->columns
               ? refuse_line(r, "is not square, as a symmetric matrix must be")
               : HBIP_OK;
}

static hbip_status read_array(reader *r, hbip_matrix *matrix)
{
    /* calloc leaves pages untouched, so a short file with large sizes costs nothing. */
    double *values = calloc(r->entries, sizeof *values);
    if (!values)
        return hbip_fail(r->error, HBIP_NO_MEMORY, "%s: no memory for %zu x %zu values", r->path,
                         r->rows, r->columns);
    *matrix = (hbip_matrix){HBIP_COLUMN_MAJOR, r->rows, r->columns, .values = values};
    hbip_status status = HBIP_OK;
    for (size_t j = 0; !status && j < r->columns; j++)
        for (size_t i = r->mirror ? j + (r->mirror < 0) : 0; !status && i < r->rows; i++) {
            status = read_numbers(r, 1, &values[i + j * r->rows]);
            if (r->mirror)
                values[j + i * r->rows] = r->mirror * values[i + j * r->rows];
        }
    return status;
}

/* `side` is the sign of i - j in the triangle that the file has used so far. */
static hbip_status read_entry(reader *r, int *side, hbip_triplets *triplets)
{
    double entry[3] = {0, 0, 1};
    const hbip_status status = read_numbers(r, r->pattern ? 2 : 3, entry);
    if (status)
        return status;
    if (!is_whole(entry[0], 1, (double)r->rows) || !is_whole(entry[1], 1, (double)r->columns))
        return refuse_line(r, "lies outside the matrix, whose rows and columns count from 1");
    const size_t i = (size_t)entry[0] - 1, j = (size_t)entry[1] - 1;
    hbip_triplets_add(triplets, i, j, entry[2]);
    if (!r->mirror || i == j)
        return HBIP_OK;
    hbip_triplets_add(triplets, j, i, r->mirror * entry[2]);
    const int own_side = i > j ? 1 : -1;
    if (*side == -own_side)
        return refuse_line(r, "is in the other triangle: a symmetric file holds only one");
    *side = own_side;
    return HBIP_OK;
}

/* Repeated entries are added up, which may overflow. */
static hbip_status check_sums(const reader *r, const hbip_matrix *matrix)
{
    for (int64_t k = 0; k < matrix->starts[matrix->columns]; k++)
        if (!isfinite(matrix->values[k]))
            return hbip_fail(r->error, HBIP_INVALID,
                             "%s repeats an entry of row %d, and the sum is infinite", r->path,
                             matrix->indices[k] + 1);
    return HBIP_OK;
}

static hbip_status read_coordinates(reader *r, hbip_matrix *matrix)
{
    hbip_triplets triplets = {0};
    hbip_status status = HBIP_OK;
    int side = 0;
    for (size_t k = 0; !status && k < r->entries; k++)
        status = read_entry(r, &side, &triplets);
    if (!status)
        status = hbip_triplets_finish(&triplets, r->rows, r->columns, matrix, r->error);
    hbip_triplets_release(&triplets);
    return status ? status : check_sums(r, matrix);
}

hbip_status hbip_market_parse(FILE *file, const char *path, const char *banner, hbip_matrix *matrix,
                              hbip_error *error)
{
    reader r = {.file = file, .path = path, .error = error, .line = 1};
    hbip_status status = read_banner(&r, banner);
    if (!status)
        status = read_sizes(&r);
    if (!status)
        status = (r.sparse ? read_coordinates : read_array)(&r, matrix);
    if (!status && next_line(&r))
        status = refuse_line(&r, "comes after the last entry that the sizes announce");
    free(r.text);
    if (status)
        hbip_matrix_release(matrix);
    return status;
}
