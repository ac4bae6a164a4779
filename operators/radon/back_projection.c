/* Filtered back projection. Rows are filtered on a detector wide enough to see the whole grid,
   because the filter's negative tails are what cancels outside the object. */
#include "coverage.h"
#include "fft.h"
#include "memory.h"
#include "parallel.h"
#include "projector.h"

#include <fftw3.h>
#include <stdlib.h>

/* An object that the detector cuts off is taken to fade over this much of the detector's width. */
static const double fade_width = 0.25;

typedef struct {
    const hbip_scan *scan;
    const float *data;
    hbip_scan wide;
    size_t margin; /* Detectors added on either side. */
    size_t length; /* Of the transform. */
    size_t stride; /* Between the threads' rows, spectra and weights. */
    hbip_coverage coverage;
    float *response, *fade, *scratch, *filtered;
    fftwf_plan forward, backward;
} ramp_filter;

static size_t margin_for(const hbip_scan *scan, hbip_shape grid)
{
    const double width = (double)scan->detectors;
    double reach = hbip_grid_radius(grid);
    if (scan->beam != HBIP_PARALLEL_BEAM)
        reach /= sqrt(1 - pow(reach / scan->source_axis, 2));
    const double unseen = reach - fmin(scan->center, width - 1 - scan->center);
    return (size_t)ceil(fmax(fmin(unseen, 2 * width), fade_width * width));
}

/* The transform of the band-limited ramp's samples, which unlike |f| is right at frequency 0. */
static void find_response(const ramp_filter *f, double smoothing)
{
    float *row = f->scratch;
    fftwf_complex *spectrum = (fftwf_complex *)(row + f->stride);
    for (size_t i = 0; i < f->length; i++) {
        const size_t distance = hbip_smaller(i, f->length - i);
        row[i] = distance % 2 ? (float)(-1 / pow(M_PI * (double)distance, 2)) : 0;
    }
    row[0] = 0.25F;
    fftwf_execute_dft_r2c(f->forward, row, spectrum);
    for (size_t k = 0; k <= f->length / 2; k++) {
        const double spread = M_PI * smoothing * (double)k / (double)f->length;
        f->response[k] = (float)(spectrum[k][0] * exp(-2 * spread * spread) / (double)f->length);
    }
}

static void find_fade(const ramp_filter *f)
{
    const double width = fade_width * (double)f->scan->detectors;
    for (size_t i = 0; i < f->margin; i++)
        f->fade[i] = (float)pow(cos(M_PI_2 * fmin((double)(i + 1) / width, 1)), 2);
}

static void extend_row(const ramp_filter *f, const float *rays, float *row)
{
    const size_t detectors = f->scan->detectors;
    memset(row, 0, f->length * sizeof *row);
    memcpy(row + f->margin, rays, detectors * sizeof *row);
    for (size_t i = 0; i < f->margin; i++) {
        row[f->margin - 1 - i] = f->fade[i] * rays[0];
        row[f->margin + detectors + i] = f->fade[i] * rays[detectors - 1];
    }
}

HBIP_KERNEL static void weigh_row(hbip_scan wide, size_t row, const float *restrict weights,
                                  float *restrict rays)
{
    for (int j = 0; j < (int)wide.detectors; j++)
        rays[j] *= weights[j] / hbip_obliquity(&wide, row, j);
}

static void filter_view(void *context, size_t view, int thread, double *sums)
{
    (void)sums;
    const ramp_filter *f = context;
    const size_t width = f->wide.detectors;
    float *row = f->scratch + 3 * (size_t)thread * f->stride;
    fftwf_complex *spectrum = (fftwf_complex *)(row + f->stride);
    float *weights = row + 2 * f->stride;
    hbip_coverage_weigh(&f->coverage, view, -(double)f->margin, width, weights);
    for (size_t r = 0; r < f->wide.rows; r++) {
        const size_t line = view * f->wide.rows + r;
        extend_row(f, f->data + line * f->scan->detectors, row);
        weigh_row(f->wide, r, weights, row);
        fftwf_execute_dft_r2c(f->forward, row, spectrum);
        for (size_t k = 0; k <= f->length / 2; k++) {
            spectrum[k][0] *= f->response[k];
            spectrum[k][1] *= f->response[k];
        }
        fftwf_execute_dft_c2r(f->backward, spectrum, row);
        memcpy(f->filtered + line * width, row, width * sizeof *row);
    }
}

static bool prepare(ramp_filter *f, hbip_shape grid, int threads)
{
    f->margin = margin_for(f->scan, grid);
    f->wide = *f->scan;
    f->wide.detectors += 2 * f->margin;
    f->wide.center += (double)f->margin;
    f->length = hbip_fft_size(2 * f->wide.detectors);
    f->stride = hbip_scratch_stride(f->length + 2, sizeof(float));
    f->response = hbip_allocate(f->length / 2 + 1, sizeof(float));
    f->fade = hbip_allocate(f->margin, sizeof(float));
    f->scratch = hbip_allocate(3 * (size_t)threads * f->stride, sizeof(float));
    f->filtered = hbip_allocate(f->wide.views * f->wide.rows * f->wide.detectors, sizeof(float));
    if (!f->response || !f->fade || !f->scratch || !f->filtered)
        return false;
    fftwf_complex *spectrum = (fftwf_complex *)(f->scratch + f->stride);
    hbip_fft_lock();
    f->forward = fftwf_plan_dft_r2c_1d((int)f->length, f->scratch, spectrum, FFTW_ESTIMATE);
    f->backward = fftwf_plan_dft_c2r_1d((int)f->length, spectrum, f->scratch, FFTW_ESTIMATE);
    hbip_fft_unlock();
    return f->forward && f->backward && hbip_coverage_create(&f->coverage, f->scan);
}

static void release(ramp_filter *f)
{
    hbip_fft_lock();
    fftwf_destroy_plan(f->forward);
    fftwf_destroy_plan(f->backward);
    hbip_fft_unlock();
    hbip_coverage_destroy(&f->coverage);
    free(f->response);
    free(f->fade);
    free(f->scratch);
    free(f->filtered);
}

hbip_status hbip_filtered_back_projection(const hbip_scan *scan, const float *data,
                                          double smoothing, hbip_shape grid, float *volume,
                                          hbip_error *error)
{
    const hbip_status status = hbip_scan_check(scan, grid, error);
    if (status != HBIP_OK)
        return status;
    const int threads = hbip_threads();
    ramp_filter f = {.scan = scan, .data = data};
    hbip_projector *projector =
        prepare(&f, grid, threads) ? hbip_projector_create(&f.wide, grid) : NULL;
    if (!projector) {
        release(&f);
        return hbip_out_of_memory(error);
    }
    find_response(&f, smoothing);
    find_fade(&f);
    hbip_for_tasks(scan->views, threads, filter_view, &f, 0, NULL);
    projector->run(projector,
                   &(hbip_trip){.given = f.filtered, .result = volume, .feldkamp = true});
    projector->destroy(projector);
    release(&f);
    return HBIP_OK;
}
