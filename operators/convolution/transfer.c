#include "transfer.h"

void hbip_transfer_keep(const void *context, size_t first, size_t count, float *pairs)
{
    const hbip_transfer *transfer = context;
    const float scale = 1 / transfer->gain;
    for (size_t i = 0; i < count; i++)
        transfer->re[first + i] = scale * pairs[2 * i];
    for (size_t i = 0; transfer->im && i < count; i++)
        transfer->im[first + i] = scale * pairs[2 * i + 1];
}

/* The square root, rather than the whole inverse, because the field's edges and the specimen's
   contrast keep the true Hessian from being shift-invariant. */
HBIP_KERNEL static void invert_sum(const hbip_transfer *transfer, size_t first, size_t count,
                                   const float *restrict pairs)
{
    const float *re = transfer->re + first;
    const float *im = (transfer->im ? transfer->im : transfer->re) + first;
    const float has_im = transfer->im ? 1 : 0;
    const float n = transfer->gain;
    hbip_brief *restrict inverse = transfer->inverse + first;
    for (size_t i = 0; i < count; i++) {
        const float blur = n * re[i] * n * re[i] + has_im * n * im[i] * n * im[i];
        const float rest = sqrtf(pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1] * pairs[2 * i + 1]);
        inverse[i] = hbip_shorten(1 / (n * sqrtf(blur + rest + FLT_EPSILON)));
    }
}

void hbip_transfer_keep_inverse(const void *context, size_t first, size_t count, float *pairs)
{
    invert_sum(context, first, count, pairs);
}

HBIP_KERNEL static void multiply(const hbip_transfer *transfer, size_t first, size_t count,
                                 float *restrict pairs, float sign)
{
    const float *re = transfer->re + first;
    if (!transfer->im) {
        for (size_t i = 0; i < count; i++) {
            pairs[2 * i] *= re[i];
            pairs[2 * i + 1] *= re[i];
        }
        return;
    }
    const float *im = transfer->im + first;
    for (size_t i = 0; i < count; i++) {
        const float a = pairs[2 * i];
        const float b = pairs[2 * i + 1];
        pairs[2 * i] = a * re[i] - b * sign * im[i];
        pairs[2 * i + 1] = b * re[i] + a * sign * im[i];
    }
}

void hbip_transfer_blur(const void *context, size_t first, size_t count, float *pairs)
{
    multiply(context, first, count, pairs, 1);
}

void hbip_transfer_correlate(const void *context, size_t first, size_t count, float *pairs)
{
    multiply(context, first, count, pairs, -1);
}

HBIP_KERNEL static void multiply_briefly(size_t count, const hbip_brief *restrict factors,
                                         float *restrict pairs)
{
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] *= hbip_widen(factors[i]);
        pairs[2 * i + 1] *= hbip_widen(factors[i]);
    }
}

void hbip_transfer_invert(const void *context, size_t first, size_t count, float *pairs)
{
    multiply_briefly(count, ((const hbip_transfer *)context)->inverse + first, pairs);
}
