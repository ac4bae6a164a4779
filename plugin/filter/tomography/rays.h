/* From the input's pixels to line integrals, a few rows at a time. */
#ifndef HBIP_RAYS_H
#define HBIP_RAYS_H

#include "acquisition.h"
#include "sinogram.h"

enum { HBIP_SAMPLED_ROWS = 8 };

typedef struct {
    const hbip_acquisition *layout;
    const size_t *views; /* In order of angle. */
    const hbip_source *input;
    size_t frame, channel; /* Which of its scans. */
    bool logarithm;
    float *dark, *beam; /* For each detector pixel. The beam is measured from the dark. */
} hbip_ray_source;

/* Fills in the rest of `self` from its first five fields, and resolves the input and the open
   beam in `settings`. On failure too, close it. */
hbip_status hbip_ray_source_open(hbip_ray_source *self, hbip_ray_settings *settings,
                                 hbip_context *context, hbip_error *error);
/* The same for settings that are resolved already. It reads nothing. */
hbip_status hbip_ray_source_resume(hbip_ray_source *self, const hbip_ray_settings *settings,
                                   hbip_error *error);
void hbip_ray_source_close(hbip_ray_source *self);

/* What an open source holds. */
static inline double hbip_ray_source_bytes(const hbip_acquisition *layout)
{
    return 2 * sizeof(float) * (double)(layout->rows * layout->detectors);
}

/* Reads `rows` rows, `step` apart. The caller frees the result's values. */
hbip_status hbip_read_rays(const hbip_ray_source *self, size_t first_row, size_t step, size_t rows,
                           hbip_sinogram *result, hbip_error *error);

/* The same for a few rows from all over the detector. */
hbip_status hbip_sample_rays(const hbip_ray_source *self, hbip_sinogram *result, hbip_error *error);

/* Which of the detector's `rows` is row `index` of that sample. */
size_t hbip_sampled_row(size_t rows, size_t index);

#endif
