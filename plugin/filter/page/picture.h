/* Numbers as colours, and planes of them as PNG. */
#ifndef HBIP_PICTURE_H
#define HBIP_PICTURE_H

#include <stddef.h>

typedef enum { HBIP_GREYS, HBIP_BLUE_TO_RED, HBIP_EMBERS, HBIP_SUN_TO_SEA } hbip_palette;

typedef struct {
    hbip_palette palette;
    double low, high; /* Values beyond these are clipped. */
} hbip_colour_scale;

typedef struct {
    char text[sizeof "#rrggbb"];
} hbip_colour;

/* `position` runs from 0 to 1. */
hbip_colour hbip_colour_at(hbip_palette palette, double position);

/* In base 64, with a colour of its own for missing values. Free it. NULL without memory. */
char *hbip_png_text(const float *values, size_t width, size_t height, hbip_colour_scale scale);

#endif
