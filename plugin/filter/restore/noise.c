#include "noise.h"

/* In fewer pixels noise cannot be told from structure, and all is taken for noise. */
enum { FEWEST_PIXELS = 64 };

/* In photons squared. Bounds the likelihood's curvature in the dark. */
static const double least_shift = 0.2;
/* Shot noise below this fraction of the variance is left out. */
static const double negligible_shot_noise = 0.01;
/* Relative to the image's contrast: the error of the model, where the image has no noise. */
static const double least_noise = 3e-4;
/* Up to these correlations of neighbours, pixels 1 and 2 apart count as independent. */
static const double slight_correlation = 0.03, moderate_correlation = 0.55;

const hbip_parameter hbip_camera_parameters[] = {
    {"offset", HBIP_NUMBER, offsetof(hbip_camera, offset), .default_text = "auto",
     .minimum = -INFINITY, .maximum = INFINITY, .unit = "counts",
     .help = "The value of a pixel that received no light. A given offset is removed from the "
             "output; an estimated one stays in it."},
    {"gain", HBIP_NUMBER, offsetof(hbip_camera, gain), .default_text = "auto", .minimum = 0,
     .maximum = INFINITY, .unit = "counts per photon",
     .help = "How fast the noise's variance grows with the signal. 0 means Gaussian noise."},
    {"read-noise", HBIP_NUMBER, offsetof(hbip_camera, read_noise), .default_text = "auto",
     .minimum = 0, .maximum = INFINITY, .unit = "counts",
     .help = "The standard deviation of a pixel that received no light."},
    {0}};

static hbip_status estimate(hbip_camera *camera, hbip_volume volume, hbip_error *error)
{
    return hbip_camera_estimate(volume.values, volume.shape, camera, error);
}

hbip_status hbip_noise_resolve(hbip_camera *camera, hbip_volume brightest, hbip_summary summary,
                               hbip_volume dimmest, hbip_error *error)
{
    const hbip_camera given = *camera;
    hbip_status status = estimate(camera, brightest, error);
    if (status == HBIP_OK && isnan(given.offset) && dimmest.values != brightest.values) {
        hbip_camera dim = given;
        status = estimate(&dim, dimmest, error);
        if (status == HBIP_OK && dim.offset < camera->offset) {
            *camera = given;
            camera->offset = dim.offset;
            status = estimate(camera, brightest, error);
        }
    }
    if (status != HBIP_OK)
        return status;

    if (camera->offset > summary.mean + summary.deviation)
        return hbip_fail(error, HBIP_INVALID,
                         "the offset %g is above nearly all of the image, whose mean is %g",
                         camera->offset, summary.mean);
    const double signal = fmax(summary.mean - camera->offset, 0) + summary.deviation;
    const double read_variance = camera->read_noise * camera->read_noise;
    if (camera->gain * signal < negligible_shot_noise * read_variance)
        camera->gain = 0;
    if (summary.count < FEWEST_PIXELS && isnan(given.gain) && isnan(given.read_noise))
        *camera = (hbip_camera){.offset = camera->offset, .read_noise = summary.deviation};
    if (camera->gain == 0 && camera->read_noise == 0)
        camera->read_noise = least_noise * signal;
    return HBIP_OK;
}

hbip_data_term hbip_noise_likelihood(const hbip_camera *camera)
{
    if (camera->gain == 0)
        return (hbip_data_term){HBIP_GAUSSIAN, .offset = camera->offset,
                                .unit = camera->read_noise};
    const double read_noise = camera->read_noise / camera->gain;
    return (hbip_data_term){HBIP_POISSON_GAUSSIAN, .offset = camera->offset, .unit = camera->gain,
                            .shift = fmax(read_noise * read_noise, least_shift)};
}

hbip_shape hbip_noise_reach(const hbip_camera *camera)
{
    hbip_shape reach;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const double correlation = fabs(camera->correlation[axis]);
        reach.along[axis] =
            (correlation > slight_correlation) + (correlation > moderate_correlation);
    }
    return reach;
}
