#include "prior.h"

#include "frames.h"
#include "memory.h"

#include <stdlib.h>

static const char *const frames[] = {
    [HBIP_FRAMELET] = "wavelet", [HBIP_HAAR] = "haar",        [HBIP_GRADIENT] = "tv",
    [HBIP_HESSIAN] = "hessian",  [HBIP_SAMPLES] = "identity", NULL};
static const char *const groupings[] = {[HBIP_GROUP_SITES] = "voxel",
                                        [HBIP_GROUP_NONE] = "none",
                                        [HBIP_GROUP_CHANNELS] = "channels",
                                        NULL};
static const char *const domains[] = {
    [HBIP_ON_AMPLITUDE] = "amplitude", [HBIP_ON_INTENSITY] = "intensity", NULL};

const hbip_parameter hbip_prior_parameters[] = {
    {"frame", HBIP_CHOICE, offsetof(hbip_prior_settings, frame), .default_text = "wavelet",
     .choices = frames,
     .help = "Where the image is sparse. The wavelet is the undecimated linear framelet."},
    {"lambda", HBIP_NUMBER, offsetof(hbip_prior_settings, lambda), .default_text = "auto",
     .minimum = 0, .maximum = 1e9,
     .help = "The strength of the prior. More gives a smoother image."},
    {"eta", HBIP_NUMBER, offsetof(hbip_prior_settings, eta), .default_text = "auto", .minimum = 0,
     .maximum = 1e9,
     .help = "The size of coefficient below which the prior is Gaussian. Less gives sharper edges "
             "and flatter regions, and takes more iterations. 0 gives the l1 norm, and needs the "
             "solver newton."},
    {"levels", HBIP_INTEGER, offsetof(hbip_prior_settings, levels), .default_text = "1",
     .minimum = 1, .maximum = HBIP_MAX_LEVELS,
     .help = "The scales of the wavelet and Haar frames."},
    {"groups", HBIP_CHOICE, offsetof(hbip_prior_settings, groups), .default_text = "voxel",
     .choices = groupings,
     .help = "Whether the bands at a voxel share one variance, each coefficient has its own, or "
             "the bands of all channels at a voxel share one."},
    {"prior-on", HBIP_CHOICE, offsetof(hbip_prior_settings, prior_on), .default_text = "auto",
     .choices = domains,
     .help = "Whether the frame analyses the square root of the image, or the image itself, which "
             "makes the problem convex. Auto is the amplitude, but for the identity frame."},
    {"z-weight", HBIP_NUMBER, offsetof(hbip_prior_settings, z_weight), .default_text = "auto",
     .minimum = 0, .maximum = 100,
     .help = "The weight of a difference along z, relative to one in the plane. Auto follows the "
             "voxel's shape."},
    {0}};

const hbip_parameter hbip_steering_parameters[] = {
    {"steering", HBIP_NUMBER, offsetof(hbip_prior_settings, steering), .default_text = "auto",
     .minimum = 0, .maximum = 1000,
     .help = "How strongly to smooth along the sheets, fibres and edges of a first estimate. Auto "
             "is 5, or 0 if the frame, groups or prior-on is not the default."},
    {0}};

/* The z step of most stacks, in pixels. */
static const double usual_z_aspect = 2.5;
/* Each level's weight, relative to the finer one. */
static const double level_weight = 0.25;
/* First guesses, in units of the noise, and for lambda of the PSF's norm too. */
static const double usual_eta = 0.3, usual_lambda = 1.4, steered_lambda = 1.13;
/* At that signal-to-noise ratio. A clearer image shows more detail, and so needs less. */
static const double usual_clarity = 10, clarity_power = -0.3;
/* More suits membranes and filaments, and less suits textures. */
static const double usual_steering = 5;

/* By the band's total order. The framelet's were fitted on simulated specimens: the finest detail,
   which the optics lose first, costs most. Slopes cost a little in a stack, which settles its haze;
   in a plane that would only flatten ramps. The others make a smooth image cost about as much in
   every frame. */
static double band_weight(const hbip_prior_settings *settings, const int order[HBIP_AXES],
                          bool flat)
{
    static const double framelet[] = {0, 0.12, 1, 2.5, 5, 7, 9};
    const int total = order[HBIP_Z] + order[HBIP_Y] + order[HBIP_X];
    const bool mixed = order[HBIP_Z] < total && order[HBIP_Y] < total && order[HBIP_X] < total;
    switch (settings->frame) {
    case HBIP_FRAMELET:
        if (total == 1 && order[HBIP_Z] == 1 && settings->z_slope > 0)
            return settings->z_slope;
        if (settings->framelet)
            return settings->framelet[total];
        return total == 1 && flat ? 0 : framelet[total];
    case HBIP_HAAR:
        return total;
    case HBIP_HESSIAN:
        return mixed ? M_SQRT2 / 2 : 0.5; /* A mixed derivative stands twice in the Hessian. */
    default:
        return 0.5;
    }
}

double hbip_slope_weight(const hbip_prior_settings *settings)
{
    return band_weight(settings, (const int[]){0, 0, 1}, false);
}

hbip_steering_style hbip_specimen_style(const hbip_prior_settings *settings)
{
    /* In the usual stack, slopes along z count in full. */
    const double z_weight = fmin(settings->z_weight * sqrt(usual_z_aspect), 1);
    return (hbip_steering_style){.edge = 0.3,
                                 .spread = 0.12,
                                 .sharp = true,
                                 .z_weight = z_weight,
                                 .relief = 1,
                                 .pooling = 4};
}

void hbip_prior_resolve(hbip_prior_settings *settings, const hbip_prior_evidence *evidence)
{
    if (settings->prior_on == HBIP_UNSET)
        settings->prior_on =
            settings->frame == HBIP_SAMPLES ? HBIP_ON_INTENSITY : HBIP_ON_AMPLITUDE;
    const bool usual = settings->frame == HBIP_FRAMELET && settings->groups == HBIP_GROUP_SITES &&
                       settings->prior_on == HBIP_ON_AMPLITUDE;
    if (isnan(settings->steering))
        settings->steering = usual ? usual_steering : 0;
    if (isnan(settings->z_weight)) {
        const double aspect = evidence->z_aspect > 0 ? evidence->z_aspect : usual_z_aspect;
        settings->z_weight = 1 / sqrt(fmax(aspect, 1));
    }
    /* The noise of what the frame analyses is the natural unit of eta and of 1 / lambda. */
    const double noise = settings->prior_on == HBIP_ON_INTENSITY
                             ? evidence->noise
                             : evidence->noise / (2 * sqrt(evidence->signal));
    if (isnan(settings->eta))
        settings->eta = usual_eta * noise;
    /* Only lambda / eta matters where eta is large, and only lambda where it is small. */
    const double ratio = settings->eta / (usual_eta * noise);
    const double clarity = evidence->signal / evidence->noise / usual_clarity;
    if (isnan(settings->lambda))
        settings->lambda = (settings->steering > 0 ? steered_lambda : usual_lambda) *
                           pow(clarity, clarity_power) * evidence->psf_norm / noise *
                           fmax(ratio, sqrt(fmax(ratio, 0.1)));
}

hbip_status hbip_prior_create(const hbip_prior_settings *settings, hbip_problem *problem,
                              hbip_error *error)
{
    if (settings->eta < HBIP_LEAST_SMOOTH_ETA)
        return hbip_fail(error, HBIP_INVALID, "this operation needs an eta of at least %g",
                         HBIP_LEAST_SMOOTH_ETA);
    if (settings->groups == HBIP_GROUP_CHANNELS)
        return hbip_fail(error, HBIP_INVALID, "this operation cannot form groups of channels");
    const hbip_frame_kind kind = (hbip_frame_kind)settings->frame;
    const hbip_status status =
        hbip_frame_create(kind, problem->model->grid, settings->levels, &problem->frame, error);
    if (status != HBIP_OK)
        return status;
    real *precision = hbip_allocate(problem->frame->bands, sizeof *precision);
    if (!precision)
        return hbip_out_of_memory(error);
    for (size_t b = 0; b < problem->frame->bands; b++) {
        const hbip_band band = problem->frame->band[b];
        const double weight = band_weight(settings, band.order, problem->frame->grid.z == 1) *
                              pow(level_weight, band.level) *
                              pow(settings->z_weight, band.order[HBIP_Z]);
        precision[b] = (real)(weight * weight);
    }
    problem->penalty =
        (hbip_penalty){settings->lambda, settings->eta, (hbip_grouping)settings->groups, precision,
                       .along = settings->steering};
    problem->unknown = settings->prior_on == HBIP_ON_AMPLITUDE ? HBIP_AMPLITUDE : HBIP_NONNEGATIVE;
    return HBIP_OK;
}

void hbip_prior_release(hbip_problem *problem)
{
    hbip_operator_destroy(problem->frame);
    free((void *)problem->penalty.precision);
    free(problem->penalty.steering);
}
