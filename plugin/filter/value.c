#include "value.h"

#include "number.h"
#include "phrase.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

static bool is_auto(const char *text)
{
    return text && strcmp(text, "auto") == 0;
}

bool hbip_allows_auto(const hbip_parameter *row)
{
    return row->allows_auto || is_auto(row->default_text);
}

static bool is_double(const hbip_parameter *row)
{
    return row->type == HBIP_NUMBER || row->type == HBIP_BYTES;
}

bool hbip_is_pointer(const hbip_parameter *row)
{
    return row->type == HBIP_IMAGE || row->type == HBIP_LIST || row->type == HBIP_OUTPUT;
}

double hbip_value_get(const hbip_parameter *row, const void *settings)
{
    const void *field = (const char *)settings + row->offset;
    if (is_double(row))
        return *(const double *)field;
    const int whole = *(const int *)field;
    return whole == HBIP_UNSET ? NAN : (double)whole;
}

void *hbip_value_get_pointer(const hbip_parameter *row, const void *settings)
{
    void *pointer = NULL;
    memcpy(&pointer, (const char *)settings + row->offset, sizeof pointer);
    return pointer;
}

void hbip_value_set_pointer(const hbip_parameter *row, void *settings, const void *pointer)
{
    memcpy((char *)settings + row->offset, &pointer, sizeof pointer);
}

static void store(const hbip_parameter *row, void *settings, double value)
{
    void *field = (char *)settings + row->offset;
    if (hbip_is_pointer(row))
        hbip_value_set_pointer(row, settings, NULL);
    else if (is_double(row))
        *(double *)field = value;
    else
        *(int *)field = isnan(value) ? HBIP_UNSET : (int)value;
}

bool hbip_value_in_range(const hbip_parameter *row, double value)
{
    return isfinite(value) && value <= row->maximum &&
           (row->excludes_minimum ? value > row->minimum : value >= row->minimum);
}

static bool accepts(const hbip_parameter *row, double value)
{
    const bool whole = row->type == HBIP_INTEGER && value == floor(value) && value <= INT_MAX;
    return (whole || is_double(row)) && hbip_value_in_range(row, value);
}

hbip_status hbip_value_refuse(const hbip_parameter *row, const char *given, hbip_error *error)
{
    const bool comma = is_double(row) && strchr(given, ',');
    return hbip_fail(error, HBIP_INVALID, "%s must be %s, not \"%s\"%s", row->name,
                     hbip_parameter_values(row).text, given,
                     comma ? "; the decimal mark is a point" : "");
}

hbip_status hbip_value_refuse_number(const hbip_parameter *row, double given, hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID, "%s must be %s, not %.15g", row->name,
                     hbip_parameter_values(row).text, given);
}

/* Takes 4G, 4g, 4GB and 4 GiB alike. */
static double parse_bytes(const char *text)
{
    static const char prefixes[] = "KMGT";
    const double number = hbip_parse_number(text, &text);
    text += strspn(text, " ");
    const char *prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    text += prefix != NULL;
    if (*text && strcasecmp(text, "B") != 0 && strcasecmp(text, "iB") != 0)
        return NAN;
    return prefix ? ldexp(number, 10 * (int)(prefix - prefixes + 1)) : number;
}

static hbip_status parse(const hbip_parameter *row, const char *text, double *value,
                         hbip_error *error)
{
    if (row->type == HBIP_CHOICE) {
        for (int i = 0; row->choices[i]; i++) {
            *value = i;
            if (strcmp(text, row->choices[i]) == 0)
                return HBIP_OK;
        }
        return hbip_value_refuse(row, text, error);
    }
    *value = row->type == HBIP_BYTES ? parse_bytes(text) : hbip_parse_number(text, NULL);
    return accepts(row, *value) ? HBIP_OK : hbip_value_refuse(row, text, error);
}

hbip_status hbip_value_set_text(const hbip_parameter *row, void *settings, const char *text,
                                hbip_error *error)
{
    double value = NAN;
    const bool open = !text || (is_auto(text) && hbip_allows_auto(row));
    const hbip_status status = open ? HBIP_OK : parse(row, text, &value, error);
    if (!status)
        store(row, settings, value);
    return status;
}

hbip_status hbip_value_set_number(const hbip_parameter *row, void *settings, double value,
                                  hbip_error *error)
{
    if (!accepts(row, value))
        return hbip_value_refuse_number(row, value, error);
    store(row, settings, value);
    return HBIP_OK;
}
