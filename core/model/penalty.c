#include "penalty.h"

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

/* The bands of a block that share their variances, and the squared norm at each site. */
typedef struct {
    _Alignas(HBIP_ALIGNMENT) real norms[HBIP_BLOCK];
    hbip_steered steered;
    hbip_block block;
    const real *precision;
    const hbip_steering *steering; /* NULL where it does not apply. */
    real along_square;
    real other_precision[HBIP_LEVEL_BANDS]; /* Without the slopes, which the steering weighs. */
} group;

static size_t group_size(const hbip_penalty *penalty, const hbip_block *block)
{
    return penalty->grouping == HBIP_GROUP_SITES ? block->bands : 1;
}

/* The group that starts at `band` of the block. */
HBIP_KERNEL static void measure(const hbip_penalty *penalty, const hbip_block *block, size_t band,
                                group *restrict g)
{
    g->block = *block;
    g->block.values += band * block->stride;
    g->block.first_band += band;
    g->block.bands = group_size(penalty, block);
    g->precision = penalty->precision + g->block.first_band;
    g->steering = g->block.first_band == 0 ? penalty->steering : NULL;
    g->along_square = (real)(penalty->along * penalty->along);
    if (g->steering) {
        g->precision = memcpy(g->other_precision, g->precision, g->block.bands * sizeof(real));
        hbip_clear_slopes(g->steering, g->other_precision);
    }
    for_tiles(square_norms, &g->block, g->precision, g->norms);
    if (!g->steering)
        return;
    hbip_steer(g->steering, &g->block, &g->steered);
    const real along_square = g->along_square;
    for (size_t i = 0; i < block->sites; i++)
        g->norms[i] = g->steered.relief[i] * g->norms[i] + along_square * g->steered.square[i];
}

HBIP_INLINE real variance(real eta, real square)
{
    return eta / 2 + hbip_sqrt(eta * eta / 4 + square / 2);
}

HBIP_KERNEL static double group_gradient(group *restrict g, real lambda, real eta)
{
    const size_t sites = g->block.sites;
    real *factors = g->norms;
    real sum = 0;
    const real inverse_eta = 1 / eta;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < sites; i++) {
        const real inverse_theta = 1 / variance(eta, g->norms[i]);
        const real excess = g->norms[i] / 2 * inverse_theta; /* theta - eta, without cancellation */
        sum += 2 * excess - eta * hbip_log1p(excess * inverse_eta);
        factors[i] = lambda * (real)M_SQRT1_2 * inverse_theta;
    }
    if (g->steering) {
        const real along_square = g->along_square;
        for (size_t i = 0; i < sites; i++) {
            g->steered.relief[i] *= factors[i];
            factors[i] *= along_square;
        }
    }
    for_tiles(rescale, &g->block, g->precision, g->steering ? g->steered.relief : factors);
    if (g->steering)
        hbip_add_pull(g->steering, &g->steered, factors, &g->block);
    return lambda * M_SQRT1_2 * sum;
}

static double block_gradient(const void *context, const hbip_block *block)
{
    const hbip_penalty *penalty = context;
    double sum = 0;
    group g;
    for (size_t b = 0; b < block->bands; b += group_size(penalty, block)) {
        measure(penalty, block, b, &g);
        sum += group_gradient(&g, (real)penalty->lambda, (real)penalty->eta);
    }
    return sum;
}

hbip_rewrite hbip_penalty_gradient(const hbip_penalty *penalty)
{
    return (hbip_rewrite){block_gradient, penalty};
}

static size_t map_of(const hbip_penalty *penalty, const hbip_operator *frame, size_t band)
{
    if (penalty->grouping == HBIP_GROUP_NONE)
        return band;
    return frame->band ? (size_t)frame->band[band].level : 0;
}

size_t hbip_variance_maps(const hbip_penalty *penalty, const hbip_operator *frame)
{
    return map_of(penalty, frame, frame->bands - 1) + 1;
}

static double block_variances(const void *context, const hbip_block *block)
{
    const hbip_penalty_survey *survey = context;
    const hbip_penalty *penalty = survey->penalty;
    group g;
    for (size_t b = 0; b < block->bands; b += group_size(penalty, block)) {
        measure(penalty, block, b, &g);
        const size_t map = map_of(penalty, survey->frame, g.block.first_band);
        real *theta = survey->maps + map * survey->frame->sites + block->first_site;
        for (size_t i = 0; i < block->sites; i++)
            theta[i] = variance((real)penalty->eta, g.norms[i]);
    }
    return 0;
}

hbip_rewrite hbip_penalty_variances(const hbip_penalty_survey *survey)
{
    return (hbip_rewrite){block_variances, survey};
}

static real total_precision(const real *precision, size_t bands)
{
    real total = 0;
    for (size_t b = 0; b < bands; b++)
        total += precision[b];
    return total;
}

HBIP_KERNEL static void add_stiffness(const group *g, real eta, real scale, real *restrict sums)
{
    const real own = total_precision(g->precision, g->block.bands);
    const hbip_steered *s = &g->steered;
    // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): `measure` sets the norm of every site.
    for (size_t i = 0; g->steering && i < g->block.sites; i++)
        sums[i] += scale * (own * s->relief[i] + g->along_square * s->trace[i]) /
                   variance(eta, g->norms[i]);
    for (size_t i = 0; !g->steering && i < g->block.sites; i++)
        sums[i] += scale * own / variance(eta, g->norms[i]);
    // NOLINTEND(clang-analyzer-core.CallAndMessage)
}

static double block_stiffness(const void *context, const hbip_block *block)
{
    const hbip_penalty_survey *survey = context;
    const hbip_penalty *penalty = survey->penalty;
    if (block->first_band > 0)
        return 0;
    const real eta = (real)penalty->eta, all = total_precision(penalty->precision, block->bands);
    real *sums = memset(survey->maps + block->first_site, 0, block->sites * sizeof *sums);
    group g;
    for (size_t b = 0; all > 0 && b < block->bands; b += group_size(penalty, block)) {
        measure(penalty, block, b, &g);
        add_stiffness(&g, eta, eta / all, sums);
    }
    return 0;
}

hbip_rewrite hbip_penalty_stiffness(const hbip_penalty_survey *survey)
{
    return (hbip_rewrite){block_stiffness, survey};
}
