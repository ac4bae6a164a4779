/* Beads are sought in the projection along z, where the axial lobes of one bead are one spot. */
#include "beads.h"

#include "memory.h"

#include <stdlib.h>

enum { PEDESTAL_SAMPLES = 4096, MOST_CHOSEN = 40 };

/* A bead stands this many deviations above the projection's noise, and has this share of the
   brightest one's height. */
static const double significance = 10, faintest = 0.05;
/* In widths. Between these distances nothing may pass `crowding` of a bead's height. */
static const double own_reach = 1.3, clearance = 3, crowding = 0.3;
/* Two beads that stick together are up to twice as bright, or else wider. */
static const double like_heights = 1.7, like_widths = 1.25;

typedef struct {
    float *values;
    hbip_shape shape;
} projection;

static hbip_psf_deciles sample_plane(const float *plane, hbip_shape shape)
{
    const size_t area = shape.y * shape.x, count = hbip_smaller(area, PEDESTAL_SAMPLES);
    double samples[PEDESTAL_SAMPLES];
    /* Multiples of the golden ratio fall in step with no row length. */
    for (size_t i = 0; i < count; i++) {
        const double share = (double)(uint32_t)(i * 2654435769U) / 0x1p32;
        samples[i] = plane[count == area ? i : (size_t)(share * (double)area)];
    }
    return hbip_psf_find_deciles(samples, count);
}

/* No brighter than its brightest neighbour, so that a hot pixel is no bead. */
HBIP_INLINE float despiked(const float *pixel, size_t row)
{
    return hbip_lesser(*pixel, hbip_greater(hbip_greater(pixel[-1], pixel[1]),
                                            hbip_greater(*(pixel - row), pixel[row])));
}

/* Raises `highest` to the plane's light. The border takes that of the pixels next to it. */
HBIP_KERNEL static void project_plane(const float *plane, hbip_shape shape, float pedestal,
                                      float *restrict highest)
{
    for (size_t y = 0; y < shape.y; y++, highest += shape.x) {
        const float *line = plane + hbip_smaller(hbip_larger(y, 1), shape.y - 2) * shape.x;
        for (size_t x = 1; x < shape.x - 1; x++)
            highest[x] = hbip_greater(highest[x], despiked(line + x, shape.x) - pedestal);
        highest[0] = highest[1];
        highest[shape.x - 1] = highest[shape.x - 2];
    }
}

static double box_mean(const float *pixel, size_t row)
{
    double sum = 0;
    for (const float *line = pixel - row; line <= pixel + row; line += row)
        sum += (double)line[-1] + line[0] + line[1];
    return sum / 9;
}

/* Fills the pedestals too. Returns the deviation of the projection's background, which becomes 0.
 */
static double project(hbip_bead_field *field, projection view, float *scratch)
{
    const hbip_shape shape = field->shape;
    const size_t row = shape.x, area = shape.y * row;
    for (size_t i = 0; i < area; i++)
        scratch[i] = -INFINITY;
    for (size_t z = 0; z < shape.z; z++) {
        field->pedestal[z] = (float)sample_plane(field->values + z * area, shape).mean;
        project_plane(field->values + z * area, shape, field->pedestal[z], scratch);
    }
    for (size_t y = 0, i = 0; y < shape.y; y++)
        for (size_t x = 0; x < row; x++, i++) {
            const bool inside = y > 0 && y < shape.y - 1 && x > 0 && x < row - 1;
            view.values[i] = inside ? (float)box_mean(scratch + i, row) : scratch[i];
        }
    const hbip_psf_deciles background = sample_plane(view.values, shape);
    for (size_t i = 0; i < area; i++)
        view.values[i] -= (float)background.median;
    /* The upper half holds the beads' skirts. */
    return (background.median - background.low) / 1.28;
}

/* How far from `at` the projection falls to half. NaN if it rises first; the border counts as dark.
 */
static double half_width(projection view, hbip_shape at, int axis, bool forwards)
{
    const double top = view.values[hbip_index(view.shape, 0, at.y, at.x)];
    double here = top;
    for (size_t steps = 0;; steps++) {
        at.along[axis] += forwards ? 1 : (size_t)-1;
        if (at.along[axis] >= view.shape.along[axis])
            return (double)steps + 0.5;
        const double next = view.values[hbip_index(view.shape, 0, at.y, at.x)];
        if (next > top)
            return NAN;
        if (next < top / 2)
            return (double)steps + (here - top / 2) / (here - next);
        here = next;
    }
}

static double width_at(projection view, hbip_shape at)
{
    double sum = 0;
    for (int side = 0; side < 4 && !isnan(sum); side++)
        sum += half_width(view, at, HBIP_Y + side / 2, side % 2);
    return sum / 2;
}

/* Whether a pixel between these distances from `at` passes `level`. */
static bool passes(projection view, hbip_shape at, double nearest, double furthest, double level)
{
    const size_t reach = (size_t)furthest;
    const size_t bottom = hbip_smaller(at.y + reach, view.shape.y - 1);
    const size_t right = hbip_smaller(at.x + reach, view.shape.x - 1);
    for (size_t y = at.y - hbip_smaller(at.y, reach); y <= bottom; y++)
        for (size_t x = at.x - hbip_smaller(at.x, reach); x <= right; x++) {
            if (!(view.values[hbip_index(view.shape, 0, y, x)] > level))
                continue;
            const double distance = hbip_lateral_distance(at, (hbip_shape){{0, y, x}});
            if (distance >= nearest && distance <= furthest)
                return true;
        }
    return false;
}

/* Keeps the order. Of equal maxima on one bead only the first is kept. */
static void insert(hbip_bead_field *field, hbip_bead bead)
{
    for (size_t i = 0; i < field->count; i++)
        if (hbip_lateral_distance(field->beads[i].at, bead.at) < bead.width / 2)
            return;
    size_t i = field->count < HBIP_MOST_BEADS ? field->count++ : HBIP_MOST_BEADS;
    for (; i > 0 && field->beads[i - 1].height < bead.height; i--)
        if (i < HBIP_MOST_BEADS)
            field->beads[i] = field->beads[i - 1];
    if (i < HBIP_MOST_BEADS)
        field->beads[i] = bead;
}

static void find_maxima(hbip_bead_field *field, projection view, double noise)
{
    const size_t area = hbip_voxels(view.shape);
    const double least =
        fmax(significance * noise, faintest * hbip_find_extremes(view.values, area).highest);
    for (size_t i = 0; i < area; i++) {
        if (!(view.values[i] > least))
            continue;
        hbip_bead bead = {.at = hbip_psf_position(view.shape, i), .height = view.values[i]};
        if (passes(view, bead.at, 0, 1.5, bead.height))
            continue;
        bead.width = width_at(view, bead.at);
        if (!isnan(bead.width) && !passes(view, bead.at, 0, bead.width / 2, bead.height))
            insert(field, bead);
    }
}

/* Finds the bead's plane too. */
static bool is_whole(const hbip_bead_field *field, hbip_bead *bead)
{
    const hbip_shape shape = field->shape;
    for (int axis = HBIP_Y; axis <= HBIP_X; axis++) {
        const size_t at = bead->at.along[axis];
        if ((double)hbip_smaller(at, shape.along[axis] - 1 - at) < own_reach * bead->width)
            return false;
    }
    double best = -INFINITY, ends = 0;
    for (size_t z = 0; z < shape.z; z++) {
        const float *pixel = field->values + hbip_index(shape, z, bead->at.y, bead->at.x);
        const double light = box_mean(pixel, shape.x) - field->pedestal[z];
        if (z == 0 || z == shape.z - 1)
            ends = fmax(ends, light);
        if (light > best) {
            best = light;
            bead->at.z = z;
        }
    }
    return best > 0 && (shape.z < 3 || ends < 0.7 * best);
}

static bool resembles(const hbip_bead *bead, const hbip_bead *model)
{
    return bead->chosen && bead->height >= model->height &&
           bead->height <= like_heights * model->height &&
           bead->width <= like_widths * model->width;
}

/* Keeps the group of like beads whose mean has the least noise. Clumps are few, and dirt is dim. */
static void keep_best_group(hbip_bead_field *field)
{
    hbip_bead model = {0};
    double best = 0;
    for (size_t i = 0; i < field->count; i++) {
        double score = 0;
        for (size_t j = 0; field->beads[i].chosen && j < field->count; j++)
            score +=
                resembles(&field->beads[j], &field->beads[i]) ? sqrt(field->beads[i].height) : 0;
        if (score > best) {
            best = score;
            model = field->beads[i];
        }
    }
    for (size_t i = 0, kept = 0; i < field->count; i++)
        field->beads[i].chosen = resembles(&field->beads[i], &model) && kept++ < MOST_CHOSEN;
}

hbip_status hbip_beads_find(hbip_bead_field *field, hbip_error *error)
{
    const hbip_shape shape = field->shape;
    if (shape.y < 3 || shape.x < 3)
        return HBIP_OK;
    const size_t area = shape.y * shape.x;
    const projection view = {hbip_allocate(2 * area, sizeof(float)), {{1, shape.y, shape.x}}};
    field->pedestal = hbip_allocate(shape.z, sizeof *field->pedestal);
    if (!view.values || !field->pedestal) {
        free(view.values);
        return hbip_out_of_memory(error);
    }
    find_maxima(field, view, project(field, view, view.values + area));
    for (hbip_bead *bead = field->beads; bead < field->beads + field->count; bead++)
        bead->chosen =
            is_whole(field, bead) && !passes(view, bead->at, own_reach * bead->width,
                                             clearance * bead->width, crowding * bead->height);
    free(view.values);
    keep_best_group(field);
    return HBIP_OK;
}
