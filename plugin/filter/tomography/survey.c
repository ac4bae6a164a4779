#include "survey.h"

#include "axis.h"
#include "stripes.h"

#include <stdlib.h>

enum { AXIS_ROWS = 4 };
/* The axis is tried on up to this many columns, or on a quarter of them if that is more. */
enum { AXIS_COLUMNS = 256 };
/* The values that the input's appearance and its noise are judged from. */
static const double statistics_bytes = 1 << 20;

/* What voxels miss of a line integral at a sharp edge, in typical voxels. */
static const double voxel_error = 0.4;

static bool report_progress(void *context, double fraction)
{
    const hbip_scan_job *job = context;
    return hbip_progress(job->context, job->stage, fraction) == HBIP_OK;
}

hbip_monitor hbip_scan_monitor(hbip_scan_job *job, const char *stage)
{
    job->stage = stage;
    return (hbip_monitor){report_progress, job};
}

hbip_status hbip_read_clean_rays(const hbip_scan_job *job, size_t first_row, size_t rows,
                                 hbip_sinogram *result, hbip_error *error)
{
    const hbip_status status = hbip_read_rays(&job->source, first_row, 1, rows, result, error);
    if (status != HBIP_OK || job->used.rays.rings == HBIP_KEEP_RINGS)
        return status;
    return hbip_remove_stripes(*result, job->used.scan.center, !job->plan.evened, error);
}

static hbip_status describe_scan(hbip_scan_job *job, const double *angles)
{
    const hbip_acquisition *a = job->source.layout;
    hbip_scan_settings *s = &job->used.scan;
    if (s->angle_unit == HBIP_UNSET)
        s->angle_unit = HBIP_DEGREES;
    job->plan.scan = hbip_scan_of(a, s);
    job->plan.scan.angles = angles;
    s->center_row = job->plan.scan.center_row;
    if (job->plan.scan.source_axis < 0.75 * (double)a->detectors)
        return hbip_fail(job->error, HBIP_INVALID,
                         "the source is %g from the axis, too near for a field %g wide; "
                         "detector-pitch and the distances must be in one unit",
                         s->source_axis, (double)a->detectors * a->voxel);
    return HBIP_OK;
}

static void describe_noise(hbip_scan_job *job, double typical)
{
    const hbip_ray_settings *s = &job->used.rays;
    hbip_scan_plan *plan = &job->plan;
    plan->typical = typical > 0 ? typical : 1;
    plan->noise = (hbip_ray_noise){s->noise, s->noise_growth,
                                   voxel_error * plan->typical / (double)plan->scan.detectors,
                                   s->input == HBIP_EMISSION};
}

static hbip_status measure_noise(hbip_scan_job *job, hbip_sinogram sample)
{
    hbip_ray_settings *s = &job->used.rays;
    hbip_scan_plan *plan = &job->plan;
    describe_noise(job, hbip_typical_ray(sample));
    const double span = plan->scan.angles[sample.views - 1] - plan->scan.angles[0];
    const hbip_status status = hbip_ray_noise_estimate(sample, span / (double)(sample.views - 1),
                                                       &plan->noise, job->error);
    s->noise = plan->noise.deviation;
    s->noise_growth = plan->noise.growth;
    return status;
}

/* The sampled row with the most in it; but only a cone's central rows form a fan. */
static double telling_row(const hbip_scan_job *job, hbip_sinogram sample)
{
    if (job->plan.scan.beam == HBIP_CONE_BEAM)
        return job->plan.scan.center_row;
    size_t best = 0;
    double most = 0;
    for (size_t row = 0; row < sample.rows; row++) {
        double energy = 0;
        for (size_t view = 0; view < sample.views; view++) {
            const float *line = hbip_ray_line(sample, view, row);
            for (size_t d = 0; d < sample.detectors; d++)
                energy += isnan(line[d]) ? 0 : (double)line[d] * line[d];
        }
        best = energy > most ? row : best;
        most = fmax(most, energy);
    }
    return (double)hbip_sampled_row(job->plan.scan.rows, best);
}

static hbip_status find_axis(hbip_scan_job *job, double row, double overhang)
{
    const size_t all = job->plan.scan.rows;
    const size_t rows = hbip_smaller(all, AXIS_ROWS);
    const double first = fmin(fmax(row - ((double)rows - 1) / 2, 0), (double)(all - rows));
    hbip_sinogram rays;
    hbip_status status = hbip_read_clean_rays(job, (size_t)first, rows, &rays, job->error);
    if (status == HBIP_OK)
        status = hbip_find_axis(&job->plan, rays, overhang,
                                hbip_scan_monitor(job, "finding the axis"), job->error);
    free(rays.values);
    job->used.scan.center = job->plan.scan.center;
    if (status == HBIP_OK && 2 * job->plan.scan.center != (double)rays.detectors - 1)
        hbip_notice(job->context, "the axis is at column %.2f", job->plan.scan.center);
    return status;
}

/* Cropping must keep the axis in the middle. */
static void choose_grid(hbip_scan_job *job, double overhang)
{
    hbip_slice_settings *s = &job->used.volume;
    const size_t size = job->source.layout->size;
    const bool automatic = s->grid == HBIP_UNSET;
    size_t width = automatic ? hbip_grid_width(&job->plan.scan, overhang) : (size_t)s->grid;
    width = s->method == HBIP_BY_FBP ? size : hbip_larger(width, size);
    job->plan.width = width + (width - size) % 2;
    if (s->method == HBIP_BY_FBP)
        return;
    s->grid = (int)job->plan.width;
    if (automatic && overhang > 1)
        hbip_notice(job->context,
                    "the object reaches past the detector, so a grid of %d is solved for", s->grid);
}

static hbip_status plan_from(hbip_scan_job *job, hbip_sinogram sample)
{
    hbip_scan_plan *plan = &job->plan;
    job->sample_is_dead = true;
    for (size_t i = 0; job->sample_is_dead && i < hbip_ray_count(sample); i++)
        job->sample_is_dead = isnan(sample.values[i]);
    hbip_status status = measure_noise(job, sample);
    if (status != HBIP_OK)
        return status;
    const double noise = sqrt(hbip_ray_variance(&plan->noise, 0));
    int *sign = &job->used.volume.sign;
    if (*sign == HBIP_UNSET)
        *sign = hbip_has_negative_region(sample, noise) ? HBIP_ANY_SIGN : HBIP_NO_NEGATIVES;
    plan->any_sign = *sign == HBIP_ANY_SIGN;
    const double overhang = hbip_overhang(sample, noise);
    if (isnan(plan->scan.center))
        status = find_axis(job, telling_row(job, sample), overhang);
    if (status == HBIP_OK)
        choose_grid(job, overhang);
    return status;
}

static void choose_prior(hbip_scan_job *job, double z_aspect)
{
    job->plan.prior = job->used.prior;
    job->plan.steered = job->used.volume.edges == HBIP_FOLLOW_EDGES;
    job->plan.evened = job->plan.steered && job->used.volume.method == HBIP_WITH_PRIOR &&
                       job->used.rays.rings == HBIP_REMOVE_RINGS;
    hbip_choose_scan_prior(&job->plan, z_aspect);
    job->used.prior = job->plan.prior;
}

hbip_status hbip_survey_scan(hbip_scan_job *job, const double *angles, double z_aspect)
{
    hbip_sinogram sample = {0};
    hbip_status status = describe_scan(job, angles);
    if (status == HBIP_OK)
        status = hbip_sample_rays(&job->source, &sample, job->error);
    if (status == HBIP_OK)
        status = plan_from(job, sample);
    free(sample.values);
    if (status == HBIP_OK)
        choose_prior(job, z_aspect);
    return status;
}

double hbip_survey_bytes(const hbip_acquisition *layout, const hbip_tomography_settings *settings)
{
    const double columns = (double)layout->detectors;
    /* One row more is the page that a sinogram is read into. */
    const size_t rows = hbip_smaller(layout->rows, HBIP_SAMPLED_ROWS) + AXIS_ROWS + 1;
    const double axis_grid =
        isnan(settings->scan.center) ? 2 * fmax(fmin(columns, AXIS_COLUMNS), columns / 4) : 0;
    return hbip_ray_source_bytes(layout) + statistics_bytes +
           sizeof(float) * (double)(rows * layout->views) * columns +
           HBIP_BYTES_PER_VOXEL * axis_grid * axis_grid;
}

hbip_status hbip_resume_scan(hbip_scan_job *job, const double *angles, double typical)
{
    const hbip_tomography_settings *s = &job->used;
    if (isnan(s->scan.center + s->rays.noise + s->rays.noise_growth) || s->rays.input == HBIP_UNSET)
        return hbip_fail(job->error, HBIP_INVALID,
                         "the plan lacks the axis, the input or the noise");
    const hbip_status status = describe_scan(job, angles);
    if (status != HBIP_OK)
        return status;
    describe_noise(job, typical);
    job->plan.any_sign = s->volume.sign == HBIP_ANY_SIGN;
    choose_grid(job, 1);
    choose_prior(job, 0);
    return HBIP_OK;
}
