#include "parallel.h"

#include "shape.h"

#include <omp.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { MAX_RUNS = 128, BLOCKS_PER_THREAD = 8 };

#ifdef __SSE__
static unsigned flush_subnormals(void)
{
    const unsigned flush_and_read_as_zero = 0x8040;
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | flush_and_read_as_zero);
    return before;
}

static void restore_subnormals(unsigned before)
{
    _mm_setcsr(before);
}
#else
static unsigned flush_subnormals(void)
{
    return 0;
}

static void restore_subnormals(unsigned before)
{
    (void)before;
}
#endif

int hbip_threads(void)
{
    return omp_get_max_threads();
}

void hbip_for_tasks(size_t count, int threads, hbip_task *task, void *context, size_t sum_count,
                    double *sums)
{
    const size_t runs = hbip_smaller(count, MAX_RUNS);
    double partial[MAX_RUNS][HBIP_MAX_SUMS];
#pragma omp parallel num_threads(threads) if (runs > 1)
    {
        const unsigned before = flush_subnormals();
#pragma omp for schedule(static) nowait
        for (size_t run = 0; run < runs; run++) {
            double own[HBIP_MAX_SUMS] = {0};
            for (size_t i = count * run / runs; i < count * (run + 1) / runs; i++)
                task(context, i, omp_get_thread_num(), own);
            for (size_t k = 0; k < sum_count; k++)
                partial[run][k] = own[k];
        }
        restore_subnormals(before);
    }
    for (size_t k = 0; k < sum_count; k++) {
        sums[k] = 0;
        for (size_t run = 0; run < runs; run++)
            sums[k] += partial[run][k];
    }
}

typedef struct {
    size_t elements;
    hbip_block_task *task;
    void *context;
} block_loop;

static void run_block(void *context, size_t index, int thread, double *sums)
{
    (void)thread;
    const block_loop *loop = context;
    const size_t first = index * HBIP_BLOCK;
    loop->task(loop->context, first, hbip_smaller(HBIP_BLOCK, loop->elements - first), sums);
}

void hbip_for_blocks(size_t elements, hbip_block_task *task, void *context, size_t sum_count,
                     double *sums)
{
    block_loop loop = {elements, task, context};
    const size_t blocks = (elements + HBIP_BLOCK - 1) / HBIP_BLOCK;
    const int threads = blocks > BLOCKS_PER_THREAD ? hbip_threads() : 1;
    hbip_for_tasks(blocks, threads, run_block, &loop, sum_count, sums);
}

static void clear_block(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    memset((char *)context + first, 0, count);
}

void hbip_clear(void *memory, size_t bytes)
{
    hbip_for_blocks(bytes, clear_block, memory, 0, NULL);
}
