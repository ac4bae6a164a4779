/* Shifting and rescaling a PSF along one axis. */
#include "memory.h"
#include "psf_internal.h"

#include <stdlib.h>

enum { LANCZOS_LOBES = 4, BOX_SAMPLES = 8 };

/* The Lanczos kernel, averaged over a box. Unlike linear interpolation, it does not blur. */
static double interpolant(double distance, double box)
{
    if (box == 0 && distance == round(distance))
        return distance == 0;
    const int samples = box > 0 ? BOX_SAMPLES : 1;
    double sum = 0;
    for (int i = 0; i < samples; i++) {
        double x = distance + box * ((i + 0.5) / samples - 0.5);
        sum += fabs(x) < LANCZOS_LOBES ? hbip_psf_sinc(x) * hbip_psf_sinc(x / LANCZOS_LOBES) : 0;
    }
    return sum / samples;
}

/* Each new sample is a weighted sum of `width` old ones, which start at its `first`. */
typedef struct {
    size_t width, *first;
    float *weights;
} taps;

static taps make_taps(size_t length, size_t reach, double centre, double step, double box)
{
    const size_t count = 2 * reach + 1;
    taps t = {.width = hbip_smaller(length, (size_t)ceil(2 * LANCZOS_LOBES + box))};
    t.first = hbip_allocate(count, sizeof *t.first);
    t.weights = hbip_allocate(count * t.width, sizeof *t.weights);
    for (size_t to = 0; t.first && t.weights && to < count; to++) {
        const double position = centre + ((double)to - (double)reach) * step;
        const double first = floor(position - (double)t.width / 2) + 1;
        t.first[to] = hbip_smaller((size_t)fmax(first, 0), length - t.width);
        for (size_t k = 0; k < t.width; k++)
            t.weights[to * t.width + k] =
                (float)interpolant(position - (double)(t.first[to] + k), box);
    }
    return t;
}

/* `count` new samples, each a slice of `stride` values. `out` is zeroed. */
HBIP_KERNEL static void apply_taps(taps t, size_t count, size_t stride, const float *restrict in,
                                   float *restrict out)
{
    for (size_t to = 0; to < count; to++) {
        const float *weights = t.weights + to * t.width, *from = in + t.first[to] * stride;
        if (stride == 1) {
            for (size_t k = 0; k < t.width; k++)
                out[to] += weights[k] * from[k];
            continue;
        }
        for (size_t k = 0; k < t.width; k++)
            for (size_t i = 0; i < stride; i++)
                out[to * stride + i] += weights[k] * from[k * stride + i];
    }
}

static bool is_dark(const float *values, size_t count)
{
    const hbip_extremes extremes = hbip_find_extremes(values, count);
    return extremes.lowest == 0 && extremes.highest == 0;
}

hbip_status hbip_psf_resample(hbip_psf *psf, int axis, double centre, double step, size_t extent,
                              hbip_error *error)
{
    const size_t length = psf->shape.along[axis], stride = hbip_psf_stride(psf->shape, axis);
    const size_t reach =
        hbip_psf_reach(fmax(centre, (double)length - 1 - centre) / step + 0.5, extent);
    const size_t count = 2 * reach + 1;
    if (step == 1 && centre == (double)reach && count == length)
        return HBIP_OK;
    hbip_shape shape = psf->shape;
    shape.along[axis] = count;
    hbip_psf result;
    const hbip_status status = hbip_psf_allocate(shape, &result, error);
    if (status != HBIP_OK)
        return status;

    /* A larger pixel gathers light from a larger area, but planes are samples at any spacing. */
    const double box = axis != HBIP_Z && step > 1 ? sqrt(step * step - 1) : 0;
    const taps t = make_taps(length, reach, centre, step, box);
    const bool ready = t.first && t.weights;
    for (size_t block = 0; ready && block < hbip_voxels(shape) / (count * stride); block++) {
        const float *in = psf->values + block * length * stride;
        if (!is_dark(in, length * stride))
            apply_taps(t, count, stride, in, result.values + block * count * stride);
    }
    free(t.first);
    free(t.weights);
    hbip_psf_free(psf);
    *psf = result;
    return ready ? HBIP_OK : hbip_out_of_memory(error);
}
