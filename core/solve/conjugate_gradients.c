#include "conjugate_gradients.h"

#include "parallel.h"

typedef struct {
    const real *a, *b;
} dot_pass;

HBIP_KERNEL static void add_products(void *context, size_t first, size_t count, double *sums)
{
    const dot_pass pass = *(const dot_pass *)context;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = first; i < first + count; i++)
        sum += (double)pass.a[i] * pass.b[i];
    sums[0] += sum;
}

double hbip_dot(size_t count, const real *a, const real *b)
{
    double sum = 0;
    hbip_for_blocks(count, add_products, &(dot_pass){a, b}, 1, &sum);
    return sum;
}

typedef struct {
    real *x, *residual, *direction;
    real *work; /* H times the direction, then the preconditioned residual. */
    real factor;
} vectors;

HBIP_KERNEL static void turn(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const vectors v = *(const vectors *)context;
    for (size_t i = first; i < first + count; i++)
        v.direction[i] = v.work[i] + v.factor * v.direction[i];
}

HBIP_KERNEL static void advance(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const vectors v = *(const vectors *)context;
#pragma omp simd
    for (size_t i = first; i < first + count; i++) {
        v.x[i] += v.factor * v.direction[i];
        v.residual[i] -= v.factor * v.work[i];
        v.work[i] = v.residual[i];
    }
}

hbip_status hbip_conjugate_gradients(const hbip_equations *equations, hbip_accuracy accuracy,
                                     real *residual, real *x, real *scratch, hbip_error *error)
{
    const size_t n = equations->size;
    void *context = equations->context;
    vectors v = {x, residual, scratch, scratch + n, 0};
    hbip_clear(x, n * sizeof *x);
    hbip_clear(v.direction, n * sizeof *x);
    memcpy(v.work, residual, n * sizeof *x);
    double goal = 0;
    double previous = INFINITY;
    for (size_t k = 0; k < accuracy.max_iterations; k++) {
        hbip_status status = equations->precondition(context, v.work, error);
        if (status != HBIP_OK)
            return status;
        const double energy = hbip_dot(n, residual, v.work);
        if (k == 0)
            goal = accuracy.reduction * accuracy.reduction * energy;
        if (!(energy > 0) ||
            (energy <= goal && sqrt(hbip_dot(n, residual, residual)) <= accuracy.residual))
            break;
        v.factor = (real)(energy / previous);
        previous = energy;
        hbip_for_blocks(n, turn, &v, 0, NULL);
        status = equations->multiply(context, v.direction, v.work, error);
        if (status != HBIP_OK)
            return status;
        const double length = energy / hbip_dot(n, v.direction, v.work);
        if (!(length > 0) || isinf(length))
            break;
        const double allowed = equations->limit ? equations->limit(context, length) : length;
        v.factor = (real)allowed;
        hbip_for_blocks(n, advance, &v, 0, NULL);
        if (allowed < length)
            break;
    }
    return HBIP_OK;
}
