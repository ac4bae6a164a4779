#include "sample.h"

#include "crop.h"

/* For a stack, and for a plane. The blur's are as large as its estimate can use. */
static const hbip_shape noise_blocks[2] = {{{8, 48, 48}}, {{1, 128, 128}}};
static const hbip_shape blur_regions[2] = {{{48, 192, 192}}, {{1, 768, 768}}};
enum { BLOCKS = 48, FEWEST_PLANES = 4 };

/* Steps that spread a sequence evenly over a cube: powers of 1 / x, where x^4 = x + 1. */
static const double spread[HBIP_AXES] = {0.5497004779, 0.6710436067, 0.8191725134};

static hbip_shape cut_to(const hbip_shape wanted[2], hbip_shape field)
{
    const hbip_shape size = wanted[field.z < FEWEST_PLANES];
    return (hbip_shape){{field.z < FEWEST_PLANES ? field.z : hbip_smaller(size.z, field.z),
                         hbip_smaller(size.y, field.y), hbip_smaller(size.x, field.x)}};
}

/* Blocks follow each other along z in a stack, and along y in a plane, so each is contiguous. */
static hbip_shape mosaic_shape(hbip_shape block)
{
    block.along[block.z > 1 ? HBIP_Z : HBIP_Y] = BLOCKS * ((block.z > 1 ? block.z : block.y) + 1);
    return block;
}

hbip_shape hbip_sample_shape(hbip_shape field, int part)
{
    switch (part) {
    case HBIP_NOISE_SAMPLE:
        return mosaic_shape(cut_to(noise_blocks, field));
    case HBIP_BLUR_SAMPLE:
        return cut_to(blur_regions, field);
    default:
        return hbip_crop_grid_of(field).crop.inner;
    }
}

static hbip_box box_around(hbip_place centre, size_t channel, hbip_shape size, hbip_shape field)
{
    hbip_shape corner;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t at = centre.at.along[axis], length = size.along[axis];
        corner.along[axis] =
            hbip_smaller(at - hbip_smaller(at, length / 2), field.along[axis] - length);
    }
    return hbip_box_at(centre.frame, channel, corner, size);
}

/* The darkest place of all time points bounds the offset, and the brightest shows the gain. */
static hbip_place place_of_block(const hbip_census *census, size_t index)
{
    if (index < 2)
        return index == 0 ? census->darkest : census->brightest;
    hbip_place place = {.frame = census->frame};
    for (int axis = 0; axis < HBIP_AXES; axis++)
        place.at.along[axis] = (size_t)(fmod((double)index * spread[axis], 1) *
                                        (double)census->crop.outer.along[axis]);
    return place;
}

static hbip_status read_mosaic(const hbip_source *source, size_t channel, const hbip_census *census,
                               hbip_image *image, hbip_error *error)
{
    const hbip_shape field = census->crop.outer, block = cut_to(noise_blocks, field);
    const size_t stride = hbip_pixel_count(&image->geometry) / BLOCKS;
    hbip_status status = HBIP_OK;
    for (size_t b = 0; !status && b < BLOCKS; b++) {
        float *pixels = image->pixels + b * stride;
        for (size_t i = hbip_voxels(block); i < stride; i++)
            pixels[i] = NAN;
        const hbip_box box = box_around(place_of_block(census, b), channel, block, field);
        status = source->read(source->user, box, pixels, error);
    }
    return status;
}

hbip_status hbip_sample_read(const hbip_source *source, size_t channel, const hbip_census *census,
                             int part, hbip_image *image, hbip_error *error)
{
    const hbip_window crop = census->crop;
    hbip_place centre = {.frame = census->frame};
    for (int axis = 0; axis < HBIP_AXES; axis++)
        centre.at.along[axis] = crop.corner.along[axis] + crop.inner.along[axis] / 2;
    const hbip_shape size = hbip_sample_shape(crop.outer, part);
    const hbip_box box = box_around(centre, channel, size, crop.outer);
    const hbip_geometry geometry = hbip_box_geometry(&source->geometry, box, 1);
    const hbip_status status = hbip_image_create(image, &geometry, error);
    if (status)
        return status;
    return part == HBIP_NOISE_SAMPLE ? read_mosaic(source, channel, census, image, error)
                                     : source->read(source->user, box, image->pixels, error);
}
