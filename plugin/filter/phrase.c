#include "phrase.h"

#include "shape.h"
#include "value.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

void hbip_phrase_add(hbip_phrase *phrase, const char *format, ...)
{
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

void hbip_phrase_add_list(hbip_phrase *phrase, const char *const *words)
{
    for (size_t i = 0; words[i]; i++) {
        if (i > 0)
            hbip_phrase_add(phrase, words[i + 1] ? ", " : " or ");
        hbip_phrase_add(phrase, "%s", words[i]);
    }
}

static void add_range(hbip_phrase *phrase, const hbip_parameter *row)
{
    const bool lower = isfinite(row->minimum), upper = isfinite(row->maximum);
    if (lower && upper && !row->excludes_minimum) {
        hbip_phrase_add(phrase, " from %.10g to %.10g", row->minimum, row->maximum);
        return;
    }
    if (lower)
        hbip_phrase_add(phrase, " %s %.10g", row->excludes_minimum ? "above" : "of at least",
                        row->minimum);
    if (upper)
        hbip_phrase_add(phrase, " %s at most %.10g", lower ? "and" : "of", row->maximum);
}

hbip_phrase hbip_parameter_values(const hbip_parameter *parameter)
{
    hbip_phrase phrase = {0};
    if (parameter->type == HBIP_IMAGE) {
        hbip_phrase_add(&phrase, "an image");
    } else if (parameter->type == HBIP_OUTPUT) {
        hbip_phrase_add(&phrase, "an image to write");
    } else if (parameter->type == HBIP_BYTES) {
        hbip_phrase_add(&phrase, "a size such as 500M or 4G, of at least %.10gM",
                        ldexp(parameter->minimum, -20));
    } else if (parameter->type == HBIP_LIST) {
        hbip_phrase_add(&phrase, "numbers");
        add_range(&phrase, parameter);
        hbip_phrase_add(&phrase,
                        ": a text file, A,B,C, or FIRST:LAST:COUNT with both ends included");
    } else if (parameter->type == HBIP_CHOICE) {
        hbip_phrase_add_list(&phrase, parameter->choices);
    } else {
        hbip_phrase_add(&phrase, parameter->type == HBIP_INTEGER ? "a whole number" : "a number");
        add_range(&phrase, parameter);
    }
    if (parameter->unit)
        hbip_phrase_add(&phrase, " (%s)", parameter->unit);
    if (hbip_allows_auto(parameter))
        hbip_phrase_add(&phrase, ", or auto");
    return phrase;
}

/* Levenshtein's distance, ignoring the case of `typed`. */
static size_t edit_distance(const char *typed, const char *name, size_t length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (tolower((unsigned char)*typed) != name[j - 1]);
            diagonal = row[j];
            row[j] = hbip_smaller(replaced, hbip_smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

size_t hbip_slip_distance(const char *typed, const char *name)
{
    const size_t length = strnlen(name, LONGEST_NAME);
    const size_t distance = edit_distance(typed, name, length);
    const bool shortened = strlen(typed) >= 3 && strstr(name, typed);
    return shortened || distance <= (length + 1) / 3 ? distance : SIZE_MAX;
}
