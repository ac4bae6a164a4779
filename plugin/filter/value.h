/* The value of one row in a settings struct. An integer, a number or the index of a choice travels
   as a double, with NaN for auto and unset. */
#ifndef HBIP_VALUE_H
#define HBIP_VALUE_H

#include "hbip/image.h"
#include "parameter.h"

bool hbip_allows_auto(const hbip_parameter *row);

double hbip_value_get(const hbip_parameter *row, const void *settings);

/* For images, lists and outputs, which the settings only point to. */
bool hbip_is_pointer(const hbip_parameter *row);
void *hbip_value_get_pointer(const hbip_parameter *row, const void *settings);
void hbip_value_set_pointer(const hbip_parameter *row, void *settings, const void *pointer);

bool hbip_value_in_range(const hbip_parameter *row, double value);

/* HBIP_INVALID, with a message that says what the row takes. */
hbip_status hbip_value_refuse(const hbip_parameter *row, const char *given, hbip_error *error);
hbip_status hbip_value_refuse_number(const hbip_parameter *row, double given, hbip_error *error);

/* These check the value against the row, and change nothing if they fail. NULL text unsets. */
hbip_status hbip_value_set_text(const hbip_parameter *row, void *settings, const char *text,
                                hbip_error *error);
hbip_status hbip_value_set_number(const hbip_parameter *row, void *settings, double value,
                                  hbip_error *error);

#endif
