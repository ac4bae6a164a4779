#include "filter_bank.h"

#include "parallel.h"
#include "row_filters.h"

/* A chunk of a row is filtered along y and z, then x, and all that stays in the cache. */
enum { CHUNK = 192, VECTOR = 16, LINES = HBIP_FILTERS * HBIP_FILTERS };
/* The rows of a thread's scratch. */
enum { BANDS = LINES, UNWANTED = BANDS + HBIP_LEVEL_BANDS, ZEROS, SCRATCH_ROWS };

typedef struct {
    const hbip_level *level;
    const real *input;
    hbip_rewrite rewrite;
    real *result;
    hbip_taps taps[HBIP_AXES];
    bool paired;
    int row_of[HBIP_FILTERS][HBIP_FILTERS][HBIP_FILTERS]; /* A band's row, by order in z, y, x. */
    bool line_used[HBIP_FILTERS][HBIP_FILTERS];
    int planes; /* That a site depends on: 3, or 1 in a flat image. */
    size_t margin, stride, chunk_size;
    size_t strips, first_strip;
} level_pass;

typedef struct {
    const level_pass *pass;
    real *scratch;
    size_t start[HBIP_TAPS][HBIP_TAPS]; /* Of the neighbouring rows, by z and y. */
    size_t x, count;
} chunk;

HBIP_INLINE size_t whole_vectors(size_t count)
{
    return hbip_round_up(count, VECTOR);
}

static size_t margin_of(size_t dilation)
{
    return whole_vectors(2 * dilation);
}

size_t hbip_level_scratch(size_t dilation)
{
    return SCRATCH_ROWS * (CHUNK + 2 * margin_of(dilation));
}

/* The sample that tap 0, 1 or 2 reads from `position`. */
HBIP_INLINE size_t neighbour(const hbip_level *level, int axis, size_t position, int tap)
{
    const ptrdiff_t length = (ptrdiff_t)level->shape.along[axis];
    const ptrdiff_t index = (ptrdiff_t)position + (tap - 1) * (ptrdiff_t)level->dilation;
    if (index >= 0 && index < length)
        return (size_t)index;
    const ptrdiff_t period = level->bank->periodic ? length : 2 * length;
    const ptrdiff_t phase = (index % period + period) % period;
    return (size_t)(phase < length ? phase : period - 1 - phase);
}

HBIP_INLINE real *scratch_row(const chunk *c, int row)
{
    return c->scratch + (size_t)row * c->pass->stride + c->pass->margin;
}

/* Filtered along z and y. */
HBIP_INLINE real *line_of(const chunk *c, int z_order, int y_order)
{
    return scratch_row(c, HBIP_FILTERS * z_order + y_order);
}

HBIP_INLINE hbip_rows bands_of(const chunk *c, int z_order, int y_order, int instead)
{
    hbip_rows bands;
    for (int k = 0; k < HBIP_FILTERS; k++) {
        const int row = c->pass->row_of[z_order][y_order][k];
        bands.row[k] = scratch_row(c, row ? row : instead);
    }
    return bands;
}

/* Filters along y and z, from the volume into the lines or back, for `count` columns from `x`. */
HBIP_INLINE void exchange_columns(const chunk *c, bool paired, bool synthesis, size_t offset,
                                  size_t x, size_t count)
{
    const level_pass *pass = c->pass;
    const hbip_taps along_y = pass->taps[HBIP_Y], along_z = pass->taps[HBIP_Z];
    real *volume = (synthesis ? pass->result : (real *)pass->input) + x;
    hbip_rows rows[3], lines[3];
    for (int k = 0; k < 3; k++)
        for (int j = 0; j < 3; j++) {
            rows[k].row[j] = volume + c->start[k][j];
            lines[k].row[j] = line_of(c, j, k) + offset;
        }
    const hbip_rows flat = {{lines[0].row[0], lines[1].row[0], lines[2].row[0]}};
    if (pass->planes > 1 && synthesis)
        hbip_join_planes(count, along_y, along_z, paired, lines, rows);
    else if (pass->planes > 1)
        hbip_split_planes(count, along_y, along_z, paired, rows, lines);
    else if (synthesis)
        hbip_join_rows(count, along_y, paired, flat, rows[0]);
    else
        hbip_split_rows(count, along_y, paired, rows[0], flat);
}

/* The same for the chunk and the columns on either side, which may lie beyond a face. */
HBIP_INLINE void exchange(const chunk *c, bool paired, bool synthesis)
{
    const hbip_level *level = c->pass->level;
    const size_t d = level->dilation;
    const size_t before = d > c->x ? d - c->x : 0;
    const size_t end = hbip_smaller(c->count + 2 * d, level->shape.x + d - c->x);
    for (size_t i = 0, run = 0; i < c->count + 2 * d; i += run) {
        run = i == before ? end - before : 1;
        exchange_columns(c, paired, synthesis, i, neighbour(level, HBIP_X, c->x + i, 0), run);
    }
}

HBIP_INLINE void analyse_with(const chunk *c, bool paired)
{
    const level_pass *pass = c->pass;
    const size_t d = pass->level->dilation;
    exchange(c, paired, false);
    for (int z = 0; z < pass->planes; z++)
        for (int y = 0; y < HBIP_FILTERS; y++) {
            real *line = line_of(c, z, y);
            if (pass->line_used[z][y])
                hbip_split_rows(whole_vectors(c->count), pass->taps[HBIP_X], paired,
                                (hbip_rows){{line, line + d, line + 2 * d}},
                                bands_of(c, z, y, UNWANTED));
        }
}

HBIP_INLINE void synthesise_with(const chunk *c, bool paired)
{
    const level_pass *pass = c->pass;
    const size_t d = pass->level->dilation;
    const size_t width = whole_vectors(c->count + 2 * d);
    for (size_t b = 0; b < pass->level->bands && c->count < pass->chunk_size; b++)
        memset(scratch_row(c, BANDS + (int)b) + c->count, 0,
               (pass->chunk_size - c->count) * sizeof(real));
    for (int z = 0; z < pass->planes; z++)
        for (int y = 0; y < HBIP_FILTERS; y++)
            if (pass->line_used[z][y])
                hbip_join_along(width, pass->taps[HBIP_X], paired, bands_of(c, z, y, ZEROS), d,
                                line_of(c, z, y));
            else
                memset(line_of(c, z, y), 0, width * sizeof(real));
    exchange(c, paired, true);
}

HBIP_KERNEL static void analyse(const chunk *c)
{
    if (c->pass->paired)
        analyse_with(c, true);
    else
        analyse_with(c, false);
}

HBIP_KERNEL static void synthesise(const chunk *c)
{
    if (c->pass->paired)
        synthesise_with(c, true);
    else
        synthesise_with(c, false);
}

/* Of the rows that the next y needs, only one has not been touched lately. */
static void prefetch_next_row(const chunk *c)
{
    const level_pass *pass = c->pass;
    const size_t start = c->start[pass->planes - 1][HBIP_TAPS - 1] + pass->level->shape.x + c->x;
    if (start + c->count > hbip_voxels(pass->level->shape))
        return;
    for (size_t i = 0; i < c->count; i += VECTOR) {
        if (pass->input)
            __builtin_prefetch(pass->input + start + i, 0, 2);
        if (pass->result)
            __builtin_prefetch(pass->result + start + i, 1, 2);
    }
}

static double stream_row(chunk *c, size_t z, size_t y)
{
    const level_pass *pass = c->pass;
    const hbip_level *level = pass->level;
    for (int plane = 0; plane < pass->planes; plane++)
        for (int row = 0; row < HBIP_TAPS; row++)
            c->start[plane][row] = hbip_index(level->shape, neighbour(level, HBIP_Z, z, plane),
                                              neighbour(level, HBIP_Y, y, row), 0);
    double sum = 0;
    for (c->x = 0; c->x < level->shape.x; c->x += pass->chunk_size) {
        c->count = hbip_smaller(pass->chunk_size, level->shape.x - c->x);
        const hbip_block block = {.values = scratch_row(c, BANDS),
                                  .stride = pass->stride,
                                  .first_site = hbip_index(level->shape, z, y, c->x),
                                  .sites = c->count,
                                  .bands = level->bands};
        prefetch_next_row(c);
        if (pass->input)
            analyse(c);
        sum += pass->rewrite.apply(pass->rewrite.context, &block);
        if (pass->result)
            synthesise(c);
    }
    return sum;
}

static void stream_strip(void *context, size_t index, int thread, double *sums)
{
    const level_pass *pass = context;
    const hbip_level *level = pass->level;
    const size_t size = hbip_level_scratch(level->dilation);
    chunk c = {.pass = pass, .scratch = level->scratch + (size_t)thread * level->scratch_size};
    memset(c.scratch, 0, size * sizeof(real));
    const size_t strip = pass->first_strip + 2 * index;
    const size_t rows = level->shape.y;
    for (size_t z = 0; z < level->shape.z; z++)
        for (size_t y = rows * strip / pass->strips; y < rows * (strip + 1) / pass->strips; y++)
            sums[0] += stream_row(&c, z, y);
}

static void plan_filters(level_pass *pass)
{
    const hbip_level *level = pass->level;
    for (int axis = 0; axis < HBIP_AXES; axis++)
        for (int k = 0; k < HBIP_FILTERS; k++)
            for (int tap = 0; tap < HBIP_TAPS; tap++) {
                const real unit = k == 0 && tap == 1 ? 1 : 0;
                pass->taps[axis].at[k][tap] =
                    level->shape.along[axis] > 1 ? level->bank->taps[k][tap] : unit;
            }
    pass->paired = level->bank->paired && level->shape.y > 1 && level->shape.x > 1;
    for (size_t b = 0; b < level->bands; b++) {
        const int *order = level->band[b].order;
        pass->row_of[order[HBIP_Z]][order[HBIP_Y]][order[HBIP_X]] = BANDS + (int)b;
        pass->line_used[order[HBIP_Z]][order[HBIP_Y]] = true;
    }
}

double hbip_level_stream(const hbip_level *level, const real *input, hbip_rewrite rewrite,
                         real *result)
{
    level_pass pass = {.level = level, .input = input, .rewrite = rewrite, .result = result};
    plan_filters(&pass);
    const hbip_shape shape = level->shape;
    const size_t chunks = (shape.x + CHUNK - 1) / CHUNK;
    pass.planes = shape.z > 1 ? HBIP_TAPS : 1;
    pass.margin = margin_of(level->dilation);
    pass.chunk_size = whole_vectors((shape.x + chunks - 1) / chunks);
    pass.stride = pass.chunk_size + 2 * pass.margin;

    /* A strip of rows adds to the rims of its neighbours, so even strips run before odd ones. */
    const size_t height = hbip_larger(2 * level->dilation, shape.y >= 512 ? 16 : 8);
    const size_t pairs = hbip_larger(shape.y / (2 * height), 1);
    pass.strips = 2 * (pairs > 8   ? pairs / 4 * 4
                       : pairs > 2 ? pairs / 2 * 2
                                   : pairs); /* To share evenly. */
    double total = 0;
    for (pass.first_strip = 0; pass.first_strip < 2; pass.first_strip++) {
        double sum = 0;
        hbip_for_tasks(pass.strips / 2, level->threads, stream_strip, &pass, 1, &sum);
        total += sum;
    }
    return total;
}
