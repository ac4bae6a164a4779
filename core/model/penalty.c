#include "penalty.h"

#include "memory.h"
#include "parallel.h"

/* Sites whose sums stay in registers while the bands go by. */
enum { TILE = 64, VECTOR = 16 };

HBIP_INLINE void square_norms(const hbip_block *block, const real *precision, size_t first,
                              size_t count, real *norms)
{
    real sum[TILE] = {0};
    for (size_t b = 0; b < block->bands; b++) {
        const real *z = block->values + b * block->stride + first;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sum[i] += precision[b] * z[i] * z[i];
    }
    memcpy(norms + first, sum, count * sizeof *sum);
}

HBIP_INLINE void rescale(const hbip_block *block, const real *precision, size_t first, size_t count,
                         real *factors)
{
    real factor[TILE];
    memcpy(factor, factors + first, count * sizeof *factor);
    for (size_t b = 0; b < block->bands; b++) {
        real *z = block->values + b * block->stride + first;
        const real weight = precision[b];
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            z[i] *= weight * factor[i];
    }
}

typedef void tile_task(const hbip_block *block, const real *precision, size_t first, size_t count,
                       real *per_site);

/* Constant counts let the compiler unroll each task. */
HBIP_INLINE void for_tiles(tile_task *task, const hbip_block *block, const real *precision,
                           real *per_site)
{
    size_t first = 0;
    for (; first + TILE <= block->sites; first += TILE)
        task(block, precision, first, TILE, per_site);
    for (; first + VECTOR <= block->sites; first += VECTOR)
        task(block, precision, first, VECTOR, per_site);
    if (first < block->sites)
        task(block, precision, first, block->sites - first, per_site);
}

HBIP_KERNEL static double group_gradient(hbip_block block, const real *precision, real lambda,
                                         real eta)
{
    _Alignas(HBIP_ALIGNMENT) real per_site[HBIP_BLOCK];
    for_tiles(square_norms, &block, precision, per_site);

    real sum = 0;
    const real inverse_eta = 1 / eta;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < block.sites; i++) {
        const real half_square = per_site[i] / 2;
        const real inverse_theta = 1 / (eta / 2 + hbip_sqrt(eta * eta / 4 + half_square));
        const real excess = half_square * inverse_theta; /* theta - eta, without cancellation */
        sum += 2 * excess - eta * hbip_log1p(excess * inverse_eta);
        per_site[i] = lambda * (real)M_SQRT1_2 * inverse_theta;
    }

    for_tiles(rescale, &block, precision, per_site);
    return lambda * M_SQRT1_2 * sum;
}

static double block_gradient(const void *context, const hbip_block *block)
{
    const hbip_penalty *penalty = context;
    hbip_block group = *block;
    group.bands = penalty->grouping == HBIP_GROUP_SITES ? block->bands : 1;
    double sum = 0;
    for (size_t b = 0; b < block->bands; b += group.bands) {
        group.values = block->values + b * block->stride;
        sum += group_gradient(group, penalty->precision + block->first_band + b,
                              (real)penalty->lambda, (real)penalty->eta);
    }
    return sum;
}

hbip_rewrite hbip_penalty_gradient(const hbip_penalty *penalty)
{
    return (hbip_rewrite){block_gradient, penalty};
}
