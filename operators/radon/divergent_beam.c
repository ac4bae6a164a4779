/* Shares a fan or cone beam among threads: by views on the way out, and by patches of the planes on
   the way back. A patch stays in the cache while it meets several views. */
#include "memory.h"
#include "parallel.h"
#include "shadow.h"
#include "transpose.h"

#include <stdlib.h>

enum { MOST_VIEWS_AT_ONCE = 8, TASKS_PER_THREAD = 4 };
/* A fan's planes move one at a time if they are few, and otherwise in passes of several vectors. */
enum { FEW_PLANES = 6, MOST_PLANES_AT_ONCE = 64 };

typedef struct {
    real cosine, sine;
} direction;

typedef struct {
    hbip_projector base;
    const hbip_shadow_kernels *kernels;
    hbip_shadow_layout layout; /* The scan's angles are gone. */
    direction *directions;
    size_t pass_rows;
    size_t patches_across, patches, views_at_once;
    size_t patch_size, view_size, sheet_size, workspace_size;
    real *columns, *views;
    real *workspaces; /* For each thread: one view in the data's layout, and a shadow's scratch. */
    int threads;
} divergent_beam;

/* Some planes of a fan, or all of a cone. */
typedef struct {
    const divergent_beam *beam;
    const hbip_trip *trip;
    size_t first_row, rows, planes;
} pass;

static real *columns_of(const divergent_beam *beam, size_t slot)
{
    return beam->columns + HBIP_SLACK + slot * beam->patch_size;
}

static real *view_of(const divergent_beam *beam, size_t index)
{
    return beam->views + HBIP_SLACK + index * beam->view_size;
}

static real *sheet_of(const divergent_beam *beam, int thread)
{
    return beam->workspaces + (size_t)thread * beam->workspace_size;
}

static hbip_patch patch_of(const divergent_beam *beam, size_t index)
{
    const hbip_shadow_layout *layout = &beam->layout;
    const size_t x = index % beam->patches_across * layout->patch_width;
    const size_t y = index / beam->patches_across * HBIP_PATCH_HEIGHT;
    return (hbip_patch){x, y, hbip_smaller(layout->patch_width, layout->grid.x - x),
                        hbip_smaller(HBIP_PATCH_HEIGHT, layout->grid.y - y)};
}

static hbip_shadow shadow_of(const divergent_beam *beam, int thread)
{
    return (hbip_shadow){.layout = &beam->layout,
                         .scratch = sheet_of(beam, thread) + beam->sheet_size};
}

static const hbip_shadow *facing(const divergent_beam *beam, size_t view, hbip_shadow *shadow)
{
    shadow->cosine = beam->directions[view].cosine;
    shadow->sine = beam->directions[view].sine;
    shadow->view = view_of(beam, view);
    return shadow;
}

static void clear_columns(const divergent_beam *beam, real *columns)
{
    memset(columns, 0, beam->patch_size * sizeof *columns);
}

static void load_patch(void *context, size_t index, int thread, double *sums)
{
    (void)thread, (void)sums;
    const pass *p = context;
    const hbip_shadow_layout *layout = &p->beam->layout;
    const hbip_patch patch = patch_of(p->beam, index);
    real *columns = columns_of(p->beam, index);
    clear_columns(p->beam, columns);
    for (size_t y = 0; y < patch.height; y++)
        hbip_transpose(
            p->planes, patch.width,
            p->trip->volume + hbip_index(layout->grid, p->first_row, patch.y + y, patch.x),
            layout->grid.y * layout->grid.x, HBIP_REPLACE,
            columns + y * layout->patch_width * layout->column_pitch, layout->column_pitch);
}

static void project_views(void *context, size_t task, int thread, double *sums)
{
    (void)sums;
    const divergent_beam *beam = ((const pass *)context)->beam;
    const size_t first = task * beam->views_at_once;
    const size_t end = hbip_smaller(first + beam->views_at_once, beam->layout.scan.views);
    memset(view_of(beam, first), 0, (end - first) * beam->view_size * sizeof(real));
    hbip_shadow shadow = shadow_of(beam, thread);
    for (size_t patch = 0; patch < beam->patches; patch++) {
        shadow.patch = patch_of(beam, patch);
        shadow.columns = columns_of(beam, patch);
        for (size_t view = first; view < end; view++)
            beam->kernels->project(facing(beam, view, &shadow));
    }
    for (size_t view = first; view < end; view++)
        beam->kernels->finish(facing(beam, view, &shadow));
}

HBIP_KERNEL static void lengthen(hbip_scan scan, size_t row, real *rays)
{
    for (int j = 0; j < (int)scan.detectors; j++)
        rays[j] *= hbip_obliquity(&scan, row, j);
}

/* A fan's planes match its rows, and so gain no blur. */
static void sharpen_across_rows(const hbip_shadow_layout *layout, real *rays)
{
    for (size_t d = 0; layout->scan.beam == HBIP_CONE_BEAM && d < layout->scan.detectors; d++)
        hbip_sharpen(layout->scan.rows, rays + d * layout->ray_pitch);
}

static void turn_view(void *context, size_t index, int thread, double *sums)
{
    const pass *p = context;
    const hbip_trip *trip = p->trip;
    const hbip_scan *scan = &p->beam->layout.scan;
    const size_t pitch = p->beam->layout.ray_pitch;
    const size_t detectors = scan->detectors;
    real *sheet = sheet_of(p->beam, thread);
    real *view = view_of(p->beam, index);
    real *seen = view + p->beam->layout.margin * pitch;
    if (trip->volume) {
        sharpen_across_rows(&p->beam->layout, seen);
        hbip_transpose(detectors, p->rows, seen, pitch, HBIP_REPLACE, sheet, detectors);
    }
    for (size_t i = 0; i < p->rows; i++) {
        const size_t row = p->first_row + i;
        real *rays = sheet + i * detectors;
        if (trip->volume)
            lengthen(*scan, row, rays);
        sums[0] += hbip_trip_turn(trip, (index * scan->rows + row) * detectors, detectors, rays);
        if (!trip->feldkamp)
            lengthen(*scan, row, rays);
    }
    if (!trip->result)
        return;
    memset(view, 0, p->beam->view_size * sizeof *view);
    hbip_transpose(p->rows, detectors, sheet, detectors, HBIP_REPLACE, seen, pitch);
    if (!trip->feldkamp)
        sharpen_across_rows(&p->beam->layout, seen);
}

static void collect_patch(void *context, size_t index, int thread, double *sums)
{
    (void)sums;
    const pass *p = context;
    const divergent_beam *beam = p->beam;
    const hbip_shadow_layout *layout = &beam->layout;
    hbip_shadow shadow = shadow_of(beam, thread);
    const hbip_patch patch = shadow.patch = patch_of(beam, index);
    /* A cone magnifies along z too, which squares the magnification already. */
    shadow.squared = p->trip->feldkamp && layout->scan.beam == HBIP_FAN_BEAM;
    shadow.columns = columns_of(beam, (size_t)thread);
    clear_columns(beam, shadow.columns);
    for (size_t view = 0; view < layout->scan.views; view++)
        beam->kernels->collect(facing(beam, view, &shadow));
    for (size_t y = 0; y < patch.height; y++)
        hbip_transpose(
            patch.width, p->planes, shadow.columns + y * layout->patch_width * layout->column_pitch,
            layout->column_pitch, p->trip->mode,
            p->trip->result + hbip_index(layout->grid, p->first_row, patch.y + y, patch.x),
            layout->grid.y * layout->grid.x);
}

static size_t parts(size_t whole, size_t part)
{
    return (whole + part - 1) / part;
}

static double run(hbip_projector *self, const hbip_trip *trip)
{
    const divergent_beam *beam = (divergent_beam *)self;
    const hbip_scan *scan = &beam->layout.scan;
    double total = 0;
    for (pass p = {.beam = beam, .trip = trip}; p.first_row < scan->rows; p.first_row += p.rows) {
        p.rows = hbip_smaller(beam->pass_rows, scan->rows - p.first_row);
        p.planes = scan->beam == HBIP_CONE_BEAM ? beam->layout.grid.z : p.rows;
        if (trip->volume) {
            hbip_for_tasks(beam->patches, beam->threads, load_patch, &p, 0, NULL);
            hbip_for_tasks(parts(scan->views, beam->views_at_once), beam->threads, project_views,
                           &p, 0, NULL);
        }
        double sum = 0;
        hbip_for_tasks(scan->views, beam->threads, turn_view, &p, 1, &sum);
        total += sum;
        if (trip->result)
            hbip_for_tasks(beam->patches, beam->threads, collect_patch, &p, 0, NULL);
    }
    return total;
}

static void destroy(hbip_projector *self)
{
    divergent_beam *beam = (divergent_beam *)self;
    free(beam->workspaces);
    free(beam->directions);
    free(beam->columns);
    free(beam->views);
    free(beam);
}

static size_t rows_at_once(const hbip_scan *scan)
{
    if (scan->beam == HBIP_CONE_BEAM)
        return scan->rows;
    if (scan->rows <= FEW_PLANES)
        return 1;
    const size_t passes = parts(scan->rows, MOST_PLANES_AT_ONCE);
    return hbip_round_up(parts(scan->rows, passes), HBIP_MOST_LANES);
}

static hbip_shadow_layout layout_of(const hbip_scan *scan, hbip_shape grid)
{
    const double nearness = hbip_grid_radius(grid) / scan->source_axis;
    const double widest = 1 / ((1 - nearness) * sqrt(1 - nearness * nearness));
    const bool cone = scan->beam == HBIP_CONE_BEAM;
    const bool plane = !cone && rows_at_once(scan) == 1;
    const size_t pitch = plane ? 1 : hbip_round_up(rows_at_once(scan), HBIP_MOST_LANES);
    hbip_shadow_layout layout = {
        .scan = *scan,
        .grid = grid,
        .patch_width = plane ? HBIP_PLANE_PATCH_WIDTH : HBIP_MOST_LANES,
        .column_pitch = cone ? hbip_round_up(grid.z, HBIP_MOST_LANES) + HBIP_SLACK : pitch,
        .ray_pitch = pitch,
        .margin = hbip_smaller((size_t)widest + 3, HBIP_MOST_TAPS)};
    _Static_assert(HBIP_MOST_LANES + HBIP_SLACK <= HBIP_EXTRA_PLANES, "as radon.h promises");
    layout.scan.angles = NULL;
    return layout;
}

static void plan_work(divergent_beam *beam)
{
    const hbip_shadow_layout *layout = &beam->layout;
    const hbip_scan *scan = &layout->scan;
    const bool plane = layout->ray_pitch == 1;
    const size_t share = parts(scan->views, TASKS_PER_THREAD * (size_t)beam->threads);
    beam->pass_rows = rows_at_once(scan);
    beam->views_at_once = plane ? 1 : hbip_smaller(share, MOST_VIEWS_AT_ONCE);
    beam->patches_across = parts(layout->grid.x, layout->patch_width);
    beam->patches = beam->patches_across * parts(layout->grid.y, HBIP_PATCH_HEIGHT);
    beam->patch_size = HBIP_PATCH_HEIGHT * layout->patch_width * layout->column_pitch;
    beam->view_size = (scan->detectors + 2 * layout->margin) * layout->ray_pitch;
    beam->sheet_size = hbip_round_up(beam->pass_rows * scan->detectors, HBIP_MOST_LANES);
    const size_t scratch = plane ? HBIP_BIN_VALUES * beam->view_size
                                 : HBIP_SLACK + HBIP_MOST_LANES * (layout->ray_pitch + HBIP_SLACK);
    beam->workspace_size = hbip_scratch_stride(beam->sheet_size + scratch, sizeof(real));
}

hbip_projector *hbip_divergent_beam_with(const hbip_shadow_kernels *kernels, const hbip_scan *scan,
                                         hbip_shape grid)
{
    divergent_beam *beam = malloc(sizeof *beam);
    if (!beam)
        return NULL;
    *beam = (divergent_beam){.base = {run, destroy},
                             .kernels = kernels,
                             .layout = layout_of(scan, grid),
                             .threads = hbip_threads()};
    plan_work(beam);
    const size_t threads = (size_t)beam->threads;
    const size_t slots = hbip_larger(beam->patches, threads);
    beam->directions = hbip_allocate(scan->views, sizeof *beam->directions);
    beam->columns = hbip_allocate_zeroed(HBIP_SLACK + slots * beam->patch_size, sizeof(real));
    beam->views =
        hbip_allocate_zeroed(scan->views * beam->view_size + 2 * HBIP_SLACK, sizeof(real));
    beam->workspaces = hbip_allocate_zeroed(threads * beam->workspace_size, sizeof(real));
    if (!beam->directions || !beam->columns || !beam->views || !beam->workspaces) {
        destroy(&beam->base);
        return NULL;
    }
    for (size_t view = 0; view < scan->views; view++)
        beam->directions[view] =
            (direction){(real)cos(scan->angles[view]), (real)sin(scan->angles[view])};
    return &beam->base;
}

hbip_projector *hbip_divergent_beam_create(const hbip_scan *scan, hbip_shape grid)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return hbip_divergent_beam_with(&hbip_shadow_avx512, scan, grid);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return hbip_divergent_beam_with(&hbip_shadow_avx2, scan, grid);
#endif
    return hbip_divergent_beam_with(&hbip_shadow_baseline, scan, grid);
}
