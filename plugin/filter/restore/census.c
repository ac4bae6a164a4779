#include "census.h"

#include "crop.h"
#include "memory.h"
#include "real.h"

#include <stdlib.h>
#include <string.h>

/* Pixels in one read, and in a run whose mean tells how dark a place is. */
enum { BAND_PIXELS = 1 << 18, RUN = 32 };

/* About one of the values, so that they are exactly 0 for a constant image. */
typedef struct {
    double count, origin, sum, squares;
} moments;

HBIP_INLINE void add(moments *total, const float *values, size_t count)
{
    for (size_t i = 0; i < count && total->count == 0; i++)
        if (isfinite(values[i])) {
            total->origin = values[i];
            break;
        }
    const double origin = total->origin;
    double present = 0, sum = 0, squares = 0;
#pragma omp simd reduction(+ : present, sum, squares)
    for (size_t i = 0; i < count; i++) {
        const double difference = isfinite(values[i]) ? values[i] - origin : 0;
        present += isfinite(values[i]) ? 1 : 0;
        sum += difference;
        squares += difference * difference;
    }
    *total = (moments){total->count + present, origin, total->sum + sum, total->squares + squares};
}

static hbip_summary summary_of(moments m)
{
    if (m.count == 0)
        return (hbip_summary){0};
    const double shift = m.sum / m.count;
    return (hbip_summary){(size_t)m.count, m.origin + shift,
                          sqrt(fmax(m.squares / m.count - shift * shift, 0))};
}

typedef struct {
    const hbip_source *source;
    size_t channel, frame;
    hbip_census *census;
    hbip_crop_grid grid;
    size_t band_rows;
    float *band;
    moments volume, *cells;
    hbip_crop_candidate *candidates;
    double least, most; /* The means at the darkest and the brightest place. */
} tally;

static bool covers(const tally *t, int axis, size_t cell, size_t position)
{
    return position - hbip_crop_start(&t->grid, axis, cell) < t->grid.crop.inner.along[axis];
}

HBIP_INLINE void add_to_cells(tally *t, const float *row, size_t z, size_t y)
{
    const hbip_shape counts = t->grid.counts;
    for (size_t k = 0; k < counts.z; k++)
        for (size_t j = 0; covers(t, HBIP_Z, k, z) && j < counts.y; j++)
            for (size_t i = 0; covers(t, HBIP_Y, j, y) && i < counts.x; i++)
                add(&t->cells[hbip_index(counts, k, j, i)],
                    row + hbip_crop_start(&t->grid, HBIP_X, i), t->grid.crop.inner.x);
}

/* Blanks constant runs: padding and saturation say nothing about the noise or the specimen. */
HBIP_INLINE void find_extremes(tally *t, float *row, size_t z, size_t y)
{
    const size_t width = t->grid.crop.outer.x;
    for (size_t x = 0; x < width; x += RUN) {
        moments run = {0};
        add(&run, row + x, hbip_smaller(RUN, width - x));
        for (size_t i = 0; run.squares == 0 && run.count == RUN && i < RUN; i++)
            row[x + i] = NAN;
        if (run.squares == 0)
            continue;
        const double mean = run.origin + run.sum / run.count;
        const hbip_place here = {t->frame, {{z, y, x + RUN / 2}}};
        if (mean < t->least) {
            t->least = mean;
            t->census->darkest = here;
        }
        if (mean > t->most) {
            t->most = mean;
            t->census->brightest = here;
        }
    }
}

HBIP_KERNEL static void add_row(tally *t, float *row, size_t z, size_t y)
{
    add(&t->volume, row, t->grid.crop.outer.x);
    find_extremes(t, row, z, y);
    add_to_cells(t, row, z, y);
}

static hbip_status read_plane(tally *t, size_t z, hbip_error *error)
{
    const hbip_shape field = t->grid.crop.outer;
    hbip_status status = HBIP_OK;
    for (size_t y = 0; !status && y < field.y; y += t->band_rows) {
        const size_t rows = hbip_smaller(t->band_rows, field.y - y);
        const hbip_box box = {t->frame, t->channel, z, y, 0, 1, rows, field.x};
        status = t->source->read(t->source->user, box, t->band, error);
        for (size_t j = 0; !status && j < rows; j++)
            add_row(t, t->band + j * field.x, z, y + j);
    }
    return status;
}

static void close_frame(tally *t)
{
    hbip_census *census = t->census;
    const hbip_summary summary = summary_of(t->volume);
    const size_t cells = hbip_voxels(t->grid.counts);
    census->missing += hbip_voxels(t->grid.crop.outer) - summary.count;
    if (t->frame == 0 || summary.deviation > census->summary.deviation) {
        for (size_t i = 0; i < cells; i++)
            t->candidates[i] = hbip_crop_rate(&t->grid, i, summary_of(t->cells[i]));
        census->frame = t->frame;
        census->summary = summary;
        census->crop.corner = hbip_crop_typical(t->candidates, cells);
    }
    t->volume = (moments){0};
    memset(t->cells, 0, cells * sizeof *t->cells);
}

static hbip_status read_all(tally *t, hbip_context *context, hbip_error *error)
{
    const hbip_geometry *g = &t->source->geometry;
    const size_t planes = g->frames * g->depth;
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < planes; i++) {
        t->frame = i / g->depth;
        status = hbip_progress(context, "surveying", (double)i / (double)planes);
        if (!status)
            status = read_plane(t, i % g->depth, error);
        if (!status && (i + 1) % g->depth == 0)
            close_frame(t);
    }
    return status;
}

hbip_status hbip_census_take(const hbip_source *source, size_t channel, hbip_census *census,
                             hbip_context *context, hbip_error *error)
{
    const hbip_shape field = hbip_volume_shape(&source->geometry);
    tally t = {source,
               channel,
               .census = census,
               .grid = hbip_crop_grid_of(field),
               .band_rows = hbip_larger(BAND_PIXELS / field.x, 1),
               .least = INFINITY,
               .most = -INFINITY};
    *census = (hbip_census){.crop = t.grid.crop};
    t.band = hbip_allocate(t.band_rows * field.x, sizeof *t.band);
    t.cells = hbip_allocate_zeroed(hbip_voxels(t.grid.counts), sizeof *t.cells);
    t.candidates = hbip_allocate(hbip_voxels(t.grid.counts), sizeof *t.candidates);
    const hbip_status status = t.band && t.cells && t.candidates ? read_all(&t, context, error)
                                                                 : hbip_out_of_memory(error);
    free(t.band);
    free(t.cells);
    free(t.candidates);
    return status;
}
