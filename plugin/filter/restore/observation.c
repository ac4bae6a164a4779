#include "observation.h"

#include "memory.h"
#include "padding.h"

const hbip_parameter hbip_input_parameters[] = {
    {"mask", HBIP_IMAGE, offsetof(hbip_input_settings, mask),
     .help = "Pixels to treat as missing: those where this image is not 0. A single slice, channel "
             "or time point applies to all. NaN and infinite pixels are always missing."},
    {"pixel-size", HBIP_NUMBER, offsetof(hbip_input_settings, pixel_size), .default_text = "auto",
     .minimum = 0, .excludes_minimum = true, .maximum = 1e6, .unit = "µm",
     .help = "The width of a pixel in the specimen. Auto is the image's own."},
    {"z-step", HBIP_NUMBER, offsetof(hbip_input_settings, z_step), .default_text = "auto",
     .minimum = 0, .excludes_minimum = true, .maximum = 1e6, .unit = "µm",
     .help = "The distance between slices. Auto is the image's own."},
    {0}};

static bool spreads_to(size_t own, size_t wanted)
{
    return own == 1 || own == wanted;
}

hbip_status hbip_input_geometry(const hbip_input_settings *settings, hbip_geometry *geometry,
                                hbip_error *error)
{
    hbip_geometry *g = geometry;
    if (!isnan(settings->pixel_size))
        g->pixel_width = g->pixel_height = settings->pixel_size;
    if (!isnan(settings->z_step))
        g->z_step = settings->z_step;
    if (!settings->mask)
        return HBIP_OK;
    const hbip_geometry *m = &settings->mask->geometry;
    if (m->width == g->width && m->height == g->height && spreads_to(m->depth, g->depth) &&
        spreads_to(m->channels, g->channels) && spreads_to(m->frames, g->frames))
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID,
                     "the mask is %zu x %zu x %zu x %zu x %zu, but the image is "
                     "%zu x %zu x %zu x %zu x %zu (width, height, slices, channels, time points)",
                     m->width, m->height, m->depth, m->channels, m->frames, g->width, g->height,
                     g->depth, g->channels, g->frames);
}

hbip_status hbip_observe(const hbip_image *input, const hbip_image *mask, size_t frame,
                         size_t channel, hbip_observation *observation, hbip_error *error)
{
    const hbip_volume whole = hbip_volume_of(input, frame, channel);
    *observation = (hbip_observation){.volume = whole, .padding = NAN};
    if (!mask)
        return HBIP_OK;
    const size_t count = hbip_voxels(whole.shape);
    float *copy = hbip_allocate(count, sizeof *copy);
    if (!copy)
        return hbip_out_of_memory(error);
    const hbip_volume hidden = hbip_volume_of(mask, frame, channel);
    const size_t period = hbip_voxels(hidden.shape);
    for (size_t first = 0; first < count; first += period)
        for (size_t i = 0; i < period; i++)
            copy[first + i] = hidden.values[i] == 0 ? whole.values[first + i] : NAN;
    observation->volume.values = observation->copy = copy;
    return HBIP_OK;
}

hbip_status hbip_hide_padding(hbip_observation *observation, hbip_error *error)
{
    const hbip_volume seen = observation->volume;
    observation->padding = hbip_padding_level(seen.values, seen.shape);
    if (isnan(observation->padding))
        return HBIP_OK;
    const size_t count = hbip_voxels(seen.shape);
    if (!observation->copy)
        observation->copy = hbip_allocate(count, sizeof *observation->copy);
    if (!observation->copy)
        return hbip_out_of_memory(error);
    /* Missing, yet distinct from what is masked, which is to be filled. */
    for (size_t i = 0; i < count; i++)
        observation->copy[i] = seen.values[i] == observation->padding ? INFINITY : seen.values[i];
    observation->volume.values = observation->copy;
    return HBIP_OK;
}

void hbip_restore_padding(const hbip_observation *observation, hbip_volume input, float level,
                          float *output)
{
    for (size_t i = 0; i < hbip_voxels(input.shape); i++)
        if (input.values[i] == observation->padding && isinf(observation->volume.values[i]))
            output[i] = level;
}
