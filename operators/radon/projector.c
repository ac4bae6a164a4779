#include "projector.h"

/* Keeps positions along a line exact enough in a float, and within an int. */
enum { LONGEST_SIDE = 1 << 20 };
/* Of the source's distance. Nearer voxels would each cover much of the detector. */
static const double widest_radius = 0.95;
/* 1/12 would undo both boxes for a smooth object. Edges, which alias, are matched best by less. */
static const real sharpening = (real)1 / 32;

static bool usable_side(size_t side)
{
    return side > 0 && side <= LONGEST_SIDE;
}

static bool usable_position(double position)
{
    return fabs(position) <= LONGEST_SIDE;
}

static hbip_status check_source(const hbip_scan *scan, hbip_shape grid, hbip_error *error)
{
    const double least = hbip_grid_radius(grid) / widest_radius;
    if (!isfinite(scan->source_axis) || scan->source_axis < least)
        return hbip_fail(error, HBIP_INVALID,
                         "the source is %g voxels from the axis, but needs %.0f to stay clear of "
                         "a slice of %zu x %zu",
                         scan->source_axis, ceil(least), grid.y, grid.x);
    if (scan->beam == HBIP_CONE_BEAM &&
        !(usable_position(scan->center_row) && usable_position(scan->center_plane)))
        return hbip_fail(error, HBIP_INVALID, "the source cannot be level with row %g and plane %g",
                         scan->center_row, scan->center_plane);
    return HBIP_OK;
}

hbip_status hbip_scan_check(const hbip_scan *scan, hbip_shape grid, hbip_error *error)
{
    const size_t sides[] = {scan->views, scan->rows, scan->detectors, grid.z, grid.y, grid.x};
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++)
        if (!usable_side(sides[i]))
            return hbip_fail(error, HBIP_INVALID,
                             "each side of a scan and of its volume must be 1 to %d long, not %zu",
                             LONGEST_SIDE, sides[i]);
    for (size_t view = 0; view < scan->views; view++)
        if (!isfinite(scan->angles[view]))
            return hbip_fail(error, HBIP_INVALID, "angle %zu is not a finite number", view + 1);
    if (!usable_position(scan->center))
        return hbip_fail(error, HBIP_INVALID, "the axis cannot be at detector %g", scan->center);
    if (scan->beam != HBIP_CONE_BEAM && scan->rows != grid.z)
        return hbip_fail(error, HBIP_INVALID, "%zu detector rows cannot give %zu slices",
                         scan->rows, grid.z);
    return scan->beam == HBIP_PARALLEL_BEAM ? HBIP_OK : check_source(scan, grid, error);
}

hbip_projector *hbip_projector_create(const hbip_scan *scan, hbip_shape grid)
{
    return scan->beam == HBIP_PARALLEL_BEAM ? hbip_parallel_beam_create(scan, grid)
                                            : hbip_divergent_beam_create(scan, grid);
}

HBIP_KERNEL static void sharpen(size_t count, real *rays)
{
    enum { RUN = 512 };
    real steps[RUN + 1]; /* Into each ray of a run, and out of the last. */
    steps[0] = 0;
    for (size_t first = 0; first < count; first += RUN) {
        real *run = rays + first;
        const size_t length = hbip_smaller(RUN, count - first);
        steps[length] = 0;
        for (size_t i = 0; i < hbip_smaller(RUN, count - first - 1); i++)
            steps[i + 1] = run[i + 1] - run[i];
        for (size_t i = 0; i < length; i++)
            run[i] += sharpening * (steps[i] - steps[i + 1]);
        steps[0] = steps[length];
    }
}

void hbip_sharpen(size_t count, real *rays)
{
    sharpen(count, rays);
}

double hbip_trip_turn(const hbip_trip *trip, size_t first, size_t count, real *rays)
{
    if (trip->given)
        memcpy(rays, trip->given + first, count * sizeof *rays);
    else
        sharpen(count, rays);
    if (trip->kept)
        memcpy(trip->kept + first, rays, count * sizeof *rays);
    const double sum =
        trip->rewrite.apply ? hbip_rewrite_run(trip->rewrite, rays, first, count) : 0;
    if (trip->result && !trip->feldkamp)
        sharpen(count, rays);
    return sum;
}
