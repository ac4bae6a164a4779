#include "value.h"

#include "memory.h"
#include "phrase.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static bool is_auto(const char *text)
{
    return text && strcmp(text, "auto") == 0;
}

bool hbip_allows_auto(const hbip_parameter *row)
{
    return row->allows_auto || is_auto(row->default_text);
}

double hbip_value_get(const hbip_parameter *row, const void *settings)
{
    const void *field = (const char *)settings + row->offset;
    if (row->type == HBIP_NUMBER)
        return *(const double *)field;
    const int whole = *(const int *)field;
    return whole == HBIP_UNSET ? NAN : (double)whole;
}

const hbip_image *hbip_value_get_image(const hbip_parameter *row, const void *settings)
{
    const void *field = (const char *)settings + row->offset;
    return *(const hbip_image *const *)field;
}

static void store(const hbip_parameter *row, void *settings, double value, const hbip_image *image)
{
    void *field = (char *)settings + row->offset;
    if (row->type == HBIP_IMAGE)
        *(const hbip_image **)field = image;
    else if (row->type == HBIP_NUMBER)
        *(double *)field = value;
    else
        *(int *)field = isnan(value) ? HBIP_UNSET : (int)value;
}

static bool is_numeric(const hbip_parameter *row)
{
    return row->type == HBIP_INTEGER || row->type == HBIP_NUMBER;
}

static bool accepts(const hbip_parameter *row, double value)
{
    if (!is_numeric(row) || !isfinite(value))
        return false;
    if (row->type == HBIP_INTEGER && (value != floor(value) || value > INT_MAX))
        return false;
    return value <= row->maximum &&
           (row->excludes_minimum ? value > row->minimum : value >= row->minimum);
}

static hbip_status refuse(const hbip_parameter *row, const char *given, hbip_error *error)
{
    const bool comma = row->type == HBIP_NUMBER && strchr(given, ',');
    return hbip_fail(error, HBIP_INVALID, "%s must be %s, not \"%s\"%s", row->name,
                     hbip_parameter_values(row).text, given,
                     comma ? "; the decimal mark is a point" : "");
}

/* Gives NaN unless the whole text is a number. A host may have set a locale with decimal commas. */
static hbip_status parse_number(const char *text, double *value, hbip_error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return hbip_out_of_memory(error);
    locale_t previous = uselocale(plain);
    char *end = NULL;
    const double number = strtod(text, &end);
    uselocale(previous);
    freelocale(plain);
    *value = end > text && *end == '\0' ? number : NAN;
    return HBIP_OK;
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
        return refuse(row, text, error);
    }
    const hbip_status status = parse_number(text, value, error);
    return status || accepts(row, *value) ? status : refuse(row, text, error);
}

hbip_status hbip_value_set_text(const hbip_parameter *row, void *settings, const char *text,
                                hbip_error *error)
{
    double value = NAN;
    const bool open = !text || (is_auto(text) && hbip_allows_auto(row));
    const hbip_status status = open ? HBIP_OK : parse(row, text, &value, error);
    if (!status)
        store(row, settings, value, NULL);
    return status;
}

hbip_status hbip_value_set_number(const hbip_parameter *row, void *settings, double value,
                                  hbip_error *error)
{
    if (!accepts(row, value))
        return hbip_fail(error, HBIP_INVALID, "%s must be %s, not %.15g", row->name,
                         hbip_parameter_values(row).text, value);
    store(row, settings, value, NULL);
    return HBIP_OK;
}

hbip_status hbip_value_set_image(const hbip_parameter *row, void *settings, const hbip_image *image,
                                 hbip_error *error)
{
    if (row->type != HBIP_IMAGE)
        return hbip_fail(error, HBIP_INVALID, "%s must be %s, not an image", row->name,
                         hbip_parameter_values(row).text);
    if (image && (!image->pixels || hbip_pixel_count(&image->geometry) == 0))
        return hbip_fail(error, HBIP_INVALID, "the image for %s has no pixels", row->name);
    store(row, settings, NAN, image);
    return HBIP_OK;
}
