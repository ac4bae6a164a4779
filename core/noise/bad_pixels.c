#include "bad_pixels.h"

#include "extremes.h"

enum { TOP_LEVELS = 4, FEWEST_SATURATED = 6, PILE_UP = 3, SUMMIT_BLOCK = 2048 };
enum { BINS = 256, FEWEST_BINS = 24, NEAREST_BINS = 4, NEAR_BINS = 32 };

/* For a Gaussian, a PSF 1.5 times narrower has the spill to the power 2.25. */
static const double spill_caution = 2.5, least_spill = 0.1, most_spill = 0.35;
/* Even into the largest pixels the tails of a PSF spill more than this. */
static const double tail_spill = 0.02;
/* In deviations: how low the neighbours, and how high the pixel, may be by chance. */
static const double neighbour_chance = 4, pixel_chance = 6;

/* The highest distinct values in falling order, and how often each occurs. */
typedef struct {
    float level[TOP_LEVELS], lowest;
    size_t count[TOP_LEVELS];
} summit;

static void add_to_summit(summit *top, float value)
{
    int rank = 0;
    while (value < top->level[rank])
        rank++;
    if (value > top->level[rank]) {
        for (int i = TOP_LEVELS - 1; i > rank; i--) {
            top->level[i] = top->level[i - 1];
            top->count[i] = top->count[i - 1];
        }
        top->level[rank] = value;
        top->count[rank] = 0;
    }
    top->count[rank]++;
}

static void add_block(summit *top, const float *values, size_t count)
{
    const hbip_extremes block = hbip_find_extremes(values, count);
    top->lowest = hbip_lesser(block.lowest, top->lowest);
    for (size_t i = 0; i < count && block.highest >= top->level[TOP_LEVELS - 1]; i++)
        if (values[i] >= top->level[TOP_LEVELS - 1] && isfinite(values[i]))
            add_to_summit(top, values[i]);
}

static summit find_summit(hbip_value_runs image)
{
    summit top = {.lowest = INFINITY};
    for (int i = 0; i < TOP_LEVELS; i++)
        top.level[i] = -INFINITY;
    for (size_t run = 0; run < image.runs; run++)
        for (size_t i = 0; i < image.length; i += SUMMIT_BLOCK)
            add_block(&top, image.values + run * image.stride + i,
                      hbip_smaller(SUMMIT_BLOCK, image.length - i));
    return top;
}

/* Whether the other values run up to the top and are cut there. Those of an image with few levels
   or of a drawing do not, and those of a blurred plateau without noise crowd just below it. */
static bool is_cut_off(hbip_value_runs image, const summit *top)
{
    size_t below[BINS] = {0};
    const double scale = (BINS - 0.5) / ((double)top->level[0] - top->lowest);
    for (size_t run = 0; run < image.runs; run++)
        for (size_t i = 0; i < image.length; i++) {
            const double value = image.values[run * image.stride + i];
            if (isfinite(value) && value < top->level[0])
                below[(size_t)((top->level[0] - value) * scale)]++;
        }
    size_t occupied = 0, upper = 0, nearest = 0, near = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        occupied += below[bin] > 0;
        upper += below[bin] > 0 && bin < BINS / 2;
        nearest += bin < NEAREST_BINS ? below[bin] : 0;
        near += bin < NEAR_BINS ? below[bin] : 0;
    }
    const double even_share = (double)near * NEAREST_BINS / NEAR_BINS;
    return occupied >= FEWEST_BINS && upper >= FEWEST_SATURATED &&
           (double)nearest < 2 * even_share + 8;
}

float hbip_saturation_level(hbip_value_runs image)
{
    const summit top = find_summit(image);
    bool piled = top.count[0] >= FEWEST_SATURATED && top.count[TOP_LEVELS - 1] > 0;
    for (int i = 1; i < TOP_LEVELS; i++)
        piled = piled && top.count[0] >= PILE_UP * top.count[i];
    return piled && is_cut_off(image, &top) ? top.level[0] : NAN;
}

/* Turns every spot pixel that is connected to the first `waiting` of `stack` into area. */
static void flood(unsigned char *marks, hbip_shape shape, size_t *stack, size_t waiting)
{
    while (waiting > 0) {
        const size_t i = stack[--waiting], x = i % shape.x, y = i / shape.x;
        const size_t around[] = {x > 0 ? i - 1 : i, x + 1 < shape.x ? i + 1 : i,
                                 y > 0 ? i - shape.x : i, y + 1 < shape.y ? i + shape.x : i};
        for (int side = 0; side < 4; side++)
            if (marks[around[side]] == HBIP_SATURATED_SPOT) {
                marks[around[side]] = HBIP_SATURATED_AREA;
                stack[waiting++] = around[side];
            }
    }
}

void hbip_mark_saturation(const float *plane, hbip_shape shape, float level, unsigned char side,
                          unsigned char *marks, size_t *scratch)
{
    /* First the marks count the rows, up to this one, in which a long enough run ends here. */
    for (size_t y = 0, i = 0; y < shape.y; y++)
        for (size_t x = 0, run = 0; x < shape.x; x++, i++) {
            run = plane[i] >= level && isfinite(plane[i]) ? run + 1 : 0;
            const size_t above = y > 0 ? marks[i - shape.x] : 0;
            marks[i] = run >= side ? (unsigned char)hbip_smaller(above + 1, side) : 0;
        }
    size_t waiting = 0;
    for (size_t i = 0; i < shape.y * shape.x; i++)
        if (side > 0 && marks[i] == side) {
            marks[i] = HBIP_SATURATED_AREA;
            scratch[waiting++] = i;
        } else {
            marks[i] =
                plane[i] >= level && isfinite(plane[i]) ? HBIP_SATURATED_SPOT : HBIP_UNSATURATED;
        }
    flood(marks, shape, scratch, waiting);
}

hbip_hot_test hbip_hot_test_for(const hbip_camera *camera, double spill)
{
    const double sure = pow(spill, spill_caution);
    return (hbip_hot_test){*camera, sure >= least_spill ? fmin(sure, most_spill) : 0};
}

hbip_hot_test hbip_gross_hot_test(const hbip_camera *camera)
{
    return (hbip_hot_test){*camera, tail_spill};
}

/* `deviations` above a level in Anscombe's scale, which holds for a few photons too. */
static double raised(const hbip_camera *camera, double level, double deviations)
{
    const double gain = camera->gain;
    const double variance = gain * (fmax(level - camera->offset, 0) + 0.375 * gain) +
                            camera->read_noise * camera->read_noise;
    return level + deviations * (sqrt(variance) + deviations * gain / 4);
}

/* The lowest value within two pixels: the most background that a point can stand on. */
static double lowest_around(const float *plane, hbip_shape shape, size_t y, size_t x)
{
    double lowest = INFINITY;
    for (size_t row = y - hbip_smaller(y, 2); row < hbip_smaller(y + 3, shape.y); row++)
        for (size_t column = x - hbip_smaller(x, 2); column < hbip_smaller(x + 3, shape.x);
             column++)
            if (isfinite(plane[row * shape.x + column]))
                lowest = fmin(lowest, plane[row * shape.x + column]);
    return lowest;
}

/* Neighbours count in opposite pairs, since a source to one side leaves the other dark. */
static bool is_hot(const hbip_hot_test *test, const float *plane, hbip_shape shape, size_t y,
                   size_t x)
{
    const float *pixel = plane + y * shape.x + x;
    const double pairs[] = {x > 0 && x + 1 < shape.x ? (double)pixel[-1] + pixel[1] : NAN,
                            y > 0 && y + 1 < shape.y ? (double)*(pixel - shape.x) + pixel[shape.x]
                                                     : NAN};
    double sum = 0, count = 0;
    for (int i = 0; i < 2; i++)
        if (isfinite(pairs[i])) {
            sum += pairs[i];
            count += 2;
        }
    if (count == 0 || !isfinite(*pixel))
        return false;
    const double neighbours = raised(&test->camera, sum / count, neighbour_chance / sqrt(count));
    if (*pixel <= neighbours)
        return false;
    const double background = lowest_around(plane, shape, y, x);
    const double most = background + (neighbours - background) / test->spill;
    return *pixel > raised(&test->camera, most, pixel_chance);
}

/* A quick test that every hot pixel passes: it stands clear of its neighbours in the row. In units
   of the least rise that is no chance in the dark, so that squares stay in range. */
typedef struct {
    float offset, scale, gain;
} screen;

HBIP_INLINE bool may_be_hot(screen s, const float *pixel)
{
    const float beside = (pixel[-1] + pixel[1]) / 2, rise = (*pixel - beside) * s.scale;
    return !(rise * fabsf(rise) < 1 + s.gain * hbip_greater((beside - s.offset) * s.scale, 0));
}

HBIP_KERNEL static bool any_may_be_hot(screen s, const float *pixels, size_t count)
{
    int any = 0;
    for (size_t i = 0; i < count; i++)
        any |= may_be_hot(s, pixels + i);
    return any;
}

static screen screen_for(const hbip_camera *camera)
{
    const double scale = 1 / (raised(camera, camera->offset, pixel_chance) - camera->offset);
    return (screen){(float)camera->offset, (float)scale,
                    (float)(pixel_chance * pixel_chance * camera->gain * scale)};
}

size_t hbip_next_hot_pixel(const hbip_hot_test *test, const float *image, hbip_shape shape,
                           size_t first)
{
    if (test->spill == 0)
        return hbip_voxels(shape);
    const screen s = screen_for(&test->camera);
    const size_t last = shape.x - 1;
    for (size_t row = first / shape.x, x = first % shape.x; row < shape.z * shape.y; row++, x = 0) {
        const float *line = image + row * shape.x;
        const size_t y = row % shape.y;
        /* The ends of a row have one neighbour in it, and are not screened. */
        const bool plain = x == 0 && last > 0 && !any_may_be_hot(s, line + 1, last - 1);
        for (; x <= last; x += plain ? last : 1)
            if ((x == 0 || x == last || may_be_hot(s, line + x)) &&
                is_hot(test, line - y * shape.x, shape, y, x))
                return row * shape.x + x;
    }
    return hbip_voxels(shape);
}
