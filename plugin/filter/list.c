#include "list.h"

#include "memory.h"
#include "number.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 10000000 };

hbip_status hbip_list_create(const hbip_parameter *row, const double *values, size_t count,
                             hbip_list **list, hbip_error *error)
{
    if (count == 0 || count > LONGEST_LIST)
        return hbip_fail(error, HBIP_INVALID, "%s takes 1 to %d values, not %zu", row->name,
                         LONGEST_LIST, count);
    for (size_t i = 0; i < count; i++)
        if (!hbip_value_in_range(row, values[i]))
            return hbip_value_refuse_number(row, values[i], error);
    *list = malloc(sizeof **list + count * sizeof *values);
    if (!*list)
        return hbip_out_of_memory(error);
    (*list)->count = count;
    memcpy((*list)->values, values, count * sizeof *values);
    return HBIP_OK;
}

/* The count of numbers between `separator`s; 0 if the text holds anything else. */
static size_t split(const char *text, char separator, double *values)
{
    for (size_t count = 0;; text++) {
        values[count] = hbip_parse_number(text, &text);
        if (isnan(values[count++]) || (*text && *text != separator))
            return 0;
        if (!*text)
            return count;
    }
}

static hbip_status create_range(const hbip_parameter *row, double first, double last, size_t count,
                                hbip_list **list, hbip_error *error)
{
    double *values = hbip_allocate(count, sizeof *values);
    if (!values)
        return hbip_out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        values[i] = first + (last - first) * (double)i / (double)(count - 1);
    const hbip_status status = hbip_list_create(row, values, count, list, error);
    free(values);
    return status;
}

hbip_status hbip_list_parse(const hbip_parameter *row, const char *text, hbip_list **list,
                            hbip_error *error)
{
    double *v = hbip_allocate(strlen(text) + 1, sizeof *v);
    if (!v)
        return hbip_out_of_memory(error);
    const bool range = strchr(text, ':') != NULL;
    const size_t count = split(text, range ? ':' : ',', v);
    hbip_status status = HBIP_OK;
    if (!range && count > 0)
        status = hbip_list_create(row, v, count, list, error);
    else if (count == 3 && v[2] == floor(v[2]) && v[2] >= 2 && v[2] <= LONGEST_LIST)
        status = create_range(row, v[0], v[1], (size_t)v[2], list, error);
    else
        status = hbip_value_refuse(row, text, error);
    free(v);
    return status;
}
