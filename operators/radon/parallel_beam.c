/* Shares the views of a parallel beam among threads: whole slices if there are enough of them, and
   otherwise the views and then the lines of one slice. Both ways add in the same order. */
#include "memory.h"
#include "parallel.h"
#include "shear.h"
#include "transpose.h"

#include <stdlib.h>

/* Views whose phases are held at once, and lines in a task. */
enum { BATCH = 16, BAND = 16 };

typedef struct {
    hbip_projector base;
    hbip_shape grid;
    size_t views, detectors;
    hbip_shear *shears; /* First the views that read rows, then those that read columns. */
    size_t row_views;
    int threads;
    /* A workspace has the lines of a slice and of its result, then a slot for each view of a batch:
       its phases, its profile and its rays. */
    size_t lines_size, phases_size, slot_size, workspace_size;
    size_t shared_slices; /* So many go to one thread each, and the rest to all threads. */
    real *workspaces;
    double *slice_sums;
} parallel_beam;

/* The views of one slice that read it the same way. */
typedef struct {
    const parallel_beam *beam;
    const hbip_trip *trip;
    size_t z;
    int threads;
    bool columns;
    hbip_lines lines;
    real *values, *result, *slots;
    const hbip_shear *batch;
    size_t batch_size;
} sweep;

static size_t lines_in_band(const sweep *s, size_t band)
{
    return hbip_smaller(BAND, s->lines.count - band * BAND);
}

static void load_band(void *context, size_t band, int thread, double *sums)
{
    (void)thread, (void)sums;
    const sweep *s = context;
    const hbip_shape grid = s->beam->grid;
    const size_t first = band * BAND;
    const size_t count = lines_in_band(s, band);
    const size_t pitch = s->lines.pitch;
    if (s->trip->result)
        memset(s->result + first * pitch, 0, count * pitch * sizeof(real));
    if (!s->trip->volume)
        return;
    const real *slice = s->trip->volume + hbip_index(grid, s->z, 0, 0);
    for (size_t line = first; line < first + count; line++) {
        real *values = s->values + line * pitch;
        memset(values + s->lines.length, 0, (pitch - s->lines.length) * sizeof *values);
        if (!s->columns)
            memcpy(values, slice + line * grid.x, grid.x * sizeof *values);
    }
    if (s->columns)
        hbip_transpose(grid.y, count, slice + first, grid.x, HBIP_REPLACE,
                       s->values + first * pitch, pitch);
}

static void turn_view(void *context, size_t index, int thread, double *sums)
{
    (void)thread;
    const sweep *s = context;
    const parallel_beam *beam = s->beam;
    const hbip_shear *shear = &s->batch[index];
    real *phases = s->slots + index * beam->slot_size;
    /* The profile does not outlive the view, so one thread can keep to one. */
    real *profile = (s->threads > 1 ? phases : s->slots) + beam->phases_size;
    real *rays = profile + beam->phases_size;
    if (s->trip->volume)
        hbip_shear_project(shear, s->lines, s->values, phases, profile, beam->detectors, rays);
    const size_t first = (shear->view * beam->grid.z + s->z) * beam->detectors;
    sums[0] += hbip_trip_turn(s->trip, first, beam->detectors, rays);
    if (s->trip->result)
        hbip_shear_spread(shear, beam->detectors, rays, profile, phases);
}

static void collect_band(void *context, size_t band, int thread, double *sums)
{
    (void)thread, (void)sums;
    const sweep *s = context;
    hbip_shear_collect(s->batch_size, s->batch, s->slots, s->beam->slot_size, s->lines, band * BAND,
                       lines_in_band(s, band), s->result);
}

/* Rows come first, and columns add to them. */
static void store_band(void *context, size_t band, int thread, double *sums)
{
    (void)thread, (void)sums;
    const sweep *s = context;
    const hbip_shape grid = s->beam->grid;
    const size_t first = band * BAND;
    const size_t count = lines_in_band(s, band);
    const size_t pitch = s->lines.pitch;
    real *slice = s->trip->result + hbip_index(grid, s->z, 0, 0);
    if (s->columns)
        hbip_transpose(count, grid.y, s->result + first * pitch, pitch, HBIP_ADD, slice + first,
                       grid.x);
    else
        for (size_t y = first; y < first + count; y++)
            hbip_deliver(grid.x, s->result + y * pitch, s->trip->mode, slice + y * grid.x);
}

static double run_sweep(sweep *s, const hbip_shear *shears, size_t views)
{
    const size_t bands = hbip_round_up(s->lines.count, BAND) / BAND;
    double total = 0;
    hbip_for_tasks(bands, s->threads, load_band, s, 0, NULL);
    for (size_t done = 0; done < views; done += BATCH) {
        s->batch = shears + done;
        s->batch_size = hbip_smaller(BATCH, views - done);
        double sum = 0;
        hbip_for_tasks(s->batch_size, s->threads, turn_view, s, 1, &sum);
        total += sum;
        if (s->trip->result)
            hbip_for_tasks(bands, s->threads, collect_band, s, 0, NULL);
    }
    if (s->trip->result)
        hbip_for_tasks(bands, s->threads, store_band, s, 0, NULL);
    return total;
}

static void run_slice(sweep s, size_t z, int workspace)
{
    const parallel_beam *beam = s.beam;
    s.z = z;
    s.values = beam->workspaces + (size_t)workspace * beam->workspace_size + HBIP_LINE_STEP;
    s.result = s.values + beam->lines_size;
    s.slots = s.result + beam->lines_size;
    s.lines = hbip_lines_of(beam->grid, false);
    const double sum = run_sweep(&s, beam->shears, beam->row_views);
    s.columns = true;
    s.lines = hbip_lines_of(beam->grid, true);
    beam->slice_sums[z] =
        sum + run_sweep(&s, beam->shears + beam->row_views, beam->views - beam->row_views);
}

static void run_slice_alone(void *context, size_t z, int thread, double *sums)
{
    (void)sums;
    run_slice(*(const sweep *)context, z, thread);
}

static double run(hbip_projector *self, const hbip_trip *trip)
{
    const parallel_beam *beam = (parallel_beam *)self;
    sweep s = {.beam = beam, .trip = trip, .threads = 1};
    hbip_for_tasks(beam->shared_slices, beam->threads, run_slice_alone, &s, 0, NULL);
    s.threads = beam->threads;
    for (size_t z = beam->shared_slices; z < beam->grid.z; z++)
        run_slice(s, z, 0);
    double sum = 0;
    for (size_t z = 0; z < beam->grid.z; z++)
        sum += beam->slice_sums[z];
    return sum;
}

static void destroy(hbip_projector *self)
{
    parallel_beam *beam = (parallel_beam *)self;
    free(beam->shears);
    free(beam->workspaces);
    free(beam->slice_sums);
    free(beam);
}

static void plan_views(parallel_beam *beam, const hbip_scan *scan)
{
    size_t last = scan->views;
    for (size_t view = 0; view < scan->views; view++) {
        const hbip_shear shear = hbip_shear_of(scan, beam->grid, view);
        beam->shears[hbip_reads_columns(scan->angles[view]) ? --last : beam->row_views++] = shear;
        beam->phases_size = hbip_larger(beam->phases_size, HBIP_PHASES * shear.cells);
    }
}

static real *allocate_workspaces(parallel_beam *beam)
{
    const hbip_lines rows = hbip_lines_of(beam->grid, false);
    const hbip_lines columns = hbip_lines_of(beam->grid, true);
    const size_t threads = (size_t)beam->threads;
    beam->lines_size = hbip_larger(rows.count * rows.pitch, columns.count * columns.pitch);
    beam->slot_size = 2 * beam->phases_size + hbip_round_up(beam->detectors, HBIP_LINE_STEP);
    beam->workspace_size = hbip_scratch_stride(
        HBIP_LINE_STEP + 2 * beam->lines_size + BATCH * beam->slot_size, sizeof(real));
    beam->shared_slices = beam->grid.z / threads * threads;
    return hbip_allocate_zeroed((beam->shared_slices ? threads : 1) * beam->workspace_size,
                                sizeof(real));
}

hbip_projector *hbip_parallel_beam_create(const hbip_scan *scan, hbip_shape grid)
{
    parallel_beam *beam = malloc(sizeof *beam);
    if (!beam)
        return NULL;
    *beam = (parallel_beam){.base = {run, destroy},
                            .grid = grid,
                            .views = scan->views,
                            .detectors = scan->detectors,
                            .shears = hbip_allocate(scan->views, sizeof *beam->shears),
                            .threads = hbip_threads(),
                            .slice_sums = hbip_allocate(grid.z, sizeof *beam->slice_sums)};
    if (beam->shears && beam->slice_sums) {
        plan_views(beam, scan);
        beam->workspaces = allocate_workspaces(beam);
    }
    if (beam->workspaces)
        return &beam->base;
    destroy(&beam->base);
    return NULL;
}
