/* Parallel loops whose results are the same bits for any number of threads. */
#ifndef HBIP_PARALLEL_H
#define HBIP_PARALLEL_H

#include <stddef.h>

/* Elements in a block of hbip_for_blocks: several vectors of them fit the first-level cache. */
enum { HBIP_BLOCK = 1024 };
enum { HBIP_MAX_SUMS = 40 };

/* Does task `index`, and adds to `sums`. `thread` picks its scratch. */
typedef void hbip_task(void *context, size_t index, int thread, double *sums);

/* Runs tasks 0 to count - 1 on at most `threads` threads, and stores the totals of their first
   `sum_count` sums. Fixed runs of tasks are added in order, whichever thread did them. Subnormal
   numbers are flushed to zero meanwhile: dark regions decay into them, and they are slow. */
void hbip_for_tasks(size_t count, int threads, hbip_task *task, void *context, size_t sum_count,
                    double *sums);

typedef void hbip_block_task(void *context, size_t first, size_t count, double *sums);

/* The same over the elements of a vector, in blocks of at most HBIP_BLOCK. */
void hbip_for_blocks(size_t elements, hbip_block_task *task, void *context, size_t sum_count,
                     double *sums);

/* How far apart to keep scratch of `count` elements for each thread. The gap of a page keeps one
   core's prefetcher from pulling lines away from the next, which can halve the speed of both. */
static inline size_t hbip_scratch_stride(size_t count, size_t size)
{
    const size_t page = 4096 / size;
    return (count + 2 * page - 1) / page * page;
}

/* memset to zero, on all threads. */
void hbip_clear(void *memory, size_t bytes);

/* The threads that the caller's OpenMP settings allow. */
int hbip_threads(void);

#endif
