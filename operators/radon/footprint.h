/* Where voxels fall across the detector of a fan or cone beam, a vector of them at a time. */
#ifndef HBIP_FOOTPRINT_H
#define HBIP_FOOTPRINT_H

#include "lanes.h"
#include "shadow.h"

/* A patch as the source sees it. Positions are from the axis, with y up. */
typedef struct {
    real left, right, top, bottom; /* Of its voxels' centres. */
    real cosine, sine, inverse_source;
    real center, last; /* Counted from the margin: the axis, and the last place for a first tap. */
    real squared;      /* 1 or 0. */
    real widest;       /* No box is wider. */
} hbip_pose;

HBIP_INLINE hbip_pose hbip_pose_of(const hbip_shadow *s)
{
    const hbip_shadow_layout *layout = s->layout;
    const real left = (real)(int)s->patch.x - (real)((int)layout->grid.x - 1) / 2;
    const real top = (real)((int)layout->grid.y - 1) / 2 - (real)(int)s->patch.y;
    const real right = left + (real)((int)s->patch.width - 1);
    const real bottom = top - (real)((int)s->patch.height - 1);
    const real inverse = 1 / (real)layout->scan.source_axis;
    const real nearest = 1 + inverse * (hbip_least(top * s->cosine, bottom * s->cosine) -
                                        hbip_most(left * s->sine, right * s->sine));
    const real step = hbip_most(hbip_most(s->cosine + top * inverse, -s->cosine - bottom * inverse),
                                hbip_most(s->sine - left * inverse, right * inverse - s->sine));
    return (hbip_pose){.left = left,
                       .right = right,
                       .top = top,
                       .bottom = bottom,
                       .cosine = s->cosine,
                       .sine = s->sine,
                       .inverse_source = inverse,
                       .center = (real)(layout->scan.center + 0.5 + (int)layout->margin),
                       .last = (real)(int)(layout->scan.detectors + layout->margin),
                       .squared = s->squared ? 1 : 0,
                       .widest = step / (nearest * nearest)};
}

/* A patch's outermost shadows are those of its corners. */
HBIP_INLINE bool hbip_misses_detector(const hbip_pose *p, const hbip_shadow_layout *layout)
{
    real least = INFINITY;
    real most = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        const real x = corner % 2 ? p->left : p->right;
        const real y = corner / 2 ? p->top : p->bottom;
        const real depth = 1 + (y * p->cosine - x * p->sine) * p->inverse_source;
        const real place = p->center + (x * p->cosine + y * p->sine) / depth;
        least = hbip_least(least, place);
        most = hbip_most(most, place);
    }
    return most + p->widest < (real)(int)layout->margin || least - p->widest > p->last;
}

/* The detectors that any voxel of the patch covers, at most. */
HBIP_INLINE size_t hbip_taps_of(const hbip_pose *pose, const hbip_shadow_layout *layout)
{
    return hbip_smaller((size_t)pose->widest + 2, layout->margin);
}

/* Voxels cast boxes, whose area is their magnification or the square of it. */
typedef struct {
    hbip_lanes start, width, height;
    hbip_lanes depth, magnification; /* The one is the inverse of the other. */
    hbip_lanes drift;                /* Of the start, for each step up. */
} hbip_boxes;

/* Of the voxels from `column` on, in a row of the patch. Lanes past its end repeat the last. */
HBIP_INLINE hbip_boxes hbip_cast_boxes(const hbip_pose *p, size_t column, real row)
{
    const hbip_lanes x =
        hbip_at_most(hbip_lane_numbers() + (p->left + (real)(int)column), p->right);
    const real y = p->top - row;
    const real inverse = p->inverse_source;
    const hbip_lanes depth = (1 + y * p->cosine * inverse) - x * (p->sine * inverse);
    const hbip_lanes along = p->sine - x * inverse;
    const hbip_lanes step = hbip_at_least(hbip_magnitude(along), fabsf(p->cosine + y * inverse));
    const hbip_lanes m = 1 / depth;
    const hbip_lanes width = m * m * step;
    return (hbip_boxes){.start = p->center + m * (y * p->sine + x * p->cosine) - 0.5F * width,
                        .width = width,
                        .height = (depth * (1 - p->squared) + p->squared) / step,
                        .depth = depth,
                        .magnification = m,
                        .drift = m * m * along};
}

/* The detector in which a box starts, and how far into it. Boxes beyond the detector land in its
   margins. */
HBIP_INLINE hbip_lane_ints hbip_first_tap(const hbip_pose *p, hbip_lanes start, hbip_lanes *offset)
{
    const hbip_lanes inside = hbip_at_most(hbip_at_least(start, 0), p->last);
    const hbip_lane_ints first = hbip_truncate(inside);
    *offset = inside - hbip_floats(first);
    return first;
}

#endif
