#include "memory.h"
#include "psf_internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double most_voxels = 1 << 28;
/* The share of the light that may be trimmed along each axis. */
static const double negligible = 1e-6;

hbip_status hbip_psf_allocate(hbip_shape shape, hbip_psf *psf, hbip_error *error)
{
    *psf = (hbip_psf){0};
    if ((double)shape.z * (double)shape.y * (double)shape.x > most_voxels) {
        hbip_fail(error, HBIP_INVALID,
                  "a PSF of %zu x %zu x %zu voxels is too large; check the voxel size", shape.x,
                  shape.y, shape.z);
        return HBIP_INVALID;
    }
    psf->values = hbip_allocate_zeroed(hbip_voxels(shape), sizeof *psf->values);
    if (!psf->values)
        return hbip_out_of_memory(error);
    psf->shape = shape;
    return HBIP_OK;
}

void hbip_psf_free(hbip_psf *psf)
{
    free(psf->values);
    *psf = (hbip_psf){0};
}

static double total_light(const hbip_psf *psf)
{
    double sum = 0;
    const size_t voxels = hbip_voxels(psf->shape);
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < voxels; i++)
        sum += psf->values[i];
    return sum;
}

static double slice_light(const hbip_psf *psf, int axis, size_t slice)
{
    size_t stride = hbip_psf_stride(psf->shape, axis), period = stride * psf->shape.along[axis];
    double sum = 0;
    for (size_t start = slice * stride; start < hbip_voxels(psf->shape); start += period)
        for (size_t i = 0; i < stride; i++)
            sum += psf->values[start + i];
    return sum;
}

static void trim(hbip_psf *psf, int axis, double allowance)
{
    size_t length = psf->shape.along[axis], margin = 0;
    for (; margin < length / 2; margin++) {
        allowance -= slice_light(psf, axis, margin) + slice_light(psf, axis, length - 1 - margin);
        if (allowance < 0)
            break;
    }
    size_t stride = hbip_psf_stride(psf->shape, axis), kept = length - 2 * margin;
    for (size_t block = 0; margin > 0 && block < hbip_voxels(psf->shape) / (stride * length);
         block++)
        memmove(psf->values + block * kept * stride,
                psf->values + (block * length + margin) * stride,
                kept * stride * sizeof *psf->values);
    psf->shape.along[axis] = kept;
}

void hbip_psf_finish(hbip_psf *psf)
{
    for (size_t i = 0; i < hbip_voxels(psf->shape); i++)
        psf->values[i] = hbip_greater(psf->values[i], 0);
    double allowance = negligible * total_light(psf);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        trim(psf, axis, allowance);
    double light = total_light(psf);
    for (size_t i = 0; i < hbip_voxels(psf->shape); i++)
        psf->values[i] = (float)(psf->values[i] / light);
}

/* How far from the centre the values fall to half, in steps of `step` through memory. */
static double half_width(const float *centre, ptrdiff_t step, ptrdiff_t reach)
{
    double half = *centre / 2;
    for (ptrdiff_t i = 0; i <= reach; i++) {
        double here = centre[i * step], next = i < reach ? centre[(i + 1) * step] : 0;
        if (next < half)
            return (double)i + (here - half) / (here - next);
    }
    return (double)reach;
}

double hbip_psf_width(const hbip_psf *psf, int axis)
{
    const float *centre = psf->values + hbip_voxels(psf->shape) / 2;
    ptrdiff_t step = (ptrdiff_t)hbip_psf_stride(psf->shape, axis);
    ptrdiff_t reach = (ptrdiff_t)psf->shape.along[axis] / 2;
    return half_width(centre, step, reach) + half_width(centre, -step, reach);
}

void hbip_psf_remark(hbip_psf_note *note, const char *format, ...)
{
    char phrase[sizeof note->text / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    size_t used = strlen(note->text);
    snprintf(note->text + used, sizeof note->text - used, "%s%s", used ? ", " : "", phrase);
}
