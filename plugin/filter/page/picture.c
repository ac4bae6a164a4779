#include "picture.h"

#include <math.h>
#include <png.h>
#include <resolv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RGB = 3, STOPS = 5, SHADES = 255, MISSING = SHADES };

static const png_byte stops[][STOPS][RGB] = {
    [HBIP_GREYS] = {{0, 0, 0}, {64, 64, 64}, {128, 128, 128}, {191, 191, 191}, {255, 255, 255}},
    [HBIP_BLUE_TO_RED] =
        {{28, 84, 160}, {140, 184, 220}, {247, 247, 247}, {240, 160, 130}, {170, 24, 40}},
    [HBIP_EMBERS] = {{4, 4, 16}, {84, 22, 116}, {186, 56, 112}, {250, 140, 84}, {252, 248, 190}},
    [HBIP_SUN_TO_SEA] =
        {{255, 240, 150}, {176, 220, 150}, {84, 176, 170}, {44, 116, 160}, {36, 56, 110}}};
static const png_byte missing_colour[RGB] = {70, 140, 110};

static double clipped(double position)
{
    return fmin(fmax(position, 0), 1);
}

static void mix(hbip_palette palette, double position, png_byte *colour)
{
    const double along = clipped(position) * (STOPS - 1);
    const int below = (int)fmin(along, STOPS - 2);
    const png_byte *from = stops[palette][below], *to = stops[palette][below + 1];
    for (int i = 0; i < RGB; i++)
        colour[i] = (png_byte)lround(from[i] + (along - below) * (to[i] - from[i]));
}

hbip_colour hbip_colour_at(hbip_palette palette, double position)
{
    png_byte rgb[RGB];
    mix(palette, position, rgb);
    hbip_colour colour;
    (void)snprintf(colour.text, sizeof colour.text, "#%02x%02x%02x", rgb[0], rgb[1], rgb[2]);
    return colour;
}

static char *encode(png_image *image, const png_byte *shades, hbip_palette palette)
{
    png_byte colours[SHADES + 1][RGB];
    for (int i = 0; i < SHADES; i++)
        mix(palette, i / (SHADES - 1.0), colours[i]);
    memcpy(colours[MISSING], missing_colour, RGB);
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
    png_byte *png = malloc(size);
    const bool written = png && png_image_write_to_memory(image, png, &size, 0, shades, 0, colours);
    const size_t room = (size + 2) / 3 * 4 + 1;
    char *text = written ? malloc(room) : NULL;
    if (text)
        (void)b64_ntop(png, size, text, room);
    free(png);
    return text;
}

char *hbip_png_text(const float *values, size_t width, size_t height, hbip_colour_scale scale)
{
    png_byte *shades = malloc(width * height);
    if (!shades)
        return NULL;
    for (size_t i = 0; i < width * height; i++) {
        const double position = clipped((values[i] - scale.low) / (scale.high - scale.low));
        shades[i] = isfinite(values[i]) ? (png_byte)lround(position * (SHADES - 1)) : MISSING;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = SHADES + 1};
    char *text = encode(&image, shades, scale.palette);
    free(shades);
    return text;
}
