#include "data_term.h"

/* The term's constants and one block's data, as a vectorised loop wants them. */
typedef struct {
    const real *values, *weights;
    real offset, scale, shift;
} block_data;

static block_data data_of(const hbip_data_term *data, const hbip_block *block)
{
    return (block_data){data->values + block->first_site,
                        data->weights ? data->weights + block->first_site : NULL,
                        (real)data->offset, (real)(1 / data->unit), (real)data->shift};
}

HBIP_INLINE real weight_at(block_data d, bool weighted, size_t i)
{
    const real weight = weighted ? d.weights[i] : 1;
    return isfinite(d.values[i]) ? weight : 0;
}

HBIP_INLINE real datum_at(block_data d, size_t i)
{
    return isfinite(d.values[i]) ? (d.values[i] - d.offset) * d.scale : 0;
}

/* Transforms round dark predictions to either side of zero. */
HBIP_INLINE real positive_part(real x)
{
    return x > 0 ? x : 0;
}

HBIP_INLINE real gaussian(block_data d, bool weighted, size_t count, real *m)
{
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const real residual = m[i] - datum_at(d, i);
        m[i] = weight_at(d, weighted, i) * residual;
        sum += m[i] * residual;
    }
    return sum / 2;
}

HBIP_INLINE real poisson_gaussian(block_data d, bool weighted, size_t count, real *m)
{
    const real inverse_shift = 1 / d.shift;
    /* Noise never takes a pixel this far below the offset: it is dead. */
    const real dead = (real)(-10 * sqrt(d.shift));
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const real datum = datum_at(d, i);
        const real weight = weight_at(d, weighted, i) * (datum < dead ? (real)0 : (real)1);
        const real y = datum + d.shift;
        const real counts = positive_part(y);
        const real deficit = (counts - y) * inverse_shift;
        const real mean = positive_part(m[i]) + d.shift;
        const real excess = mean - counts;
        /* log(mean / counts), from whichever ratio is above 1, so that it cannot round to log 0. */
        const real lesser = counts < mean ? (counts > 0 ? counts : 1) : mean;
        const real size = hbip_log1p((excess < 0 ? -excess : excess) / lesser);
        const real log_ratio = excess < 0 ? -size : size;
        sum += weight * (excess - counts * log_ratio + deficit * (mean - d.shift));
        m[i] = weight * (excess / mean + deficit);
    }
    return sum;
}

HBIP_KERNEL static real gradient_kernel(block_data d, hbip_likelihood likelihood, size_t count,
                                        real *m)
{
    if (likelihood == HBIP_GAUSSIAN)
        return d.weights ? gaussian(d, true, count, m) : gaussian(d, false, count, m);
    return d.weights ? poisson_gaussian(d, true, count, m) : poisson_gaussian(d, false, count, m);
}

static void add_background(const hbip_data_term *data, const hbip_block *block)
{
    if (data->background)
        hbip_deliver(block->sites, data->background + block->first_site, HBIP_ADD, block->values);
}

static double block_gradient(const void *context, const hbip_block *block)
{
    const hbip_data_term *data = context;
    add_background(data, block);
    return gradient_kernel(data_of(data, block), data->likelihood, block->sites, block->values);
}

hbip_rewrite hbip_data_gradient(const hbip_data_term *data)
{
    return (hbip_rewrite){block_gradient, data};
}

static double block_information(const void *context, const hbip_block *block)
{
    const hbip_data_term *data = context;
    const block_data d = data_of(data, block);
    const bool counting = data->likelihood == HBIP_POISSON_GAUSSIAN;
    real *m = block->values;
    add_background(data, block);
    size_t present = 0;
    for (size_t i = 0; i < block->sites; i++) {
        const real weight = weight_at(d, d.weights != NULL, i);
        present += weight > 0;
        m[i] *= counting ? weight / (positive_part(m[i]) + d.shift) : weight;
    }
    return (double)present;
}

hbip_rewrite hbip_data_information(const hbip_data_term *data)
{
    return (hbip_rewrite){block_information, data};
}

static double block_curvature(const void *context, const hbip_block *block)
{
    const hbip_data_term *data = context;
    const block_data d = data_of(data, block);
    real *m = block->values;
    add_background(data, block);
    size_t present = 0;
    for (size_t i = 0; i < block->sites; i++) {
        const real weight = weight_at(d, d.weights != NULL, i);
        const real mean = positive_part(m[i]) + d.shift;
        present += weight > 0;
        m[i] = data->likelihood == HBIP_GAUSSIAN
                   ? weight
                   : weight * positive_part(datum_at(d, i) + d.shift) / (mean * mean);
    }
    return (double)present;
}

hbip_rewrite hbip_data_curvature(const hbip_data_term *data)
{
    return (hbip_rewrite){block_curvature, data};
}
