#include "patch_transform.h"

#include "real.h"

#include <stdbool.h>

enum { SIDE = HBIP_PATCH_SIDE, BATCH = HBIP_PATCH_BATCH };
/* Lower degrees are shading, which says nothing about the corner. */
enum { TEXTURE_DEGREE = 3 };

/* What a coefficient measures. Each of the first HBIP_AXES starts a line along that axis. */
enum { CORNER = 1 << HBIP_AXES, TEXTURE = CORNER << 1, NARROW = TEXTURE << 1 };

/* Gram polynomials, by their three-term recurrence. */
static hbip_patch_axis make_axis(size_t length, size_t stride, size_t high_degrees)
{
    hbip_patch_axis axis = {.length = length, .stride = stride, .high = length - high_degrees};
    const double n = (double)length;
    for (size_t i = 0; i < length; i++) {
        double value = 1 / sqrt(n), previous = 0;
        for (size_t degree = 0; degree < length; degree++) {
            axis.basis[degree][i] = value;
            const double k = (double)degree + 1;
            const double step = k / 2 * sqrt((n * n - k * k) / (4 * k * k - 1));
            const double next = ((double)i - (n - 1) / 2) * value - previous;
            previous = step * value;
            value = step > 0 ? next / step : 0;
        }
    }
    return axis;
}

static size_t coordinate(const hbip_patch_axis *axis, size_t index)
{
    return index / axis->stride % axis->length;
}

static unsigned role_of(const hbip_patch_layout *layout, size_t index)
{
    unsigned low = 0, first = 0, below_top = 0;
    bool any_high = false, textured = false;
    for (int a = 0; a < HBIP_AXES; a++) {
        const hbip_patch_axis *axis = &layout->axis[a];
        const size_t degree = coordinate(axis, index);
        low |= (unsigned)(degree < axis->high) << a;
        first |= (unsigned)(degree == 0) << a;
        below_top |= (unsigned)(degree + 1 < axis->length && a != HBIP_Z) << a;
        any_high |= degree >= axis->high && axis->length > 1;
        textured |= degree >= TEXTURE_DEGREE;
    }
    if (low == 0)
        return CORNER;
    /* In the smallest patches even a slope is likely to be an edge. */
    const bool tiny = hbip_larger(layout->extent.y, layout->extent.x) <= TEXTURE_DEGREE;
    if (tiny ? index > 0 : textured && !any_high)
        return TEXTURE;
    const bool starts_line = (low & (low - 1)) == 0 && (low & first);
    if (!starts_line || layout->extent.y < SIDE || layout->extent.x < SIDE)
        return 0;
    return low | (below_top & ~low ? 0 : NARROW);
}

static double share_of(const hbip_patch_layout *layout, size_t index)
{
    double share = 1;
    for (int a = 0; a < HBIP_AXES; a++) {
        const hbip_patch_axis *axis = &layout->axis[a];
        double sum = 0;
        for (size_t degree = axis->high; degree < axis->length; degree++)
            sum += pow(axis->basis[degree][coordinate(axis, index)], 2);
        share *= sum / (double)(axis->length - axis->high);
    }
    return share;
}

hbip_patch_layout hbip_patch_layout_of(hbip_shape extent, hbip_shape shape)
{
    hbip_patch_layout layout = {.size = 1};
    for (int a = HBIP_AXES - 1; a >= 0; a--) {
        const size_t length = hbip_smaller(extent.along[a], shape.along[a]);
        /* Depth only helps the other two high-passes, so it can keep more degrees. */
        const size_t high_degrees =
            a == HBIP_Z ? length / 2 : (length * HBIP_CORNER_DEGREES + 1) / SIDE;
        layout.extent.along[a] = length;
        layout.axis[a] = make_axis(length, layout.size, hbip_larger(1, high_degrees));
        layout.size *= length;
    }
    for (size_t i = 0; i < layout.size; i++) {
        layout.role[i] = role_of(&layout, i);
        layout.share[i] = share_of(&layout, i);
        layout.corner_size += (layout.role[i] & CORNER) != 0;
        layout.texture_size += (layout.role[i] & TEXTURE) != 0;
    }
    return layout;
}

/* One value for each patch of a batch. */
typedef struct {
    _Alignas(64) double of[BATCH];
} lanes;

HBIP_INLINE void add_scaled(lanes *restrict sum, double weight, const lanes *restrict term)
{
#pragma omp simd
    for (size_t p = 0; p < BATCH; p++)
        sum->of[p] += weight * term->of[p];
}

HBIP_INLINE void add_product(lanes *restrict sum, const lanes *a, const lanes *b)
{
#pragma omp simd
    for (size_t p = 0; p < BATCH; p++)
        sum->of[p] += a->of[p] * b->of[p];
}

HBIP_INLINE void gather(const float *const *corners, hbip_shape shape, hbip_shape extent,
                        lanes *values)
{
    for (size_t z = 0; z < extent.z; z++)
        for (size_t y = 0; y < extent.y; y++) {
            const size_t row = hbip_index(shape, z, y, 0);
            for (size_t x = 0; x < extent.x; x++, values++)
                for (size_t p = 0; p < BATCH; p++)
                    values->of[p] = corners[p][row + x];
        }
}

HBIP_INLINE void read_pixels(const hbip_patch_layout *layout, const lanes *values, double brightest,
                             hbip_patch_reading *readings)
{
    lanes mean = {0}, sum = {0}, squares = {0}, repeats = {0}, saturated = {0}, quantum;
    for (size_t p = 0; p < BATCH; p++)
        quantum.of[p] = INFINITY;
    for (size_t i = 0; i < layout->size; i++) {
        const lanes *before = &values[i > 0 ? i - 1 : 0];
#pragma omp simd
        for (size_t p = 0; p < BATCH; p++) {
            const double value = values[i].of[p], step = fabs(value - before->of[p]);
            const double rise = value - values[0].of[p], gap = step > 0 ? step : INFINITY;
            repeats.of[p] += step == 0 ? 1 : 0;
            saturated.of[p] += value == brightest ? 1 : 0;
            quantum.of[p] = gap < quantum.of[p] ? gap : quantum.of[p];
            mean.of[p] += layout->share[i] * value;
            sum.of[p] += rise;
            squares.of[p] += rise * rise;
        }
    }
    const double size = (double)layout->size;
    for (size_t p = 0; p < BATCH; p++) {
        readings[p].mean = mean.of[p];
        readings[p].contrast = (squares.of[p] - sum.of[p] * sum.of[p] / size) / size;
        readings[p].quantum = quantum.of[p];
        readings[p].repeats = (unsigned)repeats.of[p];
        readings[p].saturated = (unsigned)saturated.of[p];
    }
}

/* A row or a column of the basis, times a line along the axis. */
HBIP_INLINE lanes project(const hbip_patch_axis *axis, const double *weights, size_t weight_stride,
                          const lanes *line)
{
    lanes sum = {0};
    for (size_t i = 0; i < axis->length; i++)
        add_scaled(&sum, weights[i * weight_stride], &line[i * axis->stride]);
    return sum;
}

HBIP_INLINE void expand_axis(const hbip_patch_axis *axis, size_t size, const lanes *from, lanes *to)
{
    const size_t stride = axis->stride;
    for (size_t block = 0; block < size; block += axis->length * stride)
        for (size_t line = block; line < block + stride; line++)
            for (size_t degree = 0; degree < axis->length; degree++)
                to[line + degree * stride] = project(axis, axis->basis[degree], 1, from + line);
}

typedef struct {
    lanes power, lagged, corner;
} line_sums;

/* Takes one line of coefficients back to pixels. */
HBIP_INLINE void add_line(const hbip_patch_axis *axis, const lanes *line, line_sums *sums)
{
    lanes before = {0};
    for (size_t i = 0; i < axis->length; i++) {
        const lanes pixel = project(axis, &axis->basis[0][0] + i, SIDE, line);
        add_product(&sums->power, &pixel, &pixel);
        add_product(&sums->lagged, &pixel, &before);
        before = pixel;
        if (i >= axis->high)
            add_product(&sums->corner, &line[i * axis->stride], &line[i * axis->stride]);
    }
}

HBIP_INLINE hbip_line_moments moments_of(const hbip_patch_axis *axis, const line_sums *sums,
                                         size_t p)
{
    const double n = (double)axis->length;
    return (hbip_line_moments){sums->power.of[p] * (1 / n),
                               sums->lagged.of[p] * (n > 1 ? 1 / (n - 1) : 0),
                               sums->corner.of[p] * (1 / (n - (double)axis->high))};
}

HBIP_INLINE void read_lines(const hbip_patch_layout *layout, int a, const lanes *coefficients,
                            hbip_patch_reading *readings)
{
    const hbip_patch_axis *axis = &layout->axis[a];
    line_sums narrow = {0}, others = {0};
    for (size_t i = 0; i < layout->size; i++)
        if (layout->role[i] & 1U << a)
            add_line(axis, coefficients + i, layout->role[i] & NARROW ? &narrow : &others);
    for (size_t p = 0; p < BATCH; p++) {
        hbip_patch_lines *lines = &readings[p].lines;
        lines->wide[a] = lines->narrow[a] = moments_of(axis, &narrow, p);
        hbip_line_moments_add(&lines->wide[a], moments_of(axis, &others, p), 1);
    }
}

HBIP_INLINE void read_bands(const hbip_patch_layout *layout, const lanes *coefficients,
                            hbip_patch_reading *readings)
{
    lanes corner = {0}, texture = {0};
    for (size_t i = 0; i < layout->size; i++)
        if (layout->role[i] & CORNER)
            add_product(&corner, coefficients + i, coefficients + i);
        else if (layout->role[i] & TEXTURE)
            add_product(&texture, coefficients + i, coefficients + i);
    for (size_t p = 0; p < BATCH; p++) {
        readings[p].variance = corner.of[p] / (double)layout->corner_size;
        readings[p].texture = texture.of[p] / (double)hbip_larger(1, layout->texture_size);
    }
}

HBIP_KERNEL static void read_batch(const hbip_patch_layout *layout, const float *const *corners,
                                   hbip_shape shape, double brightest, hbip_patch_reading *readings)
{
    lanes buffers[2][HBIP_PATCH_CAPACITY];
    int current = 0;
    gather(corners, shape, layout->extent, buffers[0]);
    read_pixels(layout, buffers[0], brightest, readings);
    for (int a = 0; a < HBIP_AXES; a++)
        if (layout->axis[a].length > 1) {
            expand_axis(&layout->axis[a], layout->size, buffers[current], buffers[!current]);
            current = !current;
        }
    read_bands(layout, buffers[current], readings);
    for (int a = 0; a < HBIP_AXES; a++)
        read_lines(layout, a, buffers[current], readings);
}

void hbip_patch_read(const hbip_patch_layout *layout, const float *const *corners, hbip_shape shape,
                     double brightest, hbip_patch_reading *readings)
{
    read_batch(layout, corners, shape, brightest, readings);
}
