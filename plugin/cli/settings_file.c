#include "settings_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The report of a run with 100,000 solves is smaller. */
enum { MOST_MEGABYTES = 32, MOST_BYTES = MOST_MEGABYTES << 20 };

static hbip_status read_text(const char *path, char *text, hbip_error *error)
{
    FILE *file = fopen(path, "re");
    const size_t size = file ? fread(text, 1, MOST_BYTES, file) : 0;
    text[size] = '\0';
    hbip_status status = HBIP_OK;
    if (!file || ferror(file))
        status = hbip_fail(error, HBIP_IO, "cannot read the settings: %s", strerror(errno));
    else if (size == MOST_BYTES)
        status = hbip_fail(error, HBIP_INVALID, "settings must be under %d MB", MOST_MEGABYTES);
    else if (strlen(text) < size)
        status = hbip_fail(error, HBIP_INVALID, "the settings are not JSON in UTF-8");
    if (file)
        (void)fclose(file);
    return status;
}

/* Editors on Windows add one. */
static const char *past_byte_order_mark(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return text + (strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0);
}

hbip_status settings_file_load(const char *op, const char *path, hbip_filter **filter,
                               hbip_error *error)
{
    hbip_status status = op || !path ? hbip_filter_create(op, filter, error) : HBIP_OK;
    if (status || !path)
        return status;
    char *text = malloc(MOST_BYTES + 1);
    if (!text)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    hbip_error cause = {""};
    status = read_text(path, text, &cause);
    if (!status)
        status = op ? hbip_filter_load_settings(*filter, past_byte_order_mark(text), &cause)
                    : hbip_filter_from_settings(past_byte_order_mark(text), filter, &cause);
    free(text);
    return status ? hbip_fail(error, status, "%s: %s", path, cause.message) : HBIP_OK;
}
