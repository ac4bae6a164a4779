#include "steering.h"

#include "symmetric.h"

#include <stdlib.h>

/* Directions change slowly, so they are kept for cells of two sites along each axis. A row of cells
   holds one array for each entry of a triangle, and one for the relief. */
enum { XX, YX, YY, ZX, ZY, ZZ, TRIANGLE, RELIEF = TRIANGLE, ENTRIES };
/* Entries lie between -1 and 1, and a byte holds them to within half a degree of direction. */
enum { ONE = INT8_MAX };

/* Added to T, so that rounding cannot make it indefinite. */
static const real least_eigenvalue = (real)1e-5;

struct hbip_steering {
    hbip_shape grid, cells;
    size_t axes;             /* That have a slope. */
    size_t band[HBIP_AXES];  /* Of each slope, x first. */
    real y_weight, z_weight; /* Of the second and third slope; 0 if there is none. */
    int8_t entries[];        /* Of T's Cholesky factor. */
};

typedef struct {
    hbip_steering *self;
    const hbip_steering_style *style;
    real *tensor, *spare; /* J, laid out as the triangles are. */
} lesson;

static size_t row_of_cells(const hbip_steering *self, size_t site)
{
    const size_t row = site / self->grid.x;
    return row / self->grid.y / 2 * self->cells.y + row % self->grid.y / 2;
}

/* Where a block starts in the first array of its row of cells. */
static size_t first_entry(const hbip_steering *self, const hbip_block *block, size_t arrays)
{
    return row_of_cells(self, block->first_site) * arrays * self->cells.x +
           block->first_site % self->grid.x / 2;
}

static real *slopes(const hbip_steering *self, const hbip_block *block, size_t axis)
{
    return block->values + self->band[axis] * block->stride;
}

static void find_slopes(hbip_steering *self, const hbip_operator *frame)
{
    for (int axis = HBIP_X; axis >= 0; axis--)
        for (size_t b = 0; frame->band && b < frame->bands; b++) {
            const int *order = frame->band[b].order;
            if (frame->band[b].level == 0 && order[axis] == 1 &&
                order[0] + order[1] + order[2] == 1)
                self->band[self->axes++] = b;
        }
}

HBIP_KERNEL static void add_pairs(size_t sites, const real *a, const real *b, real *restrict sums)
{
    for (size_t i = 0; i < sites / 2; i++)
        sums[i] += a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
    if (sites % 2)
        sums[sites / 2] += 2 * a[sites - 1] * b[sites - 1];
}

static double add_products(const void *context, const hbip_block *block)
{
    const lesson *l = context;
    const hbip_steering *self = l->self;
    real *sums = l->tensor + first_entry(self, block, TRIANGLE);
    for (size_t row = 0; row < self->axes && block->first_band == 0; row++)
        for (size_t column = 0; column <= row; column++, sums += self->cells.x)
            add_pairs(block->sites, slopes(self, block, row), slopes(self, block, column), sums);
    return 0;
}

HBIP_KERNEL static void blend(size_t count, const real *before, const real *at, const real *after,
                              real *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (before[i] + 2 * at[i] + after[i]) / 4;
}

typedef struct {
    const lesson *lesson;
    int axis;
} blur_pass;

/* One row of cells, by [1 2 1] / 4, from the tensor to the spare. */
static void blur_row(void *context, size_t row, int thread, double *sums)
{
    (void)thread;
    (void)sums;
    const blur_pass *pass = context;
    const hbip_shape cells = pass->lesson->self->cells;
    const size_t n = cells.x, size = TRIANGLE * n;
    const real *at = pass->lesson->tensor + row * size;
    real *to = pass->lesson->spare + row * size;
    if (pass->axis != HBIP_X) {
        const size_t step = pass->axis == HBIP_Y ? size : size * cells.y;
        const size_t place = pass->axis == HBIP_Y ? row % cells.y : row / cells.y;
        blend(size, place > 0 ? at - step : at, at,
              place + 1 < cells.along[pass->axis] ? at + step : at, to);
        return;
    }
    blend(size - 2, at, at + 1, at + 2, to + 1);
    for (size_t first = 0, last = n - 1; first < size; first += n, last += n) {
        to[first] = (3 * at[first] + at[first + 1]) / 4;
        to[last] = (3 * at[last] + at[last - 1]) / 4;
    }
}

static void pool(lesson *l)
{
    const hbip_shape cells = l->self->cells;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        /* Slices lie further apart than pixels. */
        const int blurs = axis == HBIP_Z ? 1 : l->style->pooling;
        for (int k = 0; k < blurs && cells.along[axis] > 1; k++) {
            hbip_for_tasks(cells.z * cells.y, hbip_threads(), blur_row, &(blur_pass){l, axis}, 0,
                           NULL);
            *l = (lesson){l->self, l->style, l->spare, l->tensor};
        }
    }
}

HBIP_INLINE int8_t to_byte(real x)
{
    return (int8_t)((int)(x * ONE + ONE + (real)0.5) - ONE);
}

HBIP_INLINE void factorise_with(const lesson *l, bool sharp, size_t row)
{
    const hbip_steering *self = l->self;
    const size_t n = self->cells.x;
    const real *restrict j = l->tensor + row * TRIANGLE * n;
    int8_t *restrict entries = l->self->entries + row * ENTRIES * n;
    const double cell = 2 * (self->grid.y > 1 ? 2 : 1) * (self->grid.z > 1 ? 2 : 1);
    const real flat = (real)(cell * l->style->edge * l->style->edge);
    const real spread = (real)l->style->spread, relief = (real)l->style->relief;
    const real v = self->y_weight, w = self->z_weight, has_z = w > 0 ? 1 : 0;
    HBIP_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const hbip_symmetric m = {j[XX * n + i],     v * j[YX * n + i],     v * v * j[YY * n + i],
                                  w * j[ZX * n + i], w * v * j[ZY * n + i], w * w * j[ZZ * n + i]};
        const real trace = m.xx + m.yy + m.zz;
        hbip_symmetric t =
            hbip_symmetric_inverse(hbip_symmetric_affine(m, 1 / (spread * (flat + trace)), 1));
        if (sharp)
            t = hbip_symmetric_square(hbip_symmetric_square(t));
        t.zz *= has_z;
        const real structure = (sharp ? t.xx + t.yy + t.zz : 1) * trace / (flat + trace);
        const hbip_symmetric f =
            hbip_symmetric_cholesky(hbip_symmetric_affine(t, 1, least_eigenvalue));
        entries[XX * n + i] = to_byte(f.xx);
        entries[YX * n + i] = to_byte(f.yx);
        entries[YY * n + i] = to_byte(f.yy);
        entries[ZX * n + i] = to_byte(f.zx);
        entries[ZY * n + i] = to_byte(f.zy);
        entries[ZZ * n + i] = to_byte(f.zz);
        entries[RELIEF * n + i] = to_byte(1 / (1 + relief * structure));
    }
}

HBIP_KERNEL static void factorise(const lesson *l, size_t row)
{
    if (l->style->sharp)
        factorise_with(l, true, row);
    else
        factorise_with(l, false, row);
}

static void factorise_row(void *context, size_t row, int thread, double *sums)
{
    (void)thread;
    (void)sums;
    factorise(context, row);
}

hbip_status hbip_steering_learn(hbip_operator *frame, const hbip_steering_style *style,
                                real *scratch, hbip_steering **result, hbip_error *error)
{
    const hbip_shape grid = frame->grid;
    hbip_steering head = {grid, .cells = {{(grid.z + 1) / 2, (grid.y + 1) / 2, (grid.x + 1) / 2}}};
    find_slopes(&head, frame);
    *result = NULL;
    if (head.axes < 2)
        return HBIP_OK;
    /* In a stack of single rows or columns, the second slope is the one along z. */
    head.y_weight = head.axes == 2 && grid.z > 1 ? (real)style->z_weight : 1;
    head.z_weight = head.axes > 2 ? (real)style->z_weight : 0;
    const size_t cells = hbip_voxels(head.cells);
    hbip_steering *self = hbip_allocate(1, sizeof head + ENTRIES * cells);
    if (!self)
        return hbip_out_of_memory(error);
    *result = memcpy(self, &head, sizeof head);

    lesson l = {self, style, scratch + hbip_larger(frame->sites, TRIANGLE * cells), scratch};
    hbip_clear(l.tensor, TRIANGLE * cells * sizeof(real));
    const hbip_status status =
        hbip_operator_inspect(frame, scratch, (hbip_rewrite){add_products, &l}, error);
    pool(&l);
    hbip_for_tasks(head.cells.z * head.cells.y, hbip_threads(), factorise_row, &l, 0, NULL);
    return status;
}

void hbip_clear_slopes(const hbip_steering *self, real *bands)
{
    for (size_t axis = 0; axis < self->axes; axis++)
        bands[self->band[axis]] = 0;
}

HBIP_INLINE void spread_to_sites(size_t sites, const int8_t *cells, real *restrict values)
{
    for (size_t i = 0; i < (sites + 1) / 2; i++)
        values[2 * i] = values[2 * i + 1] = (real)cells[i] * ((real)1 / ONE);
}

HBIP_KERNEL static void steer(const hbip_steering *self, const hbip_block *block,
                              hbip_steered *restrict result)
{
    const size_t n = block->sites;
    const int8_t *cells = self->entries + first_entry(self, block, ENTRIES);
    _Alignas(HBIP_ALIGNMENT) real l[TRIANGLE][HBIP_STAGGERED];
    for (size_t e = 0; e < TRIANGLE; e++)
        spread_to_sites(n, cells + e * self->cells.x, l[e]);
    spread_to_sites(n, cells + RELIEF * self->cells.x, result->relief);
    const real v = self->y_weight, w = self->z_weight;
    const real *gx = slopes(self, block, 0), *gy = slopes(self, block, 1);
    const real *gz = slopes(self, block, self->axes - 1);
    HBIP_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const hbip_symmetric f = {l[XX][i],     v * l[YX][i], v * l[YY][i],
                                  w * l[ZX][i], w * l[ZY][i], w * l[ZZ][i]};
        const real x = f.xx * gx[i] + f.yx * gy[i] + f.zx * gz[i];
        const real y = f.yy * gy[i] + f.zy * gz[i];
        const real z = f.zz * gz[i];
        result->trace[i] =
            f.xx * f.xx + f.yx * f.yx + f.yy * f.yy + f.zx * f.zx + f.zy * f.zy + f.zz * f.zz;
        result->square[i] = x * x + y * y + z * z;
        result->pull[0][i] = f.xx * x;
        result->pull[1][i] = f.yx * x + f.yy * y;
        result->pull[2][i] = f.zx * x + f.zy * y + f.zz * z;
    }
}

void hbip_steer(const hbip_steering *self, const hbip_block *block, hbip_steered *result)
{
    steer(self, block, result);
}

HBIP_KERNEL static void add_product(size_t count, const real *a, const real *b, real *restrict sum)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += a[i] * b[i];
}

void hbip_add_pull(const hbip_steering *self, const hbip_steered *steered, const real *factors,
                   const hbip_block *block)
{
    for (size_t axis = 0; axis < self->axes; axis++)
        add_product(block->sites, factors, steered->pull[axis], slopes(self, block, axis));
}
