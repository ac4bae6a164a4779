/* The step from one pixel to the next, as a median over views, holds the stripes and little of the
   object. A running median takes the object's slope out of those steps, and after summing them a
   second takes out its edges. Each half of the scan is measured apart: a stripe is in both, and
   noise and the object's turning points are not. */
#include "stripes.h"

#include "memory.h"
#include "parallel.h"
#include "quantile.h"
#include "shape.h"

#include <math.h>
#include <stdlib.h>

enum { REACH = 4, WINDOW = 2 * REACH + 1, LEAST_VIEWS = 16, WIDEST_DEFECT = 3 };

/* In median sizes of the offsets, or of the disagreement between the halves. */
static const double significance = 8;
/* Of the offsets' variance: if the halves share less, there are no faint stripes. */
static const double least_agreement = 0.4;
/* Of its neighbours' scatter: a step that scatters more leads to a defective pixel. */
static const double most_scatter = 3;
/* Of an offset: a half or a mirror image that has this much of it shows the same thing. */
static const double likeness = 0.4;

/* One row. Each array has an entry for each detector; `samples` for each view too. */
typedef struct {
    hbip_sinogram rays;
    size_t row;
    double center;
    bool faint;
    double *half[2], *scatter, *work, *samples;
} row_pass;

enum { ARRAYS = 5 };

static double median(double *values, size_t count)
{
    return count ? hbip_quantile(values, count, 0.5) : 0;
}

/* The ends are mirrored. */
static double median_near(const double *values, size_t count, size_t middle)
{
    double window[WINDOW];
    for (size_t k = 0; k < WINDOW; k++) {
        const size_t i = middle + k < REACH ? REACH - middle - k : middle + k - REACH;
        window[k] = values[i < count ? i : 2 * (count - 1) - i];
    }
    return median(window, WINDOW);
}

typedef struct {
    double median, scatter; /* The scatter is the interquartile range. */
} step;

/* From one pixel to another, over half of the scan. */
static step step_between(const row_pass *p, size_t from, size_t to, size_t half)
{
    size_t count = 0;
    for (size_t view = half * p->rays.views / 2; view < (half + 1) * p->rays.views / 2; view++) {
        const float *line = hbip_ray_line(p->rays, view, p->row);
        if (!isnan(line[to] - line[from]))
            p->samples[count++] = line[to] - line[from];
    }
    if (count == 0)
        return (step){0, 0};
    const double upper = hbip_select(p->samples, count, 3 * count / 4);
    const double lower = hbip_select(p->samples, count, count / 4);
    return (step){median(p->samples, count), upper - lower};
}

static void measure_half(const row_pass *p, size_t half)
{
    const size_t n = p->rays.detectors;
    double *offsets = p->half[half];
    for (size_t d = 0; d < n; d++) {
        const step into = step_between(p, d - (d > 0), d, half);
        offsets[d] = into.median;
        p->scatter[d] += into.scatter;
    }
    double sum = 0;
    for (size_t d = 0; d < n; d++)
        p->work[d] = sum += offsets[d] - median_near(offsets, n, d);
    for (size_t d = 0; d < n; d++)
        offsets[d] = p->work[d] - median_near(p->work, n, d);
}

static double offset_at(const row_pass *p, size_t d)
{
    return (p->half[0][d] + p->half[1][d]) / 2;
}

static bool has_mirror_image(const row_pass *p, size_t d)
{
    const double mirror = 2 * p->center - (double)d;
    if (!(mirror >= 1 && mirror + 2 < (double)p->rays.detectors))
        return false;
    for (size_t m = (size_t)(mirror - 0.5); m <= (size_t)(mirror + 1.5); m++) {
        const double ratio = offset_at(p, m) / offset_at(p, d);
        if (ratio > likeness && ratio < 1 / likeness)
            return true;
    }
    return false;
}

/* What neither chance nor the unevenness of all pixels reaches. */
static double strong_offset(const row_pass *p)
{
    size_t count = 0;
    for (size_t d = 0; d < p->rays.detectors; d++)
        if (p->half[0][d] != p->half[1][d]) {
            p->work[count] = fabs(offset_at(p, d));
            p->samples[count++] = fabs(p->half[0][d] - p->half[1][d]) / 2;
        }
    return significance * fmax(median(p->samples, count), median(p->work, count));
}

static double clip(double value, double limit)
{
    return fmax(fmin(value, limit), -limit);
}

/* The share of the faint offsets that is real, by which Wiener's rule scales them. What the two
   sides of the axis have in common is a round object. */
static double agreement(const row_pass *p, double strong)
{
    double shared = 0;
    double mirrored = 0;
    double total = 0;
    for (size_t d = 0; d < p->rays.detectors; d++) {
        const double a = clip(p->half[0][d], strong / 2);
        const double b = clip(p->half[1][d], strong / 2);
        const double mirror = 2 * p->center - (double)d + 0.5;
        if (mirror >= 0 && mirror < (double)p->rays.detectors)
            mirrored += (a + b) / 2 * clip(offset_at(p, (size_t)mirror), strong / 2);
        shared += a * b;
        total += (a + b) * (a + b) / 4;
    }
    shared -= fmax(mirrored, 0);
    return shared > least_agreement * total ? shared / total : 0;
}

/* At the ends the running medians cannot follow a slope, and take the object's rim for an offset.
 */
static double doubt_at(const row_pass *p, size_t d)
{
    const size_t n = p->rays.detectors;
    return d < REACH || d + REACH >= n ? median_near(p->scatter, n, d) : 0;
}

static void choose_corrections(const row_pass *p, double *corrections)
{
    const double strong = strong_offset(p);
    const double share = p->faint ? agreement(p, strong) : 0;
    for (size_t d = 0; d < p->rays.detectors; d++) {
        const double offset = offset_at(p, d);
        const bool lasting = fmin(p->half[0][d] / offset, p->half[1][d] / offset) > likeness;
        if (fabs(offset) <= strong + doubt_at(p, d))
            corrections[d] = share * offset;
        else
            corrections[d] = lasting && !has_mirror_image(p, d) ? offset : 0;
    }
}

/* The step across a defect is calm, unlike that across a wobbling edge of the object. */
static bool is_defect(const row_pass *p, size_t first, size_t end)
{
    if (first == 0 || end - first > WIDEST_DEFECT)
        return false;
    const double across =
        step_between(p, first - 1, end, 0).scatter + step_between(p, first - 1, end, 1).scatter;
    return most_scatter * across < fmin(p->scatter[first], p->scatter[end]);
}

static void condemn_defects(const row_pass *p, double *corrections)
{
    const size_t n = p->rays.detectors;
    size_t last = 0;
    for (size_t d = 1; d < n; d++) {
        const double usual = median_near(p->scatter, n, d);
        if (!(usual > 0 && p->scatter[d] > most_scatter * usual))
            continue;
        if (is_defect(p, last, d))
            for (size_t between = last; between < d; between++)
                corrections[between] = NAN;
        last = d;
    }
}

static bool is_constant(const row_pass *p, size_t d)
{
    for (size_t view = 1; view < p->rays.views; view++)
        if (hbip_ray_line(p->rays, view, p->row)[d] != hbip_ray_line(p->rays, 0, p->row)[d])
            return false;
    return true;
}

/* A few pixels that never change, between pixels that do. */
static void condemn_stuck_pixels(const row_pass *p, double *corrections)
{
    size_t first = 0;
    for (size_t d = 0; d < p->rays.detectors; d++) {
        if (is_constant(p, d))
            continue;
        if (first > 0 && d - first <= WIDEST_DEFECT)
            for (size_t stuck = first; stuck < d; stuck++)
                corrections[stuck] = NAN;
        first = d + 1;
    }
}

typedef struct {
    hbip_sinogram rays;
    double center;
    bool faint;
    double *scratch;
    size_t length; /* Of each array. */
} stripe_job;

static void clean_row(void *context, size_t row, int thread, double *sums)
{
    (void)sums;
    const stripe_job *job = context;
    const size_t n = job->length;
    double *own = job->scratch + (size_t)thread * ARRAYS * n;
    const row_pass p = {job->rays,      row,         job->center, job->faint,
                        {own, own + n}, own + 2 * n, own + 3 * n, own + 4 * n};
    for (size_t d = 0; d < p.rays.detectors; d++)
        p.scatter[d] = 0;
    measure_half(&p, 0);
    measure_half(&p, 1);
    choose_corrections(&p, p.work);
    condemn_defects(&p, p.work);
    condemn_stuck_pixels(&p, p.work);
    hbip_subtract_offsets(p.rays, row, p.work);
}

hbip_status hbip_remove_stripes(hbip_sinogram rays, double center, bool faint, hbip_error *error)
{
    if (rays.views < LEAST_VIEWS || rays.detectors < 2 * WINDOW)
        return HBIP_OK;
    const int threads = hbip_threads();
    stripe_job job = {rays, center, faint, NULL, hbip_larger(rays.views, rays.detectors)};
    job.scratch = hbip_allocate((size_t)threads * ARRAYS * job.length, sizeof *job.scratch);
    if (!job.scratch)
        return hbip_out_of_memory(error);
    hbip_for_tasks(rays.rows, threads, clean_row, &job, 0, NULL);
    free(job.scratch);
    return HBIP_OK;
}
