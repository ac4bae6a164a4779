#include "camera_patches.h"

#include "memory.h"
#include "random.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    SIDE = 8,
    CAPACITY = 4 * SIDE * SIDE,
    TEXTURE_DEGREE = 3, /* Lower degrees are shading, which says nothing about the corner. */
    PIXEL_BUDGET = 1 << 21,
    MOST_PATCHES = 1 << 15,
    MOST_OVERLAP = 6,
    ENOUGH_PATCHES = 500
};

/* The most that an edge puts in the corner, relative to the variance of the pixels. */
static const double step_leak = 0.03;

/* Tried in turn. The small ones are for images with many missing pixels. */
static const hbip_shape extents[] = {{{4, SIDE, SIDE}}, {{1, SIDE, SIDE}}, {{1, 6, 6}},
                                     {{1, 5, 5}},       {{1, 4, 4}},       {{1, 3, 3}},
                                     {{1, 2, 2}},       {{1, 1, 2}}};

typedef struct {
    size_t length, stride;
    size_t high;              /* The lowest degree of the corner. */
    double basis[SIDE][SIDE]; /* [degree][position] */
} patch_axis;

/* What a coefficient measures. Each of the first HBIP_AXES starts a line along that axis. */
enum { CORNER = 1 << HBIP_AXES, TEXTURE = CORNER << 1, NARROW = TEXTURE << 1 };

typedef struct {
    hbip_shape extent;
    size_t size, corner_size, texture_size;
    patch_axis axis[HBIP_AXES];
    unsigned role[CAPACITY];
    double share[CAPACITY]; /* Of each pixel's variance in the corner's. */
} patch_layout;

/* Gram polynomials, by their three-term recurrence. */
static patch_axis make_axis(size_t length, size_t stride, size_t high_degrees)
{
    patch_axis axis = {.length = length, .stride = stride, .high = length - high_degrees};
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

static size_t coordinate(const patch_axis *axis, size_t index)
{
    return index / axis->stride % axis->length;
}

static unsigned role_of(const patch_layout *layout, size_t index)
{
    unsigned low = 0, first = 0, below_top = 0;
    bool any_high = false, textured = false;
    for (int a = 0; a < HBIP_AXES; a++) {
        const patch_axis *axis = &layout->axis[a];
        const size_t degree = coordinate(axis, index);
        low |= (unsigned)(degree < axis->high) << a;
        first |= (unsigned)(degree == 0) << a;
        below_top |= (unsigned)(degree + 1 < axis->length && a != HBIP_Z) << a;
        any_high |= degree >= axis->high && axis->length > 1;
        textured |= degree >= TEXTURE_DEGREE;
    }
    if (low == 0)
        return CORNER;
    if (textured && !any_high)
        return TEXTURE;
    const bool starts_line = (low & (low - 1)) == 0 && (low & first);
    if (!starts_line || layout->extent.y < SIDE || layout->extent.x < SIDE)
        return 0;
    return low | (below_top & ~low ? 0 : NARROW);
}

static double share_of(const patch_layout *layout, size_t index)
{
    double share = 1;
    for (int a = 0; a < HBIP_AXES; a++) {
        const patch_axis *axis = &layout->axis[a];
        double sum = 0;
        for (size_t degree = axis->high; degree < axis->length; degree++)
            sum += pow(axis->basis[degree][coordinate(axis, index)], 2);
        share *= sum / (double)(axis->length - axis->high);
    }
    return share;
}

static patch_layout make_layout(hbip_shape extent, hbip_shape shape)
{
    patch_layout layout = {.size = 1};
    for (int a = HBIP_AXES - 1; a >= 0; a--) {
        const size_t length = hbip_smaller(extent.along[a], shape.along[a]);
        /* Depth only helps the other two high-passes, so it can keep more degrees. */
        const size_t high_degrees = a == HBIP_Z ? length / 2 : length * 2 / 5;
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

/* Copies the pixels at the `place`th place. False if any is missing. */
static bool gather(const float *image, hbip_shape shape, hbip_shape extent, size_t place,
                   double *values)
{
    hbip_shape at;
    for (size_t a = 0; a < HBIP_AXES; a++)
        at.along[a] =
            hbip_random_bits(HBIP_AXES * place + a) % (shape.along[a] - extent.along[a] + 1);
    double sum = 0;
    for (size_t z = 0; z < extent.z; z++)
        for (size_t y = 0; y < extent.y; y++) {
            const float *row = image + hbip_index(shape, at.z + z, at.y + y, at.x);
            for (size_t x = 0; x < extent.x; x++)
                sum += *values++ = row[x];
        }
    return isfinite(sum);
}

typedef struct {
    size_t repeats;   /* Pixels equal to the one before. */
    size_t saturated; /* Pixels at the image's highest value. */
    double variance;  /* Of the pixels, structure included. */
    double quantum;
} pixel_census;

static pixel_census take_census(const double *values, size_t size, double brightest)
{
    pixel_census census = {.saturated = values[0] == brightest, .quantum = INFINITY};
    double sum = 0, squares = 0;
    for (size_t i = 1; i < size; i++) {
        const double step = fabs(values[i] - values[i - 1]);
        census.repeats += step == 0;
        census.quantum = step > 0 && step < census.quantum ? step : census.quantum;
        census.saturated += values[i] == brightest;
        sum += values[i] - values[0];
        squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    census.variance = (squares - sum * sum / (double)size) / (double)size;
    return census;
}

/* Expands along the slowest axis, which becomes the fastest: three calls restore the order. */
static void expand_axis(const patch_axis *axis, size_t size, double *values)
{
    const size_t lines = size / axis->length;
    double expanded[CAPACITY], sums[CAPACITY];
    for (size_t degree = 0; degree < axis->length; degree++) {
        memset(sums, 0, lines * sizeof *sums);
        for (size_t i = 0; i < axis->length; i++)
            for (size_t line = 0; line < lines; line++)
                sums[line] += axis->basis[degree][i] * values[i * lines + line];
        for (size_t line = 0; line < lines; line++)
            expanded[line * axis->length + degree] = sums[line];
    }
    memcpy(values, expanded, size * sizeof *values);
}

/* Takes one line of coefficients back to pixels. */
static hbip_line_moments measure_line(const patch_axis *axis, const double *line)
{
    double pixels[SIDE + 1] = {0};
    hbip_line_moments sum = {0};
    for (size_t degree = 0; degree < axis->length; degree++) {
        const double coefficient = line[degree * axis->stride];
        for (size_t i = 0; i < SIDE; i++)
            pixels[i] += axis->basis[degree][i] * coefficient;
        sum.corner += degree >= axis->high ? coefficient * coefficient : 0;
    }
    for (size_t i = 0; i < SIDE; i++) {
        sum.power += pixels[i] * pixels[i];
        sum.lagged += pixels[i] * pixels[i + 1];
    }
    const double n = (double)axis->length;
    return (hbip_line_moments){sum.power / n, sum.lagged / (n - 1),
                               sum.corner / (n - (double)axis->high)};
}

static void add_line(const patch_layout *layout, const double *values, size_t index,
                     hbip_patch *patch)
{
    const unsigned role = layout->role[index];
    for (int a = 0; a < HBIP_AXES; a++) {
        if (!(role & 1U << a))
            continue;
        const hbip_line_moments line = measure_line(&layout->axis[a], values + index);
        hbip_line_moments_add(&patch->wide[a], line, 1);
        if (role & NARROW)
            hbip_line_moments_add(&patch->narrow[a], line, 1);
    }
}

/* Overwrites `values`. */
static hbip_patch measure(const patch_layout *layout, double *values)
{
    hbip_patch patch = {0};
    for (size_t i = 0; i < layout->size; i++)
        patch.mean += layout->share[i] * values[i];
    for (int a = 0; a < HBIP_AXES; a++)
        if (layout->axis[a].length > 1)
            expand_axis(&layout->axis[a], layout->size, values);
    for (size_t i = 0; i < layout->size; i++) {
        const unsigned role = layout->role[i];
        if (role & CORNER)
            patch.variance += values[i] * values[i];
        else if (role & TEXTURE)
            patch.texture += values[i] * values[i];
        else if (role)
            add_line(layout, values, i, &patch);
    }
    patch.variance /= (double)layout->corner_size;
    patch.texture /= (double)hbip_larger(1, layout->texture_size);
    return patch;
}

static void add_patch(const patch_layout *layout, double *values, double brightest,
                      hbip_patches *patches)
{
    const pixel_census census = take_census(values, layout->size, brightest);
    if (census.repeats + 1 == layout->size)
        return;
    hbip_patch patch = measure(layout, values);
    patch.quantum = census.quantum;
    /* Sparse photons repeat values too, but they fill the corner as much as any other degree. */
    if (3 * census.repeats > layout->size && patch.variance < step_leak * census.variance)
        patches->steps++;
    else if (census.saturated <= 1 + layout->size / 16)
        patches->patch[patches->count++] = patch;
}

/* Replaces the patches. False if too few were complete. */
static bool sample(const float *image, hbip_shape shape, double brightest, hbip_shape extent,
                   hbip_patches *patches)
{
    const patch_layout layout = make_layout(extent, shape);
    const size_t disjoint = hbip_voxels(shape) / layout.size;
    const size_t places = hbip_smaller(hbip_smaller(MOST_PATCHES, PIXEL_BUDGET / layout.size),
                                       MOST_OVERLAP * disjoint);
    patches->count = patches->steps = 0;
    patches->freedom = layout.corner_size;
    patches->overlap = 1 + (double)places / (double)disjoint;
    size_t complete = 0;
    for (size_t place = 0; place < places; place++) {
        double values[CAPACITY];
        if (!gather(image, shape, layout.extent, place, values))
            continue;
        complete++;
        add_patch(&layout, values, brightest, patches);
    }
    return complete > hbip_smaller(ENOUGH_PATCHES, places / 4);
}

hbip_status hbip_patches_measure(const float *image, hbip_shape shape, double brightest,
                                 hbip_patches *patches, hbip_error *error)
{
    *patches = (hbip_patches){.patch = hbip_allocate(MOST_PATCHES, sizeof *patches->patch)};
    if (!patches->patch)
        return hbip_out_of_memory(error);
    for (size_t i = 0; i < sizeof extents / sizeof *extents; i++)
        if (sample(image, shape, brightest, extents[i], patches))
            break;
    return HBIP_OK;
}
