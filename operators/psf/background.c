/* Tells a raw bead from a clean PSF by the border of its focal plane: diffracted light falls off
   there, whereas a camera's pedestal is level. */
#include "memory.h"
#include "psf_internal.h"
#include "quantile.h"

#include <stdlib.h>

/* Light is sought in the means of squares that reach this far from a pixel. */
enum { BOX_REACH = 2 };
/* A mean this many deviations above the pedestal is light. The deviation is that of such means
   along the border, so it covers an uneven pedestal as well as noise. */
static const double significance = 3;

hbip_psf_deciles hbip_psf_find_deciles(double *values, size_t count)
{
    const size_t tenth = count / 10, middle = count / 2, last = count - 1 - tenth;
    hbip_psf_deciles d = {.median = hbip_select(values, count, middle)};
    d.low = tenth < middle ? hbip_select(values, middle, tenth) : d.median;
    d.high = last > middle ? hbip_select(values + middle, count - middle, last - middle) : d.median;
    for (size_t i = tenth; i <= last; i++)
        d.mean += values[i];
    d.mean /= (double)(count - 2 * tenth);
    return d;
}

/* The mean of the square that reaches this far from a pixel. */
static double box_mean(const hbip_psf *bead, hbip_shape at, size_t reach)
{
    size_t bottom = hbip_smaller(at.y + reach, bead->shape.y - 1);
    size_t right = hbip_smaller(at.x + reach, bead->shape.x - 1);
    double sum = 0;
    size_t count = 0;
    for (size_t y = at.y - hbip_smaller(at.y, reach); y <= bottom; y++)
        for (size_t x = at.x - hbip_smaller(at.x, reach); x <= right; x++, count++)
            sum += bead->values[hbip_index(bead->shape, at.z, y, x)];
    return sum / (double)count;
}

/* Describes the box means along the rectangle that lies `inset` of the way from the border to the
   peak. `scratch` holds the border. */
static hbip_psf_deciles survey(const hbip_psf *bead, hbip_shape peak, double inset, size_t reach,
                               double *scratch)
{
    hbip_shape shape = bead->shape;
    size_t top = (size_t)(inset * (double)peak.y), left = (size_t)(inset * (double)peak.x);
    size_t bottom = shape.y - 1 - (size_t)(inset * (double)(shape.y - 1 - peak.y));
    size_t right = shape.x - 1 - (size_t)(inset * (double)(shape.x - 1 - peak.x));
    size_t count = 0;
    for (size_t y = top; y <= bottom; y++)
        for (size_t x = left; x <= right; x++)
            if (y == top || y == bottom || x == left || x == right)
                scratch[count++] = box_mean(bead, (hbip_shape){{peak.z, y, x}}, reach);
    return hbip_psf_find_deciles(scratch, count);
}

static bool is_raw(hbip_psf_deciles border, hbip_psf_deciles inner)
{
    bool negative = border.low < 0;
    bool level = border.low > 0.6 * border.median;
    bool falls_outwards = inner.mean > 1.5 * border.mean;
    return negative || (border.mean > 0 && (level || !falls_outwards));
}

/* Zeroes all but the light that is connected to the peak: noise, hot pixels and other beads. */
static hbip_status isolate(hbip_psf *bead, hbip_shape peak, double threshold, hbip_error *error)
{
    enum { UNSEEN, DARK, LIT };
    size_t voxels = hbip_voxels(bead->shape), waiting = 0;
    unsigned char *state = hbip_allocate_zeroed(voxels, sizeof *state);
    size_t *stack = hbip_allocate(voxels, sizeof *stack);
    if (!state || !stack) {
        free(state);
        free(stack);
        return hbip_out_of_memory(error);
    }
    stack[waiting++] = hbip_index(bead->shape, peak.z, peak.y, peak.x);
    state[stack[0]] = LIT;
    while (waiting > 0) {
        hbip_shape from = hbip_psf_position(bead->shape, stack[--waiting]);
        for (int side = 0; side < 2 * HBIP_AXES; side++) {
            hbip_shape to = from;
            to.along[side / 2] += side % 2 ? 1 : (size_t)-1;
            size_t i = hbip_index(bead->shape, to.z, to.y, to.x);
            if (to.along[side / 2] >= bead->shape.along[side / 2] || state[i] != UNSEEN)
                continue;
            state[i] = box_mean(bead, to, BOX_REACH) > threshold ? LIT : DARK;
            if (state[i] == LIT)
                stack[waiting++] = i;
        }
    }
    for (size_t i = 0; i < voxels; i++)
        if (state[i] != LIT)
            bead->values[i] = 0;
    free(state);
    free(stack);
    return HBIP_OK;
}

hbip_status hbip_psf_remove_background(hbip_psf *bead, hbip_shape peak, hbip_psf_note *note,
                                       hbip_error *error)
{
    /* A smaller kernel has no border that is free of its own light. */
    if (bead->shape.y < 9 || bead->shape.x < 9)
        return HBIP_OK;
    double *scratch = hbip_allocate(2 * (bead->shape.y + bead->shape.x), sizeof *scratch);
    if (!scratch)
        return hbip_out_of_memory(error);
    hbip_psf_deciles border = survey(bead, peak, 0, 0, scratch),
                     inner = survey(bead, peak, 0.5, 0, scratch);
    hbip_psf_deciles smooth = survey(bead, peak, 0, BOX_REACH, scratch);
    free(scratch);
    double top = bead->values[hbip_index(bead->shape, peak.z, peak.y, peak.x)];
    bool only_rounding = fmax(fabs(border.low), fabs(border.high)) < 1e-7 * top;
    if (only_rounding || !is_raw(border, inner))
        return HBIP_OK;

    if (top - border.mean <= 2 * significance * hbip_psf_deviation(border))
        return hbip_fail(error, HBIP_INVALID, "the PSF shows no bead above its background");
    for (size_t i = 0; i < hbip_voxels(bead->shape); i++)
        bead->values[i] -= (float)border.mean;
    hbip_psf_remark(note, "background of %.4g removed", border.mean);
    return isolate(bead, peak, significance * hbip_psf_deviation(smooth), error);
}
