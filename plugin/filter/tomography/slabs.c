#include "slabs.h"

#include "memory.h"
#include "resources.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* Slices over which the prior forgets where a slab ends. */
enum { OVERLAP = 3 };

/* Slices and planes are numbered as the rows that they fall on at the axis. */
typedef struct {
    size_t first_slice, slices; /* What is kept. */
    size_t first_row, rows;     /* What is read. */
    ptrdiff_t first_plane;      /* What is solved for. A cone sees past the first and last row. */
    size_t planes;
} slab;

typedef struct {
    double low, high;
} span;

/* Where heights go when they are scaled about the source's by anything from `a` to `b`. */
static span spread(span s, double center, double a, double b)
{
    return (span){floor(center + fmin(a * (s.low - center), b * (s.low - center))),
                  ceil(center + fmax(a * (s.high - center), b * (s.high - center)))};
}

static slab slab_around(const hbip_scan_job *job, size_t first_slice, size_t slices)
{
    const hbip_scan *scan = &job->plan.scan;
    const bool solved = job->used.volume.method == HBIP_WITH_PRIOR;
    const bool cone = scan->beam == HBIP_CONE_BEAM;
    const double overlap = solved && job->plan.prior.z_weight > 0 ? OVERLAP : 0;
    const span kept = {(double)first_slice, (double)(first_slice + slices - 1)};
    const double depth = (solved ? 0.5 : M_SQRT1_2) * (double)job->plan.width / scan->source_axis;

    span rows = {kept.low - overlap, kept.high + overlap};
    if (cone)
        rows = spread(rows, scan->center_row, 1 / (1 + depth), 1 / fmax(1 - depth, 0.01));
    rows = (span){fmax(rows.low, 0), fmin(rows.high, (double)scan->rows - 1)};
    span planes = rows;
    if (cone)
        planes = solved ? spread(rows, scan->center_row, 1 - depth, 1 + depth) : kept;
    return (slab){first_slice,           slices,
                  (size_t)rows.low,      (size_t)(rows.high - rows.low) + 1,
                  (ptrdiff_t)planes.low, (size_t)(planes.high - planes.low) + 1};
}

static double bytes_of(const hbip_scan_job *job, slab s)
{
    const hbip_scan_plan *plan = &job->plan;
    return HBIP_BYTES_PER_VOXEL * (double)(s.planes * plan->width * plan->width) +
           HBIP_BYTES_PER_RAY * (double)(s.rows * plan->scan.views * plan->scan.detectors);
}

static slab slab_of(const hbip_scan_job *job, size_t index, size_t count)
{
    const hbip_acquisition *a = job->source.layout;
    const size_t first = index * a->slices / count;
    return slab_around(job, a->first_slice + first, (index + 1) * a->slices / count - first);
}

/* The fewest equal slabs that fit. */
static hbip_status count_slabs(const hbip_scan_job *job, size_t *count)
{
    const double budget = hbip_memory_budget(job->used.memory);
    double most = 0;
    for (*count = 1; *count <= job->source.layout->slices; ++*count) {
        most = 0;
        for (size_t i = 0; i < *count; i++)
            most = fmax(most, bytes_of(job, slab_of(job, i, *count)));
        if (most <= budget)
            return HBIP_OK;
    }
    const double mebibyte = 1 << 20;
    return hbip_fail(job->error, HBIP_INVALID,
                     "the thinnest slab needs %.0fM of memory, but there is only %.3gM",
                     ceil(most / mebibyte), budget / mebibyte);
}

/* A cone's slices use other rows too, but these count each ray once. */
static size_t count_dead(hbip_sinogram rays, slab s)
{
    size_t dead = 0;
    for (size_t view = 0; view < rays.views; view++) {
        const float *kept = hbip_ray_line(rays, view, s.first_slice - s.first_row);
        for (size_t i = 0; i < s.slices * rays.detectors; i++)
            dead += isnan(kept[i]) != 0;
    }
    return dead;
}

static void crop(const hbip_scan_job *job, slab s, const float *u, float *output)
{
    const hbip_acquisition *a = job->source.layout;
    const size_t width = job->plan.width;
    const size_t margin = (width - a->size) / 2;
    const size_t skipped = (size_t)((ptrdiff_t)s.first_slice - s.first_plane);
    float *to = output + (s.first_slice - a->first_slice) * a->size * a->size;
    for (size_t row = 0; row < s.slices * a->size; row++) {
        const float *from =
            u + ((skipped + row / a->size) * width + margin + row % a->size) * width;
        for (size_t x = 0; x < a->size; x++)
            to[row * a->size + x] = (float)(from[margin + x] / a->voxel);
    }
}

static hbip_status invert(hbip_scan_job *job, slab s, size_t frame, hbip_sinogram rays,
                          hbip_monitor monitor, float *u)
{
    hbip_scan_plan plan = job->plan;
    plan.scan.rows = s.rows;
    plan.scan.center_row -= (double)s.first_row;
    plan.scan.center_plane = job->plan.scan.center_row - (double)s.first_plane;
    if (job->used.volume.method == HBIP_BY_FBP)
        return hbip_invert(&plan, rays, s.planes, NULL, u, NULL, job->error);

    const double began = omp_get_wtime();
    const hbip_solver_settings *solver = &job->used.solver;
    const hbip_control control = {(size_t)solver->iterations, solver->tolerance, monitor};
    hbip_outcome outcome = {0};
    const hbip_status status =
        hbip_invert(&plan, rays, s.planes, &control, u, &outcome, job->error);
    if (status == HBIP_OK)
        hbip_record_outcome(job->context, job->channel, frame, &outcome, omp_get_wtime() - began);
    return status;
}

hbip_status hbip_reconstruct_slabs(hbip_scan_job *job, size_t frame, float *output, size_t *dead)
{
    size_t count = 0;
    hbip_status status = count_slabs(job, &count);
    for (size_t i = 0; i < count && status == HBIP_OK; i++) {
        const slab s = slab_of(job, i, count);
        char stage[64] = "reconstructing";
        if (count > 1)
            (void)snprintf(stage, sizeof stage, "reconstructing slab %zu/%zu", i + 1, count);
        hbip_sinogram rays = {0};
        float *u = hbip_allocate(s.planes * job->plan.width * job->plan.width, sizeof *u);
        status = u ? hbip_read_clean_rays(job, s.first_row, s.rows, &rays, job->error)
                   : hbip_out_of_memory(job->error);
        if (status == HBIP_OK) {
            *dead += count_dead(rays, s);
            status = invert(job, s, frame, rays, hbip_scan_monitor(job, stage), u);
        }
        if (status == HBIP_OK) {
            crop(job, s, u, output);
            status = hbip_progress(job->context, stage, 1);
        }
        free(rays.values);
        free(u);
    }
    job->stage = NULL;
    return status;
}
