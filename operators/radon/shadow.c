/* HBIP_SHADOW_KERNELS names the table of each instruction set that this file is compiled for. */
#include "plane.h"
#include "stretch.h"

/* A vector of voxels in one row of a patch. Lane i gives shares[k][i] to detector first[i] + k. */
typedef struct {
    _Alignas(HBIP_ALIGNMENT) int first[HBIP_LANES];
    real depth[HBIP_LANES], magnification[HBIP_LANES];
    real shares[HBIP_MOST_TAPS][HBIP_LANES];
    size_t count;
    real *columns;
} footprints;

HBIP_INLINE void find_footprints(const hbip_shadow *s, const hbip_pose *pose, size_t x, size_t y,
                                 size_t taps, footprints *f)
{
    const hbip_boxes boxes = hbip_cast_boxes(pose, x, (real)(int)y);
    hbip_lanes offset;
    f->count = hbip_smaller(HBIP_LANES, s->patch.width - x);
    f->columns = s->columns + (y * s->layout->patch_width + x) * s->layout->column_pitch;
    *(hbip_lane_ints *)f->first = hbip_first_tap(pose, boxes.start, &offset);
    *(hbip_lanes *)f->depth = boxes.depth;
    *(hbip_lanes *)f->magnification = boxes.magnification;
    hbip_lanes rest = boxes.width;
    for (size_t k = 0; k + 1 < taps; k++) {
        const hbip_lanes beyond = hbip_at_least(offset + boxes.width - (real)(int)(k + 1), 0);
        *(hbip_lanes *)f->shares[k] = boxes.height * (rest - beyond);
        rest = beyond;
    }
    *(hbip_lanes *)f->shares[taps - 1] = boxes.height * rest;
}

/* The detectors that one column falls on. */
typedef struct {
    real *rays;
    size_t pitch, taps;
    real share[HBIP_MOST_TAPS];
} target;

HBIP_INLINE void aim(const hbip_shadow *s, const footprints *f, size_t lane, size_t taps, real gain,
                     target *t)
{
    t->pitch = s->layout->ray_pitch;
    t->rays = s->view + (size_t)f->first[lane] * t->pitch;
    t->taps = taps;
    for (size_t k = 0; k < taps; k++)
        t->share[k] = gain * f->shares[k][lane];
}

HBIP_INLINE void scatter(const target *t, size_t row, hbip_lanes values)
{
    for (size_t k = 0; k < t->taps; k++)
        *(hbip_lanes *)(t->rays + k * t->pitch + row) += t->share[k] * values;
}

HBIP_INLINE hbip_lanes gather(const target *t, size_t row)
{
    hbip_lanes sum = t->share[0] * hbip_load(t->rays + row);
    for (size_t k = 1; k < t->taps; k++)
        sum += t->share[k] * hbip_load(t->rays + k * t->pitch + row);
    return sum;
}

HBIP_INLINE void move_fan_columns(const hbip_shadow *s, const footprints *f, size_t taps, bool back)
{
    for (size_t lane = 0; lane < f->count; lane++) {
        target t;
        aim(s, f, lane, taps, 1, &t);
        real *column = f->columns + lane * t.pitch;
        for (size_t z = 0; z < t.pitch; z += HBIP_LANES)
            if (back)
                *(hbip_lanes *)(column + z) += gather(&t, z);
            else
                scatter(&t, z, hbip_load(column + z));
    }
}

/* Adds the stretched values to the target, or without one to `sums`. */
HBIP_INLINE void add_means(hbip_stretch s, hbip_reach reach, const real *values, const target *t,
                           real *sums)
{
    hbip_lanes intervals = hbip_lane_numbers() + (real)s.begin;
    for (size_t i = (size_t)s.begin; i < (size_t)s.end; i += HBIP_LANES) {
        const hbip_lanes means = hbip_means(&s, reach, values, intervals);
        if (t)
            scatter(t, i, means);
        else
            *(hbip_lanes *)(sums + i) += means;
        intervals += (real)HBIP_LANES;
    }
}

HBIP_INLINE void add_stretched(hbip_stretch s, const real *values, const target *t, real *sums)
{
    if (s.scale <= 1)
        add_means(s, HBIP_MEETS_TWO, values, t, sums);
    else if (s.scale <= HBIP_GENTLE_SCALE)
        add_means(s, HBIP_MEETS_THREE, values, t, sums);
    else
        add_means(s, HBIP_MEETS_MANY, values, t, sums);
}

HBIP_INLINE void project_cone_columns(const hbip_shadow *s, const footprints *f, size_t taps)
{
    const hbip_shadow_layout *layout = s->layout;
    const real plane = (real)(layout->scan.center_plane + 0.5);
    const real row = (real)(layout->scan.center_row + 0.5);
    const real rows = (real)(int)layout->scan.rows;
    for (size_t lane = 0; lane < f->count; lane++) {
        target t;
        aim(s, f, lane, taps, 1, &t);
        add_stretched(hbip_stretch_of(f->depth[lane], f->magnification[lane], row, plane,
                                      (int)layout->grid.z, rows),
                      f->columns + lane * layout->column_pitch, &t, NULL);
    }
}

/* All shadows are gathered first: a load that spans two recent stores would wait for both. */
HBIP_INLINE void collect_cone_columns(const hbip_shadow *s, const footprints *f, size_t taps)
{
    const hbip_shadow_layout *layout = s->layout;
    const real plane = (real)(layout->scan.center_plane + 0.5);
    const real row = (real)(layout->scan.center_row + 0.5);
    const real planes = (real)(int)layout->grid.z;
    const size_t pitch = layout->ray_pitch + HBIP_SLACK;
    real *shadows = s->scratch + HBIP_SLACK;
    for (size_t lane = 0; lane < f->count; lane++) {
        target t;
        aim(s, f, lane, taps, f->magnification[lane], &t);
        for (size_t i = 0; i < t.pitch; i += HBIP_LANES)
            *(hbip_lanes *)(shadows + lane * pitch + i) = gather(&t, i);
    }
    for (size_t lane = 0; lane < f->count; lane++)
        add_stretched(hbip_stretch_of(f->magnification[lane], f->depth[lane], plane, row,
                                      (int)layout->scan.rows, planes),
                      shadows + lane * pitch, NULL, f->columns + lane * layout->column_pitch);
}

/* A single plane that is too near the source for plane.h. */
HBIP_INLINE void move_voxels(const hbip_shadow *s, const footprints *f, size_t taps, bool back)
{
    for (size_t lane = 0; lane < f->count; lane++)
        for (size_t k = 0; k < taps; k++) {
            real *ray = s->view + f->first[lane] + k;
            if (back)
                f->columns[lane] += f->shares[k][lane] * *ray;
            else
                *ray += f->shares[k][lane] * f->columns[lane];
        }
}

HBIP_INLINE void move_patch(const hbip_shadow *s, const hbip_pose *pose, size_t taps, bool back)
{
    for (size_t y = 0; y < s->patch.height; y++)
        for (size_t x = 0; x < s->patch.width; x += HBIP_LANES) {
            footprints f;
            find_footprints(s, pose, x, y, taps, &f);
            if (s->layout->ray_pitch == 1)
                move_voxels(s, &f, taps, back);
            else if (s->layout->scan.beam == HBIP_FAN_BEAM)
                move_fan_columns(s, &f, taps, back);
            else if (back)
                collect_cone_columns(s, &f, taps);
            else
                project_cone_columns(s, &f, taps);
        }
}

HBIP_INLINE void move_plane(const hbip_shadow *s, const hbip_pose *pose, bool back)
{
    const size_t vectors = hbip_round_up(s->patch.width, HBIP_LANES) / HBIP_LANES;
    _Alignas(HBIP_ALIGNMENT) hbip_pairs pairs[HBIP_ROW_VECTORS];
    for (size_t y = 0; y < s->patch.height; y += 2) {
        real *voxels = s->columns + y * HBIP_PLANE_PATCH_WIDTH;
        hbip_cast_pairs(pose, y, vectors, pairs);
        if (back)
            hbip_collect_pairs(pairs, vectors, s->view, voxels);
        else
            hbip_project_pairs(pairs, vectors, voxels, s->scratch);
    }
}

/* Vectors may alias anything, so the kernels work on copies that they cannot reach. */
HBIP_INLINE void move(const hbip_shadow *shadow, bool back)
{
    const hbip_shadow_layout layout = *shadow->layout;
    hbip_shadow s = *shadow;
    s.layout = &layout;
    const hbip_pose pose = hbip_pose_of(&s);
    if (hbip_misses_detector(&pose, &layout))
        return;
    const size_t taps = hbip_taps_of(&pose, &layout);
    if (layout.ray_pitch == 1 && pose.widest <= HBIP_WIDEST_PAIRED_BOX)
        move_plane(&s, &pose, back);
    else if (taps == 2)
        move_patch(&s, &pose, 2, back);
    else if (taps == 3)
        move_patch(&s, &pose, 3, back);
    else
        move_patch(&s, &pose, taps, back);
}

static void finish(const hbip_shadow *shadow)
{
    const hbip_shadow_layout *layout = shadow->layout;
    if (layout->ray_pitch == 1)
        hbip_empty_bins(layout->scan.detectors + 2 * layout->margin, shadow->scratch, shadow->view);
}

static void project(const hbip_shadow *shadow)
{
    move(shadow, false);
}

static void collect(const hbip_shadow *shadow)
{
    move(shadow, true);
}

const hbip_shadow_kernels HBIP_SHADOW_KERNELS = {project, finish, collect};
