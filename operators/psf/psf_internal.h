/* What the sources of PSFs share. */
#ifndef HBIP_PSF_INTERNAL_H
#define HBIP_PSF_INTERNAL_H

#include "extremes.h"
#include "psf.h"

#include <math.h>
#include <stdbool.h>

static inline double hbip_psf_square(double x)
{
    return x * x;
}

static inline double hbip_psf_sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static inline bool hbip_psf_is_known(double length)
{
    return isfinite(length) && length > 0;
}

static inline bool hbip_psf_is_mismatched(const hbip_optics *optics)
{
    return optics->sample_index > 0 && optics->sample_index != optics->immersion_index &&
           optics->depth != 0;
}

/* The wavelength that sets the PSF's size, in micrometres. */
static inline double hbip_psf_wavelength(const hbip_optics *optics)
{
    return (optics->modality == HBIP_TWO_PHOTON ? optics->excitation : optics->wavelength) / 1000;
}

/* The whole voxels within `distance` of the centre that matter to an image of this extent. */
static inline size_t hbip_psf_reach(double distance, size_t extent)
{
    return (size_t)fmax(0, fmin(distance, (double)extent - 1));
}

/* The inverse of hbip_index. */
static inline hbip_shape hbip_psf_position(hbip_shape shape, size_t index)
{
    return (hbip_shape){{index / shape.x / shape.y, index / shape.x % shape.y, index % shape.x}};
}

/* The distance in memory between neighbours along an axis. */
static inline size_t hbip_psf_stride(hbip_shape shape, int axis)
{
    return axis == HBIP_X ? 1 : axis == HBIP_Y ? shape.x : shape.x * shape.y;
}

/* Zeroed. Refuses a size that no solver could use. */
hbip_status hbip_psf_allocate(hbip_shape shape, hbip_psf *psf, hbip_error *error);

/* Clips negative values, drops borders that hold next to no light, and scales the sum to 1. */
void hbip_psf_finish(hbip_psf *psf);

/* As hbip_psf_from_optics, without its check. */
hbip_status hbip_psf_render(const hbip_optics *optics, hbip_shape image, hbip_psf *psf,
                            hbip_error *error);

/* If `bead` lies on a pedestal or in noise, leaves only its own light and says so in `note`. */
hbip_status hbip_psf_remove_background(hbip_psf *bead, hbip_shape peak, hbip_psf_note *note,
                                       hbip_error *error);

typedef struct {
    double low, median, high; /* The first, fifth and ninth deciles. */
    double mean;              /* Of the values between those. */
} hbip_psf_deciles;

/* Reorders the values, of which there is at least one. */
hbip_psf_deciles hbip_psf_find_deciles(double *values, size_t count);

/* The outer deciles of a normal distribution are 2.56 deviations apart. */
static inline double hbip_psf_deviation(hbip_psf_deciles deciles)
{
    return (deciles.high - deciles.low) / 2.56;
}

/* The centroid of the bright core, which a lopsided skirt cannot pull aside. */
void hbip_psf_find_centre(const hbip_psf *psf, hbip_shape peak, double *centre);

/* Replaces the samples along an axis by ones `step` apart, with the middle one at `centre` and
   fewer than `extent` to each side of it. */
hbip_status hbip_psf_resample(hbip_psf *psf, int axis, double centre, double step, size_t extent,
                              hbip_error *error);

/* The mean bead of a field, on the field's pedestal. Empty if the measurement shows just one. */
hbip_status hbip_psf_average_beads(const hbip_psf_measurement *measurement, hbip_psf *average,
                                   hbip_psf_note *note, hbip_error *error);

#endif
