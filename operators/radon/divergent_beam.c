/* Shares a fan or cone beam among threads: by views on the way out, and by the rows of the planes
   on the way back. */
#include "memory.h"
#include "parallel.h"
#include "shadow.h"
#include "transpose.h"

#include <stdlib.h>

/* One thread's scratch. */
typedef struct {
    hbip_footprints footprints;
    real *shadow; /* Of one column of voxels, along the rows. It has margins. */
    real *sheet;  /* One view in the data's layout, or one row of every plane in ours. */
    real *bins;   /* For a fan beam through a single plane. */
} workspace;

typedef struct {
    hbip_projector base;
    hbip_scan scan; /* Its angles are gone. */
    hbip_shape grid;
    hbip_direction *directions;
    size_t margin, view_size;
    size_t column_pitch; /* In a cone beam, zeros separate the columns. */
    real *columns;       /* y, x, z */
    real *views;         /* view, detector with margins, row */
    int threads;
    workspace *workspaces;
} divergent_beam;

typedef struct {
    const divergent_beam *beam;
    const hbip_trip *trip;
} journey;

static real *columns_of_row(const divergent_beam *beam, size_t y)
{
    return beam->columns + HBIP_SLACK + y * beam->grid.x * beam->column_pitch;
}

static real *view_of(const divergent_beam *beam, size_t index)
{
    return beam->views + HBIP_SLACK + index * beam->view_size;
}

static void load_row(void *context, size_t y, int thread, double *sums)
{
    (void)thread, (void)sums;
    const journey *j = context;
    const hbip_shape grid = j->beam->grid;
    hbip_transpose(grid.z, grid.x, j->trip->volume + y * grid.x, grid.y * grid.x, HBIP_REPLACE,
                   columns_of_row(j->beam, y), j->beam->column_pitch);
}

static void project_view(const divergent_beam *beam, size_t index, workspace w, real *view)
{
    memset(view, 0, beam->view_size * sizeof *view);
    for (size_t y = 0; y < beam->grid.y; y++) {
        hbip_footprints_find(&beam->scan, beam->grid, beam->directions[index], y, beam->margin,
                             false, &w.footprints);
        const real *columns = columns_of_row(beam, y);
        if (beam->scan.beam == HBIP_CONE_BEAM)
            hbip_cone_project(&w.footprints, &beam->scan, beam->grid, columns, w.shadow, view);
        else if (w.bins && w.footprints.taps == HBIP_USUAL_TAPS)
            hbip_fan_project_to_bins(&w.footprints, beam->grid.x, columns, w.bins);
        else
            hbip_fan_project(&w.footprints, beam->grid, columns, view);
    }
    if (w.bins)
        hbip_fan_empty_bins(beam->view_size, w.bins, view);
}

HBIP_KERNEL static void lengthen(hbip_scan scan, size_t row, real *rays)
{
    for (int j = 0; j < (int)scan.detectors; j++)
        rays[j] *= hbip_obliquity(&scan, row, j);
}

static void turn_view(void *context, size_t index, int thread, double *sums)
{
    const divergent_beam *beam = ((const journey *)context)->beam;
    const hbip_trip *trip = ((const journey *)context)->trip;
    const size_t rows = beam->scan.rows;
    const size_t detectors = beam->scan.detectors;
    const workspace w = beam->workspaces[thread];
    real *view = view_of(beam, index);
    real *seen = view + beam->margin * rows;
    if (trip->volume) {
        project_view(beam, index, w, view);
        hbip_transpose(detectors, rows, seen, rows, HBIP_REPLACE, w.sheet, detectors);
    }
    for (size_t row = 0; row < rows; row++) {
        real *rays = w.sheet + row * detectors;
        if (trip->volume)
            lengthen(beam->scan, row, rays);
        sums[0] += hbip_trip_turn(trip, (index * rows + row) * detectors, detectors, rays);
        if (!trip->feldkamp)
            lengthen(beam->scan, row, rays);
    }
    memset(view, 0, beam->view_size * sizeof *view);
    hbip_transpose(rows, detectors, w.sheet, detectors, HBIP_REPLACE, seen, rows);
}

static void collect_row(void *context, size_t y, int thread, double *sums)
{
    (void)sums;
    const divergent_beam *beam = ((const journey *)context)->beam;
    const hbip_trip *trip = ((const journey *)context)->trip;
    const hbip_shape grid = beam->grid;
    const bool cone = beam->scan.beam == HBIP_CONE_BEAM;
    workspace w = beam->workspaces[thread];
    memset(w.sheet, 0, grid.x * beam->column_pitch * sizeof(real));
    for (size_t index = 0; index < beam->scan.views; index++) {
        /* A cone magnifies along z too, which squares the magnification already. */
        hbip_footprints_find(&beam->scan, grid, beam->directions[index], y, beam->margin,
                             trip->feldkamp && !cone, &w.footprints);
        const real *view = view_of(beam, index);
        if (cone)
            hbip_cone_collect(&w.footprints, &beam->scan, grid, view, w.shadow, w.sheet);
        else
            hbip_fan_collect(&w.footprints, grid, view, w.sheet);
    }
    hbip_transpose(grid.x, grid.z, w.sheet, beam->column_pitch, trip->mode,
                   trip->result + y * grid.x, grid.y * grid.x);
}

static double run(hbip_projector *self, const hbip_trip *trip)
{
    const divergent_beam *beam = (divergent_beam *)self;
    journey j = {beam, trip};
    double sum = 0;
    if (trip->volume)
        hbip_for_tasks(beam->grid.y, beam->threads, load_row, &j, 0, NULL);
    hbip_for_tasks(beam->scan.views, beam->threads, turn_view, &j, 1, &sum);
    if (trip->result)
        hbip_for_tasks(beam->grid.y, beam->threads, collect_row, &j, 0, NULL);
    return sum;
}

static void destroy(hbip_projector *self)
{
    divergent_beam *beam = (divergent_beam *)self;
    for (int thread = 0; beam->workspaces && thread < beam->threads; thread++) {
        free(beam->workspaces[thread].footprints.first);
        free(beam->workspaces[thread].sheet);
    }
    free(beam->workspaces);
    free(beam->directions);
    free(beam->columns);
    free(beam->views);
    free(beam);
}

static bool create_workspace(const divergent_beam *beam, workspace *w)
{
    const size_t step = HBIP_ALIGNMENT / sizeof(real);
    const size_t rows = beam->scan.rows;
    const size_t pitch = hbip_round_up(beam->grid.x, step);
    const size_t sheet = hbip_round_up(
        hbip_larger(rows * beam->scan.detectors, beam->grid.x * beam->column_pitch), step);
    const size_t shadow = hbip_round_up(rows, step) + 2 * HBIP_SLACK;
    const bool binned = beam->scan.beam == HBIP_FAN_BEAM && rows == 1;
    const size_t bins = binned ? HBIP_BIN_VALUES * beam->view_size : 0;
    const size_t size = sheet + shadow + bins + (1 + beam->margin) * pitch;
    w->sheet = hbip_allocate_zeroed(hbip_scratch_stride(size, sizeof(real)), sizeof(real));
    w->footprints.first = hbip_allocate(hbip_scratch_stride(pitch, sizeof(int)), sizeof(int));
    if (!w->sheet || !w->footprints.first)
        return false;
    w->shadow = w->sheet + sheet + HBIP_SLACK;
    w->bins = binned ? w->sheet + sheet + shadow : NULL;
    w->footprints.pitch = pitch;
    w->footprints.magnification = w->sheet + sheet + shadow + bins;
    w->footprints.shares = w->footprints.magnification + pitch;
    return true;
}

hbip_projector *hbip_divergent_beam_create(const hbip_scan *scan, hbip_shape grid)
{
    divergent_beam *beam = malloc(sizeof *beam);
    if (!beam)
        return NULL;
    *beam = (divergent_beam){
        .base = {run, destroy}, .scan = *scan, .grid = grid, .threads = hbip_threads()};
    beam->scan.angles = NULL;
    beam->margin = hbip_footprint_margin(scan, grid);
    beam->view_size = (scan->detectors + 2 * beam->margin) * scan->rows;
    beam->column_pitch = grid.z + (scan->beam == HBIP_CONE_BEAM ? HBIP_CONE_PADDING : 0);
    _Static_assert((int)HBIP_CONE_PADDING >= (int)HBIP_SLACK, "columns are read past their ends");
    beam->directions = hbip_allocate(scan->views, sizeof *beam->directions);
    beam->columns =
        hbip_allocate_zeroed(HBIP_SLACK + grid.y * grid.x * beam->column_pitch, sizeof(real));
    beam->views =
        hbip_allocate_zeroed(scan->views * beam->view_size + 2 * HBIP_SLACK, sizeof(real));
    beam->workspaces = calloc((size_t)beam->threads, sizeof *beam->workspaces);
    bool made = beam->directions && beam->columns && beam->views && beam->workspaces;
    for (int thread = 0; made && thread < beam->threads; thread++)
        made = create_workspace(beam, &beam->workspaces[thread]);
    if (!made) {
        destroy(&beam->base);
        return NULL;
    }
    for (size_t view = 0; view < scan->views; view++)
        beam->directions[view] = (hbip_direction){cos(scan->angles[view]), sin(scan->angles[view])};
    return &beam->base;
}
