#include "hbip/image.h"

#include "memory.h"

#include <stdlib.h>

hbip_status hbip_geometry_check(const hbip_geometry *geometry, hbip_error *error)
{
    const hbip_geometry *g = geometry;
    const double pixels = (double)g->width * (double)g->height * (double)g->depth *
                          (double)g->channels * (double)g->frames;
    if (pixels == 0)
        return hbip_fail(error, HBIP_INVALID, "the image has no pixels");
    if (pixels > (double)HBIP_MAX_PIXELS)
        return hbip_fail(error, HBIP_INVALID,
                         "the image is too large: %.3g pixels, and the limit is %.3g", pixels,
                         (double)HBIP_MAX_PIXELS);
    return HBIP_OK;
}

hbip_status hbip_image_create(hbip_image *image, const hbip_geometry *geometry, hbip_error *error)
{
    *image = (hbip_image){.geometry = *geometry};
    const hbip_status status = hbip_geometry_check(&image->geometry, error);
    if (status != HBIP_OK)
        return status;
    image->pixels = hbip_allocate(hbip_pixel_count(&image->geometry), sizeof *image->pixels);
    return image->pixels ? HBIP_OK : hbip_out_of_memory(error);
}

void hbip_image_release(hbip_image *image)
{
    free(image->pixels);
    image->pixels = NULL;
}

size_t hbip_pixel_count(const hbip_geometry *geometry)
{
    return geometry->width * geometry->height * geometry->depth * geometry->channels *
           geometry->frames;
}

const hbip_channel_info *hbip_geometry_channel(const hbip_geometry *geometry, size_t channel)
{
    static const hbip_channel_info unknown;
    return channel < HBIP_MAX_DESCRIBED_CHANNELS ? &geometry->channel[channel] : &unknown;
}

float *hbip_image_volume(const hbip_image *image, size_t frame, size_t channel)
{
    const hbip_geometry *g = &image->geometry;
    return image->pixels + (frame * g->channels + channel) * g->depth * g->height * g->width;
}
