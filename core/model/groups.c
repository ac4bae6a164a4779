#include "groups.h"

#include "parallel.h"

/* The indices first, first + stride, and so on below end. */
typedef struct {
    size_t first, end, stride;
} span;

HBIP_INLINE span span_of(const hbip_groups *groups, size_t group)
{
    const size_t sites = groups->sites;
    if (sites == 1)
        return (span){groups->starts[group], groups->starts[group + 1], 1};
    const size_t run = group / sites;
    return (span){groups->starts[run] * sites + group % sites, groups->starts[run + 1] * sites,
                  sites};
}

HBIP_INLINE double inner(span s, const real *a, const real *b)
{
    double sum = 0;
    for (size_t k = s.first; k < s.end; k += s.stride)
        sum += (double)a[k] * b[k];
    return sum;
}

typedef struct {
    hbip_curvature at;
    const real *input;
    real *output;
    double scale;
} group_pass;

static double for_groups(hbip_block_task *task, group_pass pass)
{
    double sum = 0;
    hbip_for_blocks(hbip_group_count(&pass.at.groups), task, &pass, 1, &sum);
    return sum;
}

/* Works on `count` groups of one run, from `group` on. Returns its share of a sum. */
typedef double strip_task(const group_pass *pass, size_t group, size_t count);

/* An image's groups lie side by side, so loops over them vectorise. A matrix's come one by one. */
HBIP_INLINE void for_strips(strip_task *task, const group_pass *pass, size_t first, size_t count,
                            double *sum)
{
    const size_t sites = pass->at.groups.sites, end = first + count;
    if (sites == 1) {
        for (size_t j = first; j < end; j++)
            *sum += task(pass, j, 1);
        return;
    }
    for (size_t j = first; j < end; j += count) {
        count = hbip_smaller(end - j, sites - j % sites);
        *sum += task(pass, j, count);
    }
}

HBIP_INLINE void square_norms(span s, size_t count, const real *v, double *squares)
{
    for (size_t i = 0; i < count; i++)
        squares[i] = 0;
    for (size_t k = s.first; k < s.end; k += s.stride)
        for (size_t i = 0; i < count; i++)
            squares[i] += (double)v[k + i] * v[k + i];
}

HBIP_INLINE double value_of_strip(const group_pass *pass, size_t group, size_t count)
{
    double squares[HBIP_BLOCK], sum = 0;
    square_norms(span_of(&pass->at.groups, group), count, pass->at.z, squares);
    for (size_t i = 0; i < count; i++)
        sum += hbip_group_penalty(pass->at.eta, squares[i]);
    return sum;
}

HBIP_KERNEL static void add_values(void *context, size_t first, size_t count, double *sums)
{
    for_strips(value_of_strip, context, first, count, sums);
}

double hbip_groups_value(const hbip_groups *groups, double eta, const real *z)
{
    return for_groups(add_values, (group_pass){.at = {*groups, eta, .z = z}});
}

HBIP_INLINE double variances_of_strip(const group_pass *pass, size_t group, size_t count)
{
    double squares[HBIP_BLOCK];
    square_norms(span_of(&pass->at.groups, group), count, pass->at.z, squares);
    for (size_t i = 0; i < count; i++)
        pass->output[group + i] = (real)hbip_variance(pass->at.eta, squares[i]);
    return 0;
}

HBIP_KERNEL static void store_variances(void *context, size_t first, size_t count, double *sums)
{
    for_strips(variances_of_strip, context, first, count, sums);
}

void hbip_groups_variances(const hbip_groups *groups, double eta, const real *z, real *theta)
{
    for_groups(store_variances, (group_pass){.at = {*groups, eta, .z = z}, .output = theta});
}

/* `in_target` spans the same groups in `target` as `s` does in p. */
HBIP_INLINE void move_strip(span s, span in_target, size_t count, const real *target,
                            double approach, real *p)
{
    double squares[HBIP_BLOCK], factor[HBIP_BLOCK];
    square_norms(s, count, p, squares);
    square_norms(in_target, count, target, factor);
    for (size_t i = 0; i < count; i++) {
        const double room = 1 - sqrt(squares[i]), norm = sqrt(factor[i]);
        const double radius = 1 - approach * (room > 0 ? room : 0);
        factor[i] = norm > radius ? radius / norm : 1;
    }
    for (size_t k = s.first, t = in_target.first; k < s.end; k += s.stride, t += in_target.stride)
        for (size_t i = 0; i < count; i++)
            p[k + i] = (real)(factor[i] * target[t + i]);
}

HBIP_INLINE double move_stored(const group_pass *pass, size_t group, size_t count)
{
    const span s = span_of(&pass->at.groups, group);
    move_strip(s, s, count, pass->input, pass->scale, pass->output);
    return 0;
}

HBIP_KERNEL static void move_duals(void *context, size_t first, size_t count, double *sums)
{
    for_strips(move_stored, context, first, count, sums);
}

void hbip_groups_move_duals(const hbip_groups *groups, const real *target, double approach, real *p)
{
    for_groups(move_duals, (group_pass){{.groups = *groups}, target, p, approach});
}

double hbip_groups_feasible_scale(const hbip_groups *groups, double eta, const real *z,
                                  const real *p)
{
    double least = 1;
    for (size_t j = 0; j < hbip_group_count(groups); j++) {
        const span s = span_of(groups, j);
        const double square = inner(s, p, p);
        if (square < 1)
            continue;
        /* The slope itself keeps 1 - |p|^2 = eta / theta from the boundary. */
        const double margin = eta > 0 ? fmin(eta / hbip_variance(eta, inner(s, z, z)), 0.5) : 0;
        least = fmin(least, (1 - margin) / square);
    }
    return sqrt(least);
}

/* theta |q - slope|^2 + eta (k - 1 - log k), with k = theta (1 - |q|^2) / eta. */
static void add_gaps(void *context, size_t first, size_t count, double *sums)
{
    const group_pass pass = *(const group_pass *)context;
    const hbip_curvature at = pass.at;
    for (size_t j = first; j < first + count; j++) {
        const span s = span_of(&at.groups, j);
        const double theta = hbip_variance(at.eta, inner(s, at.z, at.z));
        if (theta == 0)
            continue;
        for (size_t k = s.first; k < s.end; k += s.stride) {
            const double miss = pass.scale * at.p[k] - M_SQRT1_2 * at.z[k] / theta;
            sums[0] += theta * miss * miss;
        }
        const double room = 1 - pass.scale * pass.scale * inner(s, at.p, at.p);
        const double slack = theta * fmax(room, HBIP_REAL_EPSILON / 2);
        const double excess = slack - at.eta;
        sums[0] += at.eta > 0 ? fmax(excess - at.eta * log1p(excess / at.eta), 0) : slack;
    }
}

double hbip_groups_gap(const hbip_groups *groups, double eta, const real *z, const real *p,
                       double scale)
{
    return M_SQRT1_2 *
           for_groups(add_gaps, (group_pass){.at = {*groups, eta, z, .p = p}, .scale = scale});
}

/* The groups of one run at consecutive sites, and vectors whose bands are `stride` apart. */
typedef struct {
    size_t group, sites;
    span at;           /* Of the first group, in z and p. */
    const real *roots; /* R, one a band; or NULL for I. */
    bool moves;        /* If not, the input is 0 and is not read. */
    const real *input;
    real *output;
    size_t stride;
} strip;

/* Adds the terms that the dual brings into H R input. */
HBIP_INLINE void add_coupling(const hbip_curvature *at, strip s, real *of_p, real *of_z)
{
    real along_z[HBIP_BLOCK], along_p[HBIP_BLOCK];
    for (size_t i = 0; i < s.sites; i++)
        along_z[i] = along_p[i] = 0;
    for (size_t k = s.at.first, b = 0; k < s.at.end; k += s.at.stride, b++) {
        const real root = s.roots ? s.roots[b] : 1, *v = s.input + b * s.stride;
        for (size_t i = 0; i < s.sites; i++) {
            along_z[i] += root * v[i] * at->z[k + i];
            along_p[i] += root * v[i] * at->p[k + i];
        }
    }
    for (size_t i = 0; i < s.sites; i++) {
        const real half = (real)M_SQRT1_2 / (2 * at->theta[s.group + i] - (real)at->eta);
        of_p[i] -= half * along_z[i];
        of_z[i] -= half * along_p[i];
    }
}

/* output = factor R (H R input + slopes * the slope) */
HBIP_INLINE void bend_strip(const hbip_curvature *at, strip s, real factor, real slopes)
{
    real weight[HBIP_BLOCK], of_p[HBIP_BLOCK], of_z[HBIP_BLOCK];
    for (size_t i = 0; i < s.sites; i++) {
        weight[i] = factor * (real)M_SQRT1_2 / at->theta[s.group + i];
        of_p[i] = 0;
        of_z[i] = slopes;
    }
    const bool coupled = at->p && s.moves;
    if (coupled)
        add_coupling(at, s, of_p, of_z);
    for (size_t k = s.at.first, b = 0; k < s.at.end; k += s.at.stride, b++) {
        const real root = s.roots ? s.roots[b] : 1;
#pragma omp simd
        for (size_t i = 0; i < s.sites; i++) {
            const size_t j = b * s.stride + i;
            real sum = s.moves ? root * s.input[j] : 0;
            if (coupled)
                sum += of_p[i] * at->p[k + i];
            if (coupled || slopes != 0)
                sum += of_z[i] * at->z[k + i];
            s.output[j] = root * weight[i] * sum;
        }
    }
}

HBIP_INLINE double bend_stored(const group_pass *pass, size_t group, size_t count)
{
    const span s = span_of(&pass->at.groups, group);
    real *output = pass->output + s.first;
    const real *input = pass->input ? pass->input + s.first : output;
    bend_strip(&pass->at,
               (strip){group, count, s, NULL, pass->input != NULL, input, output, s.stride}, 1,
               (real)pass->scale);
    return 0;
}

HBIP_KERNEL static void bend(void *context, size_t first, size_t count, double *sums)
{
    for_strips(bend_stored, context, first, count, sums);
}

/* The part of a block that belongs to a run. It has no sites if the run lies elsewhere. */
HBIP_INLINE strip strip_of(const hbip_scaled_curvature *self, const hbip_block *block, size_t run)
{
    const hbip_groups *groups = &self->curvature.groups;
    const size_t band = groups->starts[run], group = run * groups->sites + block->first_site;
    if (band < block->first_band || band >= block->first_band + block->bands)
        return (strip){0};
    real *values = block->values + (band - block->first_band) * block->stride;
    return (strip){group,  block->sites, span_of(groups, group), self->roots + band, true,
                   values, values,       block->stride};
}

HBIP_KERNEL static double bend_block(const void *context, const hbip_block *block)
{
    const hbip_scaled_curvature self = *(const hbip_scaled_curvature *)context;
    for (size_t run = 0; run < self.curvature.groups.runs; run++) {
        const strip s = strip_of(&self, block, run);
        if (s.sites)
            bend_strip(&self.curvature, s, (real)self.lambda, 0);
    }
    return 0;
}

HBIP_KERNEL static double move_block(const void *context, const hbip_block *block)
{
    const hbip_dual_move self = *(const hbip_dual_move *)context;
    const hbip_groups *groups = &self.at.curvature.groups;
    for (size_t run = 0; run < groups->runs; run++) {
        strip s = strip_of(&self.at, block, run);
        if (!s.sites)
            continue;
        const size_t bands = groups->starts[run + 1] - groups->starts[run];
        for (size_t b = 0; b < bands; b++)
            for (size_t i = 0; i < s.sites; i++)
                s.output[b * s.stride + i] *= s.roots[b];
        s.roots = NULL;
        bend_strip(&self.at.curvature, s, 1, 1);
        move_strip(s.at, (span){0, bands * s.stride, s.stride}, s.sites, s.output, self.approach,
                   self.p);
    }
    return 0;
}

hbip_rewrite hbip_dual_rewrite(const hbip_dual_move *move)
{
    return (hbip_rewrite){move_block, move};
}

hbip_rewrite hbip_curvature_rewrite(const hbip_scaled_curvature *curvature)
{
    return (hbip_rewrite){bend_block, curvature};
}

void hbip_curvature_apply(const hbip_curvature *curvature, real *v)
{
    for_groups(bend, (group_pass){*curvature, v, v, .scale = 0});
}

void hbip_curvature_slope(const hbip_curvature *curvature, const real *change, real *v)
{
    for_groups(bend, (group_pass){*curvature, change, v, .scale = 1});
}

/* Scales the block's component along e = of_p p + of_z z by `factor`. */
static void stretch(const hbip_curvature *at, span s, double of_p, double of_z, double factor,
                    size_t width, real *block)
{
    double square = 0;
    for (size_t k = s.first; k < s.end; k += s.stride)
        square += pow(of_p * at->p[k] + of_z * at->z[k], 2);
    /* Where p and z are parallel, one of the two directions is only rounding. */
    if (square < HBIP_REAL_EPSILON)
        return;
    for (size_t column = 0; column < width; column++) {
        double along = 0;
        for (size_t k = s.first, i = column; k < s.end; k += s.stride, i += width)
            along += (of_p * at->p[k] + of_z * at->z[k]) * block[i];
        along *= (factor - 1) / square;
        for (size_t k = s.first, i = column; k < s.end; k += s.stride, i += width)
            block[i] += (real)(along * (of_p * at->p[k] + of_z * at->z[k]));
    }
}

/* (p a' + a p') / 2 has the eigenvectors p / |p| +- a / |a|, with values (p'a +- |p| |a|) / 2. */
void hbip_curvature_root(const hbip_curvature *curvature, size_t group, size_t width, real *block)
{
    const hbip_curvature *at = curvature;
    const span s = span_of(&at->groups, group);
    const size_t rows = (s.end - s.first + s.stride - 1) / s.stride;
    double weight = M_SQRT1_2 / at->theta[group];
    const double half = M_SQRT1_2 / (2 * at->theta[group] - at->eta);
    const double cross = at->p ? inner(s, at->p, at->z) : 0;
    if (rows == 1) {
        weight *= fmax(1 - 2 * half * cross, 0);
    } else if (at->p) {
        const double p = sqrt(inner(s, at->p, at->p));
        const double z = sqrt(inner(s, at->z, at->z));
        for (int sign = -1; sign <= 1 && p * z > 0; sign += 2)
            stretch(at, s, 1 / p, sign / z, sqrt(fmax(1 - half * (cross + sign * p * z), 0)), width,
                    block);
    }
    const real root = (real)sqrt(weight);
    for (size_t i = 0; i < rows * width; i++)
        block[i] *= root;
}
