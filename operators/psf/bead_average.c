/* Each chosen bead contributes the voxels that are nearer to it than to any other bead. */
#include "beads.h"

#include "memory.h"

#include <stdlib.h>

/* In widths: the furthest that a bead's light is followed. */
static const double most_reach = 16;
/* Spots below this share of a lone bead's height are dirt, which the background's removal drops. */
static const double negligible_spot = 0.2;

/* One bead's light or the sum of all, and the brightness that stands behind each voxel. */
typedef struct {
    hbip_psf light, weight;
} cutout;

static hbip_status allocate_cutout(hbip_shape shape, cutout *self, hbip_error *error)
{
    *self = (cutout){0};
    const hbip_status status = hbip_psf_allocate(shape, &self->light, error);
    return status == HBIP_OK ? hbip_psf_allocate(shape, &self->weight, error) : status;
}

static void free_cutout(cutout *self)
{
    hbip_psf_free(&self->light);
    hbip_psf_free(&self->weight);
}

static size_t count_chosen(const hbip_bead_field *field)
{
    size_t count = 0;
    for (size_t i = 0; i < field->count; i++)
        count += field->beads[i].chosen;
    return count;
}

static bool is_field(const hbip_bead_field *field)
{
    const size_t chosen = count_chosen(field);
    if (chosen != 1 || field->count == 1)
        return chosen > 1;
    return field->beads[1].height > negligible_spot * field->beads[0].height ||
           !field->beads[0].chosen;
}

/* As large as the bead with the most room allows. */
static hbip_shape cutout_shape(const hbip_bead_field *field)
{
    size_t planes = 0, pixels = 0;
    for (const hbip_bead *bead = field->beads; bead < field->beads + field->count; bead++) {
        if (!bead->chosen)
            continue;
        double room = most_reach * bead->width;
        for (size_t i = 0; i < field->count; i++)
            if (&field->beads[i] != bead && field->beads[i].height > negligible_spot * bead->height)
                room = fmin(room, hbip_lateral_distance(field->beads[i].at, bead->at) / 2);
        pixels = hbip_larger(pixels, (size_t)ceil(room));
        planes = hbip_larger(planes, hbip_larger(bead->at.z, field->shape.z - 1 - bead->at.z));
    }
    return (hbip_shape){{2 * planes + 1, 2 * pixels + 1, 2 * pixels + 1}};
}

/* The light of a neighbour is taken to fall as the square of the distance, so that faint ones claim
   less. */
static bool belongs_to(const hbip_bead_field *field, const hbip_bead *bead, hbip_shape at)
{
    const double own = hbip_lateral_distance(bead->at, at);
    for (const hbip_bead *other = field->beads; other < field->beads + field->count; other++)
        if (hbip_psf_square(hbip_lateral_distance(other->at, at)) * bead->height <
            own * own * fmin(other->height, bead->height))
            return false;
    return true;
}

static void cut(const hbip_bead_field *field, const hbip_bead *bead, cutout *self)
{
    const hbip_shape shape = self->light.shape, whole = field->shape;
    for (size_t i = 0; i < shape.y * shape.x; i++) {
        /* Positions before the field's start wrap around to past its end. */
        hbip_shape at = {
            {0, bead->at.y + i / shape.x - shape.y / 2, bead->at.x + i % shape.x - shape.x / 2}};
        if (at.y >= whole.y || at.x >= whole.x || !belongs_to(field, bead, at))
            continue;
        for (at.z = 0; at.z < whole.z; at.z++) {
            const size_t to = (at.z + shape.z / 2 - bead->at.z) * shape.y * shape.x + i;
            self->light.values[to] =
                field->values[hbip_index(whole, at.z, at.y, at.x)] - field->pedestal[at.z];
            self->weight.values[to] = (float)bead->height;
        }
    }
}

static hbip_status centre_cutout(cutout *self, hbip_error *error)
{
    const hbip_shape shape = self->light.shape, middle = {{shape.z / 2, shape.y / 2, shape.x / 2}};
    double centre[HBIP_AXES];
    hbip_psf_find_centre(&self->light, middle, centre);
    hbip_status status = HBIP_OK;
    for (int axis = 0; axis < HBIP_AXES && status == HBIP_OK; axis++) {
        const size_t extent = middle.along[axis] + 1;
        /* Only a dead pixel at the peak leaves no centroid. */
        const double to = isnan(centre[axis]) ? (double)middle.along[axis] : centre[axis];
        status = hbip_psf_resample(&self->light, axis, to, 1, extent, error);
        if (status == HBIP_OK)
            status = hbip_psf_resample(&self->weight, axis, to, 1, extent, error);
    }
    return status;
}

static hbip_status add_bead(const hbip_bead_field *field, const hbip_bead *bead, cutout *sum,
                            hbip_error *error)
{
    cutout own;
    hbip_status status = allocate_cutout(sum->light.shape, &own, error);
    if (status == HBIP_OK) {
        cut(field, bead, &own);
        status = centre_cutout(&own, error);
    }
    for (size_t i = 0; status == HBIP_OK && i < hbip_voxels(sum->light.shape); i++) {
        sum->light.values[i] += own.light.values[i];
        sum->weight.values[i] += own.weight.values[i];
    }
    free_cutout(&own);
    return status;
}

static hbip_status average_field(const hbip_bead_field *field, hbip_psf *average, hbip_error *error)
{
    cutout sum;
    hbip_status status = allocate_cutout(cutout_shape(field), &sum, error);
    double height = 0, pedestal = 0;
    const double count = (double)count_chosen(field);
    for (size_t i = 0; i < field->count && status == HBIP_OK; i++)
        if (field->beads[i].chosen) {
            status = add_bead(field, &field->beads[i], &sum, error);
            height += field->beads[i].height / count;
            pedestal += field->pedestal[field->beads[i].at.z] / count;
        }
    if (status == HBIP_OK) {
        for (size_t i = 0; i < hbip_voxels(sum.light.shape); i++) {
            const double beads = sum.weight.values[i] / height;
            sum.light.values[i] =
                (float)(pedestal + (beads > 0.4 ? sum.light.values[i] / beads : 0));
        }
        *average = sum.light;
        sum.light = (hbip_psf){0};
    }
    free_cutout(&sum);
    return status;
}

hbip_status hbip_psf_average_beads(const hbip_psf_measurement *measurement, hbip_psf *average,
                                   hbip_psf_note *note, hbip_error *error)
{
    *average = (hbip_psf){0};
    hbip_bead_field *field = hbip_allocate_zeroed(1, sizeof *field);
    if (!field)
        return hbip_out_of_memory(error);
    field->values = measurement->values;
    field->shape = measurement->shape;
    hbip_status status = hbip_beads_find(field, error);
    if (status == HBIP_OK && is_field(field)) {
        hbip_psf_remark(note, "%zu of %zu beads averaged", count_chosen(field), field->count);
        status = average_field(field, average, error);
    }
    free(field->pedestal);
    free(field);
    return status;
}
