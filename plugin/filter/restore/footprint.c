/* tests/tiles measures the process against these counts. */
#include "footprint.h"

#include "convolution.h"
#include "pyramid.h"
#include "sample.h"

/* Bytes for a voxel of the grid. Those of the solver become resident only when it starts. */
enum { ESTIMATE = 4, LBFGS = 18, STEERING = 2, FRAME_LEVEL = 8, NEWTON = 56, COUPLING = 24 };
/* For a voxel of the field: the input, its copy with missing pixels, and the far light or the
   weights. The output takes the place of the solver. */
enum { FIELD = 12 };
/* For a voxel of the PSF, which is copied while it is prepared. */
enum { PSF = 16 };
/* The patches that the noise is measured in. */
static const double noise_bytes = 7 << 20;
/* Larger than the PSF of any usual objective. */
enum { WIDEST_PSF = 257 };

static double voxels(hbip_shape shape)
{
    return (double)hbip_voxels(shape);
}

static double bands_of(const hbip_prior_settings *prior, hbip_shape size)
{
    return (size.z > 1 ? 27 : 9) * prior->levels;
}

/* Of IAS or Newton. A band may have variances of its own. Newton adds its coefficients and their
   duals, and joined channels are analysed whole, through a copy. */
static double band_bytes(const hbip_workload *load, int solver, hbip_shape size)
{
    const int vectors = 1 + 2 * (solver == HBIP_NEWTON) + 2 * (load->channels > 1);
    return (double)sizeof(float) * vectors * bands_of(&load->settings->prior, size);
}

static double model_bytes(const hbip_workload *load, const hbip_plan *plan, hbip_shape size)
{
    const hbip_window window = hbip_restoration_window(plan, size);
    const int levels = load->settings->prior.levels;
    return (ESTIMATE + FRAME_LEVEL * (levels - 1)) * voxels(window.outer) + FIELD * voxels(size) +
           (load->psf.x ? hbip_convolution_bytes(window, plan->psf.shape) : 0);
}

/* What hbip_start adds: a model on each coarser grid, and a solver on one of them. */
static double start_bytes(const hbip_workload *load, hbip_plan plan, hbip_shape size)
{
    double models = 0, solver = 0;
    while (hbip_has_wide_blur(&plan)) {
        const size_t slices = hbip_slices_to_bin(&plan);
        plan.halvings++;
        plan.psf.shape = hbip_halved_psf_shape(plan.psf.shape, slices);
        size = hbip_halved_shape(size, slices);
        models += model_bytes(load, &plan, size) + sizeof(float) * voxels(plan.psf.shape);
        solver = fmax(solver, LBFGS * voxels(hbip_restoration_window(&plan, size).outer));
    }
    return models + solver;
}

/* `solver` is in bytes for a voxel of the grid. */
static double restoration_bytes(const hbip_workload *load, hbip_shape size, double solver)
{
    const hbip_plan plan = {.psf.shape = load->psf};
    const double grid = voxels(hbip_restoration_window(&plan, size).outer);
    return model_bytes(load, &plan, size) + PSF * voxels(load->psf) +
           fmax(solver * grid, start_bytes(load, plan, size));
}

double hbip_solving_bytes(const hbip_workload *load, hbip_shape size)
{
    hbip_solver_settings method = load->settings->solver;
    hbip_prior_settings prior = load->settings->prior;
    (void)hbip_method_resolve(&method, &prior, NULL);
    const double solver = method.solver == HBIP_LBFGS
                              ? LBFGS + STEERING
                              : NEWTON + band_bytes(load, method.solver, size);
    return (double)load->channels *
           restoration_bytes(load, size, solver + (load->channels > 1 ? COUPLING : 0));
}

/* Tuning holds a second estimate and a prediction, and the crop split in two. */
static double tuning_bytes(const hbip_workload *load, hbip_shape field)
{
    const hbip_shape crop = hbip_sample_shape(field, HBIP_TUNING_SAMPLE);
    return restoration_bytes(load, crop, LBFGS + STEERING + ESTIMATE) +
           3 * sizeof(float) * voxels(crop);
}

double hbip_planning_bytes(const hbip_workload *load, hbip_shape field)
{
    /* One part is held at a time, with a copy, and with a thinned copy or its spectrum. */
    const double copies = 3 * sizeof(float);
    const double noise = copies * voxels(hbip_sample_shape(field, HBIP_NOISE_SAMPLE)) + noise_bytes;
    const double blur = copies * voxels(hbip_sample_shape(field, HBIP_BLUR_SAMPLE));
    return fmax(fmax(noise, load->psf.x ? blur + PSF * voxels(load->psf) : 0),
                tuning_bytes(load, field));
}

double hbip_whole_run_bytes(const hbip_restore_settings *settings, bool blurred,
                            const hbip_geometry *geometry)
{
    const hbip_shape field = hbip_volume_shape(geometry);
    const hbip_prior_settings *prior = &settings->prior;
    hbip_workload load = {
        settings, .channels = hbip_joins_channels(settings, geometry) ? geometry->channels : 1};
    const hbip_image *given = blurred ? settings->blur.psf : NULL;
    for (int axis = 0; blurred && axis < HBIP_AXES; axis++) {
        const size_t own = given ? hbip_volume_shape(&given->geometry).along[axis] | 1 : 0;
        load.psf.along[axis] =
            hbip_smaller(2 * field.along[axis] - 1, hbip_larger(own, WIDEST_PSF));
    }
    const double maps = prior->groups == HBIP_GROUP_NONE ? bands_of(prior, field) : 1;
    const double images = 2 + (settings->theta ? 2 * maps : 0);
    return images * sizeof(float) * (double)hbip_pixel_count(geometry) + noise_bytes +
           fmax(hbip_solving_bytes(&load, field), tuning_bytes(&load, field));
}
