#include "filter_bank.h"

#include "parallel.h"

/* A chunk of a row is filtered along y, then z, then x, and all that stays in the cache. */
enum { CHUNK = 192, VECTOR = 16, LINES = HBIP_FILTERS * HBIP_FILTERS };
/* The rows of a thread's scratch. */
enum {
    AFTER_Y = 0,
    AFTER_Z = AFTER_Y + LINES,
    BANDS = AFTER_Z + LINES,
    UNWANTED = BANDS + HBIP_LEVEL_BANDS,
    ZEROS,
    SCRATCH_ROWS
};

typedef struct {
    real at[3][3];
} matrix;

typedef struct {
    real *row[3];
} triple;

typedef struct {
    const hbip_level *level;
    const real *input;
    hbip_rewrite rewrite;
    real *result;
    matrix analysis[HBIP_AXES], synthesis[HBIP_AXES];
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

/* Rows may coincide, where a face mirrors one onto another or where outputs are unwanted. */
HBIP_INLINE void mix_rows(size_t count, const matrix *weights, const triple *from,
                          hbip_output_mode mode, const triple *to)
{
    const matrix m = *weights;
    const triple in = *from;
    const triple out = *to;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const real a = in.row[0][i];
        const real b = in.row[1][i];
        const real c = in.row[2][i];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            const real sum = m.at[k][0] * a + m.at[k][1] * b + m.at[k][2] * c;
            out.row[k][i] = mode == HBIP_ADD ? out.row[k][i] + sum : sum;
        }
    }
}

HBIP_KERNEL static void mix(size_t count, const matrix *weights, const triple *from,
                            const triple *to)
{
    mix_rows(count, weights, from, HBIP_REPLACE, to);
}

HBIP_KERNEL static void mix_onto(size_t count, const matrix *weights, const triple *from,
                                 const triple *to)
{
    mix_rows(count, weights, from, HBIP_ADD, to);
}

/* The adjoint of filtering one line along x into three bands. */
HBIP_KERNEL static void merge(size_t count, const matrix *weights, const triple *bands,
                              size_t dilation, real *line)
{
    const matrix m = *weights;
    const real *shifted[HBIP_FILTERS][HBIP_TAPS];
    for (int k = 0; k < HBIP_FILTERS; k++)
        for (int tap = 0; tap < HBIP_TAPS; tap++)
            shifted[k][tap] = bands->row[k] - (size_t)tap * dilation;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        real sum = 0;
#pragma GCC unroll 3
        for (int k = 0; k < HBIP_FILTERS; k++)
            sum += m.at[k][0] * shifted[k][0][i] + m.at[k][1] * shifted[k][1][i] +
                   m.at[k][2] * shifted[k][2][i];
        line[i] = sum;
    }
}

static size_t whole_vectors(size_t count)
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
static size_t neighbour(const hbip_level *level, int axis, size_t position, int tap)
{
    const ptrdiff_t length = (ptrdiff_t)level->shape.along[axis];
    const ptrdiff_t index = (ptrdiff_t)position + (tap - 1) * (ptrdiff_t)level->dilation;
    if (index >= 0 && index < length)
        return (size_t)index;
    const ptrdiff_t period = level->bank->periodic ? length : 2 * length;
    const ptrdiff_t phase = (index % period + period) % period;
    return (size_t)(phase < length ? phase : period - 1 - phase);
}

static real *scratch_row(const chunk *c, int row)
{
    return c->scratch + (size_t)row * c->pass->stride + c->pass->margin;
}

static triple scratch_rows(const chunk *c, int first, int step, size_t offset)
{
    return (triple){{scratch_row(c, first) + offset, scratch_row(c, first + step) + offset,
                     scratch_row(c, first + 2 * step) + offset}};
}

static real *line_of(const chunk *c, int z_order, int y_order)
{
    return scratch_row(c, (c->pass->planes == 1 ? AFTER_Y : AFTER_Z) + 3 * z_order + y_order);
}

static triple bands_of(const chunk *c, int z_order, int y_order, int instead)
{
    triple bands;
    for (int k = 0; k < HBIP_FILTERS; k++) {
        const int row = c->pass->row_of[z_order][y_order][k];
        bands.row[k] = scratch_row(c, row ? row : instead);
    }
    return bands;
}

/* Filters along y, from the volume into scratch or back, for `count` columns from `x`. */
static void exchange_columns(const chunk *c, bool synthesis, size_t offset, size_t x, size_t count)
{
    const level_pass *pass = c->pass;
    real *volume = synthesis ? pass->result : (real *)pass->input;
    for (int plane = 0; plane < pass->planes; plane++) {
        const size_t *start = c->start[plane];
        const triple rows = {{volume + start[0] + x, volume + start[1] + x, volume + start[2] + x}};
        const triple own = scratch_rows(c, AFTER_Y + 3 * plane, 1, offset);
        if (synthesis)
            mix_onto(count, &pass->synthesis[HBIP_Y], &own, &rows);
        else
            mix(count, &pass->analysis[HBIP_Y], &rows, &own);
    }
}

/* The same for the chunk and the columns on either side, which may lie beyond a face. */
static void exchange(const chunk *c, bool synthesis)
{
    const hbip_level *level = c->pass->level;
    const size_t d = level->dilation;
    const size_t before = d > c->x ? d - c->x : 0;
    const size_t end = hbip_smaller(c->count + 2 * d, level->shape.x + d - c->x);
    for (size_t i = 0; i < before; i++)
        exchange_columns(c, synthesis, i, neighbour(level, HBIP_X, c->x + i, 0), 1);
    exchange_columns(c, synthesis, before, c->x + before - d, end - before);
    for (size_t i = end; i < c->count + 2 * d; i++)
        exchange_columns(c, synthesis, i, neighbour(level, HBIP_X, c->x + i, 0), 1);
}

static void analyse(const chunk *c)
{
    const level_pass *pass = c->pass;
    const size_t d = pass->level->dilation;
    exchange(c, false);
    for (int y = 0; y < HBIP_FILTERS && pass->planes > 1; y++) {
        const triple from = scratch_rows(c, AFTER_Y + y, 3, 0);
        const triple to = scratch_rows(c, AFTER_Z + y, 3, 0);
        mix(whole_vectors(c->count + 2 * d), &pass->analysis[HBIP_Z], &from, &to);
    }
    for (int z = 0; z < pass->planes; z++)
        for (int y = 0; y < HBIP_FILTERS; y++) {
            if (!pass->line_used[z][y])
                continue;
            real *line = line_of(c, z, y);
            const triple from = {{line, line + d, line + 2 * d}};
            const triple to = bands_of(c, z, y, UNWANTED);
            mix(whole_vectors(c->count), &pass->analysis[HBIP_X], &from, &to);
        }
}

static void synthesise(const chunk *c)
{
    const level_pass *pass = c->pass;
    const size_t d = pass->level->dilation;
    const size_t width = whole_vectors(c->count + 2 * d);
    for (size_t b = 0; b < pass->level->bands && c->count < pass->chunk_size; b++)
        memset(scratch_row(c, BANDS + (int)b) + c->count, 0,
               (pass->chunk_size - c->count) * sizeof(real));
    for (int z = 0; z < pass->planes; z++)
        for (int y = 0; y < HBIP_FILTERS; y++) {
            const triple bands = bands_of(c, z, y, ZEROS);
            if (pass->line_used[z][y])
                merge(width, &pass->analysis[HBIP_X], &bands, d, line_of(c, z, y));
            else
                memset(line_of(c, z, y), 0, width * sizeof(real));
        }
    for (int y = 0; y < HBIP_FILTERS && pass->planes > 1; y++) {
        const triple from = scratch_rows(c, AFTER_Z + y, 3, 0);
        const triple to = scratch_rows(c, AFTER_Y + y, 3, 0);
        mix(width, &pass->synthesis[HBIP_Z], &from, &to);
    }
    exchange(c, true);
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
                const real weight = level->shape.along[axis] > 1 ? level->bank->taps[k][tap] : unit;
                pass->analysis[axis].at[k][tap] = pass->synthesis[axis].at[tap][k] = weight;
            }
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
    pass.strips = 2 * hbip_larger(shape.y / (2 * height), 1);
    double total = 0;
    for (pass.first_strip = 0; pass.first_strip < 2; pass.first_strip++) {
        double sum = 0;
        hbip_for_tasks(pass.strips / 2, level->threads, stream_strip, &pass, 1, &sum);
        total += sum;
    }
    return total;
}
