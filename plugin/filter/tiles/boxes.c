#include "boxes.h"

#include "restore/volume.h"

#include <string.h>

static float *row_of(const hbip_image *image, hbip_box box, size_t row)
{
    return hbip_image_volume(image, box.frame, box.channel) +
           hbip_index(hbip_volume_shape(&image->geometry), box.z + row / box.height,
                      box.y + row % box.height, box.x);
}

static hbip_status check_inside(const hbip_image *image, hbip_box box, hbip_error *error)
{
    const hbip_geometry *g = &image->geometry;
    if (box.frame < g->frames && box.channel < g->channels && box.z + box.depth <= g->depth &&
        box.y + box.height <= g->height && box.x + box.width <= g->width)
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID, "the box lies outside the image");
}

static hbip_status read_image(void *image, hbip_box box, float *pixels, hbip_error *error)
{
    const hbip_status status = check_inside(image, box, error);
    /* A box may be gathered at the start of its own image. */
    for (size_t row = 0; !status && row < box.depth * box.height; row++)
        memmove(pixels + row * box.width, row_of(image, box, row), box.width * sizeof *pixels);
    return status;
}

static hbip_status write_image(void *image, hbip_box box, const float *pixels, hbip_error *error)
{
    const hbip_status status = check_inside(image, box, error);
    for (size_t row = 0; !status && row < box.depth * box.height; row++)
        memcpy(row_of(image, box, row), pixels + row * box.width, box.width * sizeof *pixels);
    return status;
}

hbip_source hbip_image_source(const hbip_image *image)
{
    return (hbip_source){image->geometry, read_image, (void *)image};
}

hbip_sink hbip_image_sink(hbip_image *image)
{
    return (hbip_sink){write_image, image};
}

hbip_geometry hbip_box_geometry(const hbip_geometry *whole, hbip_box box, size_t channels)
{
    hbip_geometry part = *whole;
    part.width = box.width;
    part.height = box.height;
    part.depth = box.depth;
    part.channels = channels;
    part.frames = 1;
    return part;
}

static hbip_box whole_volume(const hbip_geometry *g, size_t index)
{
    return hbip_box_at(index / g->channels, index % g->channels, (hbip_shape){{0}},
                       hbip_volume_shape(g));
}

hbip_status hbip_read_whole(const hbip_source *source, hbip_image *image, hbip_error *error)
{
    const hbip_geometry *g = &source->geometry;
    hbip_status status = hbip_image_create(image, g, error);
    for (size_t i = 0; !status && i < g->frames * g->channels; i++) {
        const hbip_box box = whole_volume(g, i);
        status = source->read(source->user, box, row_of(image, box, 0), error);
    }
    return status;
}

hbip_status hbip_write_whole(const hbip_image *image, const hbip_sink *sink, hbip_error *error)
{
    const hbip_geometry *g = &image->geometry;
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < g->frames * g->channels; i++) {
        const hbip_box box = whole_volume(g, i);
        status = sink->write(sink->user, box, row_of(image, box, 0), error);
    }
    return status;
}
