#include "slabs.h"

#include "memory.h"

#include <omp.h>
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

static slab slab_around(const hbip_scan_job *job, size_t first_kept, size_t slices)
{
    const size_t first_slice = job->source.layout->first_slice + first_kept;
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
    const double voxel = HBIP_BYTES_PER_VOXEL + HBIP_BYTES_PER_LEVEL * (job->used.prior.levels - 1);
    const bool padded =
        plan->scan.beam == HBIP_CONE_BEAM || (plan->scan.beam == HBIP_FAN_BEAM && s.rows > 1);
    const double padding = padded ? sizeof(float) : 0;
    const double column = voxel * (double)s.planes + padding * HBIP_EXTRA_PLANES;
    const double detector = HBIP_BYTES_PER_RAY * (double)s.rows + padding * HBIP_EXTRA_ROWS;
    return hbip_ray_source_bytes(job->source.layout) +
           column * (double)(plan->width * plan->width) +
           detector * (double)(plan->scan.views * plan->scan.detectors);
}

static double largest_slab_bytes(const hbip_scan_job *job, size_t thickness)
{
    const size_t slices = job->source.layout->slices;
    double most = 0;
    for (size_t first = 0; first < slices; first += thickness) {
        const slab s = slab_around(job, first, hbip_smaller(thickness, slices - first));
        most = fmax(most, bytes_of(job, s));
    }
    return most;
}

double hbip_one_slab_bytes(const hbip_scan_job *job)
{
    return largest_slab_bytes(job, job->source.layout->slices);
}

hbip_status hbip_choose_thickness(const hbip_scan_job *job, hbip_budget budget, size_t *thickness)
{
    const size_t last = job->source.layout->slices - 1;
    *thickness = last + 1;
    while (*thickness > 1 && largest_slab_bytes(job, *thickness) > hbip_budget_usable(budget)) {
        const size_t count = last / (*thickness - 1) + 1;
        *thickness = last / count + 1;
    }
    return hbip_budget_check(budget, largest_slab_bytes(job, *thickness), "the thinnest slab",
                             job->error);
}

void hbip_locate_slab(const hbip_scan_job *job, hbip_tile *tile)
{
    const slab s = slab_around(job, tile->write.z, tile->write.depth);
    hbip_locate_rows(job->source.layout, s.first_row, s.rows, tile);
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

/* Gathers what is kept at the start of `u`. */
static void crop(const hbip_scan_job *job, slab s, float *u)
{
    const hbip_acquisition *a = job->source.layout;
    const size_t width = job->plan.width;
    const size_t margin = (width - a->size) / 2;
    const size_t skipped = (size_t)((ptrdiff_t)s.first_slice - s.first_plane);
    for (size_t row = 0; row < s.slices * a->size; row++) {
        const float *from =
            u + ((skipped + row / a->size) * width + margin + row % a->size) * width;
        for (size_t x = 0; x < a->size; x++)
            u[row * a->size + x] = (float)(from[margin + x] / a->voxel);
    }
}

static hbip_status invert(hbip_scan_job *job, slab s, hbip_sinogram rays, hbip_monitor monitor,
                          float *u)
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
        hbip_record_outcome(job->context, job->source.channel, job->source.frame, &outcome,
                            omp_get_wtime() - began);
    return status;
}

hbip_status hbip_reconstruct_slab(hbip_scan_job *job, hbip_box box, const hbip_sink *sink,
                                  size_t *dead)
{
    static const char stage[] = "reconstructing";
    const slab s = slab_around(job, box.z, box.depth);
    job->source.frame = box.frame;
    hbip_sinogram rays = {0};
    float *u = hbip_allocate(s.planes * job->plan.width * job->plan.width, sizeof *u);
    if (!u)
        return hbip_out_of_memory(job->error);
    hbip_status status = hbip_read_clean_rays(job, s.first_row, s.rows, &rays, job->error);
    if (status == HBIP_OK) {
        *dead += count_dead(rays, s);
        status = invert(job, s, rays, hbip_scan_monitor(job, stage), u);
    }
    free(rays.values);
    if (status == HBIP_OK) {
        crop(job, s, u);
        status = sink->write(sink->user, box, u, job->error);
    }
    free(u);
    return status == HBIP_OK ? hbip_progress(job->context, stage, 1) : status;
}
