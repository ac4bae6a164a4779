#include "tiling.h"

#include "restore/volume.h"

#include <limits.h>

/* Tiles start at multiples of this, so that their first three coarser grids coincide. */
enum { ALIGNMENT = 8 };

/* What a cut costs besides its overlap, in voxels. Whole rows and planes are the quickest to read.
 */
static const double cut_cost[HBIP_AXES] = {0.01, 8, 16};
static const double last_resort = 1e6;

#define FIELD(name, member, least)                                                                \
    {                                                                                             \
        name, HBIP_INTEGER, offsetof(hbip_tiling, member), .minimum = (least), .maximum = INT_MAX \
    }

const hbip_parameter hbip_tiling_fields[] = {FIELD("image-width", field[HBIP_X], 1),
                                             FIELD("image-height", field[HBIP_Y], 1),
                                             FIELD("image-depth", field[HBIP_Z], 1),
                                             FIELD("image-channels", channels, 1),
                                             FIELD("image-frames", frames, 1),
                                             FIELD("width", size[HBIP_X], 1),
                                             FIELD("height", size[HBIP_Y], 1),
                                             FIELD("depth", size[HBIP_Z], 1),
                                             FIELD("channels", together, 1),
                                             FIELD("overlap-x", overlap[HBIP_X], 0),
                                             FIELD("overlap-y", overlap[HBIP_Y], 0),
                                             FIELD("overlap-z", overlap[HBIP_Z], 0),
                                             {0}};

typedef struct {
    size_t field, size, overlap;
} cut;

/* 0 if tiles of that size would never get ahead. */
static size_t count_of(cut c)
{
    if (c.size >= c.field)
        return 1;
    return c.size > 2 * c.overlap ? (c.field - 2 * c.overlap - 1) / (c.size - 2 * c.overlap) + 1
                                  : 0;
}

static size_t least_size(size_t field, size_t overlap)
{
    return hbip_smaller(field, 2 * overlap + hbip_round_up(hbip_larger(overlap, 1), ALIGNMENT));
}

/* The next smaller size that cuts the field evenly; 0 after the least. */
static size_t next_size(cut c)
{
    const size_t least = least_size(c.field, c.overlap);
    if (c.size <= least)
        return 0;
    size_t size = c.size;
    for (size_t count = count_of(c); size >= c.size;) {
        count += 1 + count / 16;
        const size_t step = (c.field - 2 * c.overlap - 1) / count + 1;
        size = 2 * c.overlap + hbip_round_up(step, ALIGNMENT);
    }
    return hbip_larger(size, least);
}

typedef struct {
    const hbip_tile_needs *needs;
    hbip_shape field, best;
    double usable, least_work;
} search;

static cut cut_along(const search *s, hbip_shape size, int axis)
{
    return (cut){s->field.along[axis], size.along[axis], s->needs->overlap.along[axis]};
}

static double work_of(const search *s, hbip_shape size)
{
    double work = s->needs->keeps_depth && size.z < s->field.z ? last_resort : 1;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const cut c = cut_along(s, size, axis);
        work *=
            (double)c.field + (double)(count_of(c) - 1) * (2 * (double)c.overlap + cut_cost[axis]);
    }
    return work;
}

static void try_widest(search *s, hbip_shape size)
{
    while (size.x && s->needs->bytes(s->needs->user, size) > s->usable)
        size.x = next_size(cut_along(s, size, HBIP_X));
    if (size.x && work_of(s, size) < s->least_work) {
        s->least_work = work_of(s, size);
        s->best = size;
    }
}

double hbip_least_tile_bytes(const hbip_geometry *geometry, const hbip_tile_needs *needs)
{
    hbip_shape size = hbip_volume_shape(geometry);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        size.along[axis] = least_size(size.along[axis], needs->overlap.along[axis]);
    return needs->bytes(needs->user, size);
}

hbip_status hbip_tiling_choose(const hbip_geometry *geometry, const hbip_tile_needs *needs,
                               hbip_budget budget, hbip_tiling *tiling, hbip_error *error)
{
    search s = {needs, hbip_volume_shape(geometry), .usable = hbip_budget_usable(budget),
                .least_work = INFINITY};
    if ((s.field.z | s.field.y | s.field.x | geometry->channels | geometry->frames) > INT_MAX)
        return hbip_fail(error, HBIP_INVALID, "an axis of more than %d pixels cannot be tiled",
                         INT_MAX);
    if (hbip_budget_check(budget, hbip_least_tile_bytes(geometry, needs), "this image", error))
        return HBIP_INVALID;
    for (hbip_shape size = s.field; size.z; size.z = next_size(cut_along(&s, size, HBIP_Z)))
        for (size.y = s.field.y; size.y; size.y = next_size(cut_along(&s, size, HBIP_Y)))
            try_widest(&s, size);

    *tiling = (hbip_tiling){.channels = (int)geometry->channels,
                            .frames = (int)geometry->frames,
                            .together = needs->joins_channels ? (int)geometry->channels : 1};
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        tiling->field[axis] = (int)s.field.along[axis];
        tiling->size[axis] = (int)s.best.along[axis];
        if (s.best.along[axis] < s.field.along[axis])
            tiling->overlap[axis] = (int)needs->overlap.along[axis];
    }
    return HBIP_OK;
}

static cut cut_of(const hbip_tiling *tiling, int axis)
{
    return (cut){(size_t)tiling->field[axis], (size_t)tiling->size[axis],
                 (size_t)tiling->overlap[axis]};
}

size_t hbip_tiling_count(const hbip_tiling *tiling)
{
    if (tiling->together != 1 && tiling->together != tiling->channels)
        return 0;
    double count = (double)tiling->frames * (tiling->together == 1 ? tiling->channels : 1);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        count *= (double)count_of(cut_of(tiling, axis));
    return count <= (double)HBIP_MAX_PIXELS ? (size_t)count : 0;
}

hbip_tile hbip_tiling_at(const hbip_tiling *tiling, size_t index)
{
    hbip_shape read_corner, read_size, write_corner, write_size;
    for (int axis = HBIP_AXES - 1; axis >= 0; axis--) {
        const cut c = cut_of(tiling, axis);
        const size_t count = hbip_larger(count_of(c), 1), place = index % count;
        index /= count;
        const size_t start = place * (c.size - 2 * c.overlap);
        const size_t end = hbip_smaller(start + c.size, c.field);
        read_corner.along[axis] = start;
        read_size.along[axis] = end - start;
        write_corner.along[axis] = place > 0 ? start + c.overlap : 0;
        write_size.along[axis] =
            (place + 1 < count ? end - c.overlap : end) - write_corner.along[axis];
    }
    const size_t groups = (size_t)(tiling->channels / tiling->together);
    const size_t frame = index / groups, channel = index % groups;
    return (hbip_tile){hbip_box_at(frame, channel, read_corner, read_size),
                       hbip_box_at(frame, channel, write_corner, write_size),
                       (size_t)tiling->together, (size_t)tiling->together, 1};
}

bool hbip_tiling_fits(const hbip_tiling *tiling, const hbip_geometry *geometry)
{
    bool fits = (size_t)tiling->channels == geometry->channels &&
                (size_t)tiling->frames == geometry->frames;
    for (int axis = 0; axis < HBIP_AXES; axis++)
        fits = fits && cut_of(tiling, axis).field == hbip_volume_shape(geometry).along[axis];
    return fits;
}
