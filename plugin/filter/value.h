/* The value of one row in a settings struct. An integer, a number or the index of a choice travels
   as a double, with NaN for auto and unset. */
#ifndef HBIP_VALUE_H
#define HBIP_VALUE_H

#include "hbip/image.h"
#include "parameter.h"

bool hbip_allows_auto(const hbip_parameter *row);

double hbip_value_get(const hbip_parameter *row, const void *settings);
const hbip_image *hbip_value_get_image(const hbip_parameter *row, const void *settings);

/* These check the value against the row, and change nothing if they fail. NULL text unsets. */
hbip_status hbip_value_set_text(const hbip_parameter *row, void *settings, const char *text,
                                hbip_error *error);
hbip_status hbip_value_set_number(const hbip_parameter *row, void *settings, double value,
                                  hbip_error *error);
hbip_status hbip_value_set_image(const hbip_parameter *row, void *settings, const hbip_image *image,
                                 hbip_error *error);

#endif
