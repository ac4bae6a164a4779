#include "formats.h"
#include "memory.h"
#include "number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 63 };

typedef struct {
    const char *path;
    hbip_error *error;
    hbip_table table;
    size_t count, capacity, line;
    char separator;    /* 0 until the first row of numbers. */
    char decimal_mark; /* 0 until a number has one. */
    bool row_names, headed;
    size_t empty_line; /* The first below a heading or a number. */
    size_t gap_line;   /* The heading, if it is numbers after an empty cell. */
} reader;

static hbip_status refuse(const reader *r, const char *field, const char *reason)
{
    return hbip_fail(r->error, HBIP_INVALID, "%s, line %zu: \"%.40s\" %s", r->path, r->line, field,
                     reason);
}

/* Rewrites typography as ASCII, in place, and cuts off a comment. */
static void simplify(char *line)
{
    static const struct {
        const char *from;
        char to;
    } signs[] = {
        {"\xEF\xBB\xBF", ' '}, {"\xC2\xA0", ' '}, {"\xC2\xB0", ' '}, {"\xE2\x88\x92", '-'}};
    line[line[strspn(line, " \t")] == '%' ? 0 : strcspn(line, "#")] = '\0';
    char *to = line;
    for (const char *from = line; *from; to++) {
        size_t length = 1;
        char plain = (char)(*from == '[' || *from == ']' ? ' ' : *from);
        for (size_t k = 0; (unsigned char)*from > 127 && k < sizeof signs / sizeof *signs; k++)
            if (strncmp(from, signs[k].from, strlen(signs[k].from)) == 0) {
                length = strlen(signs[k].from);
                plain = signs[k].to;
            }
        *to = plain;
        from += length;
    }
    while (to > line && strchr(" \t,;", to[-1]))
        to--;
    *to = '\0';
}

static char separator_of(const char *line)
{
    const char *bare = line + strspn(line, " \t");
    if (strchr(bare, ';'))
        return ';';
    if (strchr(bare, '\t') && !strstr(bare, ",\t"))
        return '\t';
    return strchr(bare, ',') ? ',' : ' ';
}

/* Cuts the next field out of `*rest`, which becomes NULL after the last. */
static char *next_field(char **rest, char separator)
{
    const bool spaced = separator == ' ' || separator == '\t';
    const char *ends = spaced ? " \t" : separator == ';' ? ";" : ",";
    char *field = *rest + strspn(*rest, " \t");
    char *quote = *field == '"' ? strchr(field + 1, '"') : NULL;
    char *end = quote ? quote + 1 : field;
    end += strcspn(end, ends);
    *rest = *end ? end + 1 : NULL;
    if (quote) {
        end = quote;
        field++;
    }
    while (end > field && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return field;
}

static bool starts_with_number(const char *line)
{
    const char *start = line + strspn(line, " \t\"+-.");
    const bool special = strncasecmp(start, "nan", 3) == 0 || strncasecmp(start, "inf", 3) == 0;
    return isdigit((unsigned char)*start) || (special && !isalpha((unsigned char)start[3]));
}

static hbip_status parse(reader *r, const char *field, double *value)
{
    char text[LONGEST_NUMBER + 1];
    if (strlen(field) > LONGEST_NUMBER)
        return refuse(r, field, "is not a number");
    memcpy(text, field, strlen(field) + 1);
    char *mark = strpbrk(text, ".,");
    if (mark && r->decimal_mark && *mark != r->decimal_mark)
        return refuse(r, field, "has another decimal mark than the numbers before it");
    if (mark && *mark == ',' && r->separator == ',' && strlen(mark) == 4)
        return refuse(r, field, "may have a decimal comma or a thousands separator: use a point");
    if (mark) {
        r->decimal_mark = *mark;
        *mark = '.';
    }
    *value = hbip_parse_number(text, NULL);
    if (isfinite(*value))
        return HBIP_OK;
    return refuse(r, field, *field ? "is not a finite number (NaN, infinite or text)" : "is empty");
}

static hbip_status append(reader *r, const char *field)
{
    if (r->count == r->capacity) {
        r->capacity = 2 * r->capacity + 64;
        double *grown = reallocarray(r->table.values, r->capacity, sizeof *grown);
        if (!grown)
            return hbip_out_of_memory(r->error);
        r->table.values = grown;
    }
    return parse(r, field, &r->table.values[r->count++]);
}

/* As R, pandas and spreadsheets write one. It would pass for a header or a comment, and shift the
 * rows. */
static bool starts_with_missing_value(const char *line)
{
    static const char *const marks[] = {"NA",      "N/A",   "#N/A", "#DIV/0!",
                                        "#VALUE!", "#NUM!", "#REF!"};
    const size_t length = strcspn(line, ",;\t");
    for (size_t k = 0; k < sizeof marks / sizeof *marks; k++)
        if (length == strlen(marks[k]) && strncasecmp(line, marks[k], length) == 0)
            return true;
    return strcmp(line, "\"\"") == 0;
}

static void doubt(reader *r, size_t line)
{
    if (!r->table.doubtful_line)
        r->table.doubtful_line = line;
}

/* Whether every field after the first is a number. If the line was data, they would be. */
static bool goes_on_in_numbers(char *line)
{
    const char separator = separator_of(line);
    char *rest = line;
    (void)next_field(&rest, separator);
    bool numbers = rest && separator != ' ';
    while (numbers && rest) {
        const char *field = next_field(&rest, separator);
        numbers = starts_with_number(field) && !field[strspn(field, "0123456789+-.,eE")];
    }
    return numbers;
}

/* A line above the numbers. Pandas heads columns that have no names with 0, 1 and so on. */
static void take_heading(reader *r, char *line)
{
    const bool counts = strcmp(line, ",0") == 0 || strncmp(line, ",0,1", 4) == 0;
    r->row_names = strchr(",;", line[strspn(line, " \"")]) != NULL;
    const bool like_data = !(r->row_names && counts) && goes_on_in_numbers(line);
    r->gap_line = like_data && r->row_names ? r->line : 0;
    if (r->headed || like_data)
        doubt(r, r->line);
    r->headed = true;
}

/* Under numbers with an empty first cell, a fraction is more likely a value than a row's name. */
static hbip_status skip_name(reader *r, char **rest)
{
    const char *name = next_field(rest, r->separator);
    if (!r->gap_line || !strchr(name, '.') || isnan(hbip_parse_number(name, NULL)))
        return HBIP_OK;
    return hbip_fail(r->error, HBIP_INVALID,
                     "%s, line %zu has a missing value in its first cell; if it is a heading, save "
                     "the table without row names",
                     r->path, r->gap_line);
}

static hbip_status take_line(reader *r, char *line)
{
    if (starts_with_missing_value(line))
        return refuse(r, line, "has a missing value");
    if (!*line && !r->empty_line && (r->headed || r->count))
        r->empty_line = r->line;
    simplify(line);
    if (!line[strspn(line, " \t\"")])
        return HBIP_OK;
    if (!r->separator && !r->row_names && !starts_with_number(line)) {
        take_heading(r, line);
        return HBIP_OK;
    }
    if (!r->separator)
        r->separator = separator_of(line);
    const size_t before = r->count;
    char *rest = line;
    hbip_status status = r->row_names ? skip_name(r, &rest) : HBIP_OK;
    while (rest && status == HBIP_OK)
        status = append(r, next_field(&rest, r->separator));
    if (r->table.rows++ == 0)
        r->table.columns = r->count;
    if (r->table.columns == 1)
        doubt(r, r->empty_line);
    if (status != HBIP_OK || r->count - before == r->table.columns)
        return status;
    return hbip_fail(r->error, HBIP_INVALID,
                     "%s, line %zu: %zu values, but the rows above have %zu%s", r->path, r->line,
                     r->count - before, r->table.columns,
                     r->separator == ',' ? "; if the commas are decimal marks, use points" : "");
}

/* Text up to a line feed, which holds several lines where they end in carriage returns. */
static hbip_status take_text(reader *r, char *text, size_t length)
{
    if (memchr(text, '\0', length))
        return hbip_fail(r->error, HBIP_INVALID, "%s is binary or UTF-16: save it as UTF-8 text",
                         r->path);
    hbip_status status = HBIP_OK;
    for (char *rest = text; status == HBIP_OK && *rest;) {
        char *line = rest;
        rest += strcspn(rest, "\r\n");
        const size_t ending = strncmp(rest, "\r\n", 2) == 0 ? 2 : *rest != '\0';
        *rest = '\0';
        rest += ending;
        r->line++;
        status = take_line(r, line);
    }
    return status;
}

static hbip_status take_lines(reader *r, FILE *file)
{
    char *text = NULL;
    size_t size = 0;
    hbip_status status = HBIP_OK;
    for (ssize_t length; status == HBIP_OK && (length = getline(&text, &size, file)) > 0;)
        status = take_text(r, text, (size_t)length);
    free(text);
    if (status == HBIP_OK && !feof(file))
        return hbip_fail(r->error, HBIP_IO, "cannot read %s: %s", r->path, strerror(errno));
    return status;
}

hbip_status hbip_table_parse(FILE *file, const char *path, char *first_line, size_t length,
                             hbip_table *table, hbip_error *error)
{
    reader r = {.path = path, .error = error};
    hbip_status status = length ? take_text(&r, first_line, length) : HBIP_OK;
    if (status == HBIP_OK)
        status = take_lines(&r, file);
    if (status == HBIP_OK && r.count == 0)
        status = hbip_fail(error, HBIP_INVALID,
                           "%s holds no numbers, or each of its rows starts with a word", path);
    if (status == HBIP_OK)
        *table = r.table;
    else
        free(r.table.values);
    return status;
}

hbip_status hbip_table_read(const char *path, hbip_table *table, hbip_error *error)
{
    *table = (hbip_table){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return hbip_fail(error, HBIP_IO, "cannot read %s: %s", path, strerror(errno));
    const hbip_status status = hbip_table_parse(file, path, NULL, 0, table, error);
    (void)fclose(file);
    return status;
}

hbip_status hbip_table_read_column(const char *path, hbip_table *table, hbip_error *error)
{
    const hbip_status status = hbip_table_read(path, table, error);
    if (status != HBIP_OK)
        return status;
    const hbip_table found = *table;
    *table = (hbip_table){found.rows * found.columns, 1, found.values, found.doubtful_line};
    if (found.rows == 1 || found.columns == 1)
        return HBIP_OK;
    hbip_table_release(table);
    return hbip_fail(error, HBIP_INVALID,
                     "%s has %zu rows of %zu values, but must have one column%s", path, found.rows,
                     found.columns,
                     found.columns == 2 ? "; if its commas are decimal marks, use points" : "");
}

void hbip_table_release(hbip_table *table)
{
    free(table->values);
    *table = (hbip_table){0};
}
