/* Fan and cone beams. The volume and the views are held with z varying fastest, because a column
   of voxels shares one footprint across the detector, and so moves as a vector. Threads share the
   views on the way out, and the rows of the planes on the way back. */
#include "footprint.h"
#include "memory.h"
#include "parallel.h"
#include "transpose.h"

#include <stdlib.h>

/* One thread's scratch. */
typedef struct {
    hbip_footprints footprints;
    real *shadow; /* Of one column of voxels, along the rows. It has margins. */
    real *sheet;  /* One view in the data's layout, or one row of every plane in ours. */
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

/* These two take `depth` values for each voxel or detector. */
HBIP_INLINE void scatter(const hbip_footprints *f, size_t taps, size_t x, size_t depth,
                         const real *restrict values, real *restrict view)
{
    real *to = view + (size_t)f->first[x] * depth;
    for (size_t k = 0; k < taps; k++) {
        const real share = f->shares[k * f->pitch + x];
        for (size_t z = 0; z < depth; z++)
            to[k * depth + z] += share * values[z];
    }
}

HBIP_INLINE void gather(const hbip_footprints *f, size_t taps, size_t x, size_t depth,
                        const real *restrict view, real *restrict values)
{
    const real *from = view + (size_t)f->first[x] * depth;
    for (size_t k = 0; k < taps; k++) {
        const real share = f->shares[k * f->pitch + x];
        for (size_t z = 0; z < depth; z++)
            values[z] += share * from[k * depth + z];
    }
}

/* Nearly every row of a single slice has this many taps, or one fewer. */
enum { USUAL_TAPS = 3 };

HBIP_KERNEL static void project_fan(hbip_footprints f, hbip_shape grid,
                                    const real *restrict columns, real *restrict view)
{
    if (grid.z == 1 && f.taps == USUAL_TAPS)
        for (size_t x = 0; x < grid.x; x++)
            scatter(&f, USUAL_TAPS, x, 1, columns + x, view);
    else if (grid.z == 1)
        for (size_t x = 0; x < grid.x; x++)
            scatter(&f, f.taps, x, 1, columns + x, view);
    else
        for (size_t x = 0; x < grid.x; x++)
            scatter(&f, f.taps, x, grid.z, columns + x * grid.z, view);
}

HBIP_KERNEL static void collect_fan(hbip_footprints f, hbip_shape grid, const real *restrict view,
                                    real *restrict columns)
{
    if (grid.z == 1)
        for (size_t k = 0; k < f.taps; k++)
            for (size_t x = 0; x < grid.x; x++)
                columns[x] += f.shares[k * f.pitch + x] * (view + k)[f.first[x]];
    else
        for (size_t x = 0; x < grid.x; x++)
            gather(&f, f.taps, x, grid.z, view, columns + x * grid.z);
}

HBIP_KERNEL static void project_cone(const divergent_beam *beam, workspace w, const real *columns,
                                     real *view)
{
    const size_t planes = beam->grid.z;
    const size_t rows = beam->scan.rows;
    const real plane = (real)(beam->scan.center_plane + 0.5);
    const real row = (real)(beam->scan.center_row + 0.5);
    for (size_t x = 0; x < beam->grid.x; x++) {
        const real m = w.footprints.magnification[x];
        memset(w.shadow, 0, rows * sizeof(real));
        hbip_stretch(planes, columns + x * beam->column_pitch, plane - row / m, 1 / m, m, rows,
                     w.shadow);
        scatter(&w.footprints, w.footprints.taps, x, rows, w.shadow, view);
    }
}

HBIP_KERNEL static void collect_cone(const divergent_beam *beam, workspace w, const real *view,
                                     real *columns)
{
    const size_t planes = beam->grid.z;
    const size_t rows = beam->scan.rows;
    const real plane = (real)(beam->scan.center_plane + 0.5);
    const real row = (real)(beam->scan.center_row + 0.5);
    memset(w.shadow + rows, 0, HBIP_STRETCH_MARGIN * sizeof(real));
    for (size_t x = 0; x < beam->grid.x; x++) {
        const real m = w.footprints.magnification[x];
        memset(w.shadow, 0, rows * sizeof(real));
        gather(&w.footprints, w.footprints.taps, x, rows, view, w.shadow);
        hbip_stretch(rows, w.shadow, row - plane * m, m, 1, planes,
                     columns + x * beam->column_pitch);
    }
}

static real *columns_of_row(const divergent_beam *beam, size_t y)
{
    return beam->columns + HBIP_STRETCH_MARGIN + y * beam->grid.x * beam->column_pitch;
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
        if (beam->scan.beam == HBIP_CONE_BEAM)
            project_cone(beam, w, columns_of_row(beam, y), view);
        else
            project_fan(w.footprints, beam->grid, columns_of_row(beam, y), view);
    }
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
    real *view = beam->views + index * beam->view_size;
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
        const real *view = beam->views + index * beam->view_size;
        if (cone)
            collect_cone(beam, w, view, w.sheet);
        else
            collect_fan(w.footprints, grid, view, w.sheet);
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
    const size_t shadow = hbip_round_up(rows, step) + 2 * HBIP_STRETCH_MARGIN;
    const size_t size = sheet + shadow + (1 + beam->margin) * pitch;
    w->sheet = hbip_allocate_zeroed(hbip_scratch_stride(size, sizeof(real)), sizeof(real));
    w->footprints.first = hbip_allocate(hbip_scratch_stride(pitch, sizeof(int)), sizeof(int));
    if (!w->sheet || !w->footprints.first)
        return false;
    w->shadow = w->sheet + sheet + HBIP_STRETCH_MARGIN;
    w->footprints.pitch = pitch;
    w->footprints.magnification = w->sheet + sheet + shadow;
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
    beam->column_pitch = grid.z + (scan->beam == HBIP_CONE_BEAM ? HBIP_STRETCH_MARGIN : 0);
    beam->directions = hbip_allocate(scan->views, sizeof *beam->directions);
    beam->columns = hbip_allocate_zeroed(HBIP_STRETCH_MARGIN + grid.y * grid.x * beam->column_pitch,
                                         sizeof(real));
    beam->views = hbip_allocate(scan->views * beam->view_size, sizeof(real));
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
