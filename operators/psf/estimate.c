/* The most probable blur, given the spectrum and the ways in which microscopes are set up. */
#include "fit.h"
#include "parallel.h"
#include "psf_internal.h"

enum { SMALLEST_SIDE = 16, FEWEST_CONE_PLANES = 12, FEWEST_SIGNAL_RINGS = 5, REFINEMENTS = 4 };
/* Of the first, coarse grid. */
enum { LATERAL_REACH = 5, AXIAL_REACH = 2 };

/* Cut-off frequencies in cycles per pixel. Past the highest, a pixel holds the whole spot. */
static const double lowest_cutoff = 0.05, highest_cutoff = 3;
/* 2 NA / wavelength in cycles per micrometre, for NA 1.3 and green light. */
static const double usual_cutoff = 5;
/* The cut-off in cycles per pixel: most images are sampled a little below the Nyquist rate. */
static const double usual_sampling = 0.6;
/* tan(aperture / 2) of an immersion objective, and the usual z step in pixel widths. */
static const double usual_half_tangent = 0.62, usual_aspect = 2.7;
/* The same for NA / index of 0.3 and 0.95. */
static const double least_half_tangent = 0.15, most_half_tangent = 0.72;
/* Confocal stacks give a cone of up to 1.5, and dim widefield ones of 3.5 or more. */
static const double least_cone = 2.3;
/* Too wide a PSF rings, so the cut-offs are raised. */
static const double usual_margin = 1.08;
/* The fit to a widefield stack errs wider, and there a few percent too much cost several dB. */
static const double hazy_margin = 1.22;

typedef struct {
    hbip_spectrum spectrum;
    double noise;
    double pixel, aspect; /* Micrometres, and z step / pixel width. NaN is unknown. */
} evidence;

typedef struct {
    hbip_blur blur;
    double cost;
} candidate;

/* Twice the negative log prior. No objective resolves much more than the usual one. */
static double lateral_surprise(const evidence *e, double cutoff)
{
    double expected = fmin(usual_cutoff * e->pixel, usual_sampling);
    bool past_optics = cutoff > expected && usual_cutoff * e->pixel <= expected;
    return hbip_psf_square(log(cutoff / expected) / (past_optics ? 0.15 : 0.4));
}

/* `flatness` is the axial cut-off over the lateral, which is aspect tan(aperture / 2) / 2. */
static candidate judge(const evidence *e, hbip_modality modality, double cutoff, double flatness)
{
    double half_tangent = 2 * flatness / (isnan(e->aspect) ? usual_aspect : e->aspect);
    double aperture = 2 * atan(fmin(fmax(half_tangent, least_half_tangent), most_half_tangent));
    double doubt = isnan(e->aspect) ? 0.5 : 0.25;
    hbip_blur blur = {modality, cutoff, cutoff * flatness, aperture};
    return (candidate){blur, hbip_blur_misfit(&blur, &e->spectrum, e->noise) +
                                 lateral_surprise(e, cutoff) +
                                 hbip_psf_square(log(half_tangent / usual_half_tangent) / doubt)};
}

/* A grid of factors of `ratio` about a blur, this many each way in its cut-off and its flatness. */
typedef struct {
    const evidence *evidence;
    candidate centre;
    int lateral_reach, axial_reach;
    double ratio;
    candidate judged[(2 * LATERAL_REACH + 1) * (2 * AXIAL_REACH + 1)];
} grid;

static void judge_point(void *context, size_t index, int thread, double *sums)
{
    (void)thread;
    (void)sums;
    grid *g = context;
    const int columns = 2 * g->axial_reach + 1;
    const int i = (int)index / columns - g->lateral_reach,
              j = (int)index % columns - g->axial_reach;
    const hbip_blur centre = g->centre.blur;
    const double cutoff = centre.lateral * pow(g->ratio, i);
    const bool wanted = (i != 0 || j != 0) && cutoff >= lowest_cutoff && cutoff <= highest_cutoff;
    g->judged[index] = wanted ? judge(g->evidence, centre.modality, cutoff,
                                      centre.axial / centre.lateral * pow(g->ratio, j))
                              : g->centre;
}

static candidate scan(const evidence *e, candidate best, int lateral_reach, int axial_reach,
                      double ratio)
{
    grid g = {e, best, lateral_reach, e->spectrum.planes > 1 ? axial_reach : 0, .ratio = ratio};
    const int count = (2 * g.lateral_reach + 1) * (2 * g.axial_reach + 1);
    hbip_for_tasks((size_t)count, hbip_threads(), judge_point, &g, 0, NULL);
    for (int i = 0; i < count; i++)
        if (g.judged[i].cost < best.cost)
            best = g.judged[i];
    return best;
}

static candidate search(const evidence *e, hbip_modality modality)
{
    double flatness = usual_half_tangent / 2 * (isnan(e->aspect) ? usual_aspect : e->aspect);
    double ratio = 1.5;
    candidate best = scan(e, judge(e, modality, 0.4, flatness), LATERAL_REACH, AXIAL_REACH, ratio);
    for (int i = 0; i < REFINEMENTS; i++) {
        ratio = sqrt(ratio);
        const candidate nearby = scan(e, best, 1, 1, ratio);
        best = nearby.cost < best.cost ? scan(e, nearby, 1, 1, ratio) : best;
    }
    return best;
}

/* False if too little stands above it. */
static bool measure_noise(evidence *e)
{
    e->noise = hbip_spectrum_noise(&e->spectrum);
    return e->noise > 0 &&
           hbip_spectrum_signal_rings(&e->spectrum, e->noise) >= FEWEST_SIGNAL_RINGS;
}

/* One plane cannot tell the modalities apart, and their focal planes are much alike. */
static hbip_modality find_modality(const evidence *e)
{
    return e->spectrum.planes == 1 || hbip_spectrum_cone(&e->spectrum, e->noise) > least_cone
               ? HBIP_WIDEFIELD
               : HBIP_CONFOCAL;
}

/* Only the ratios matter, so the wavelength is 1 micrometre and the index 1. */
static hbip_psf_fit equivalent_optics(hbip_blur blur, bool stack, double tallness)
{
    const double margin = stack && blur.modality == HBIP_WIDEFIELD ? hazy_margin : usual_margin;
    double na = sin(blur.aperture);
    double pixel = margin * blur.lateral / (2 * na);
    double z_step = stack ? margin * blur.axial / (1 - cos(blur.aperture)) : 0;
    return (hbip_psf_fit){(int)blur.modality, na, {{z_step, pixel * tallness, pixel}}};
}

/* A size in pixel widths, or NaN if it is unknown or beyond belief. */
static double relative_size(hbip_voxel_size voxel, int axis, double least, double most)
{
    double size = voxel.along[axis] / voxel.along[HBIP_X];
    return size >= least && size <= most ? size : NAN;
}

static hbip_status no_blur(hbip_psf *psf, hbip_psf_note *note, hbip_error *error)
{
    hbip_status status = hbip_psf_allocate((hbip_shape){{1, 1, 1}}, psf, error);
    if (status == HBIP_OK)
        psf->values[0] = 1;
    hbip_psf_remark(note, "no measurable blur");
    return status;
}

static void describe(const hbip_psf *psf, hbip_modality modality, hbip_psf_note *note)
{
    const char *model = modality == HBIP_CONFOCAL ? "confocal"
                        : psf->shape.z > 1        ? "widefield"
                                                  : "Airy pattern";
    hbip_psf_remark(note, "%s, FWHM %.1f pixels", model, hbip_psf_width(psf, HBIP_X));
    if (psf->shape.z > 1)
        hbip_psf_remark(note, "%.1f planes along z", hbip_psf_width(psf, HBIP_Z));
}

hbip_status hbip_psf_find_fit(const float *values, hbip_shape image, hbip_voxel_size voxel,
                              hbip_psf_fit *fit, hbip_error *error)
{
    *fit = (hbip_psf_fit){.voxel = {{0, 1, 1}}};
    if (image.z == 0 || image.y < SMALLEST_SIDE || image.x < SMALLEST_SIDE)
        return HBIP_OK;

    double tallness = relative_size(voxel, HBIP_Y, 0.25, 4), pixel = voxel.along[HBIP_X];
    tallness = isnan(tallness) ? 1 : tallness;
    /* Finer pixels than these are an electron microscope's, or a mistake. */
    evidence e = {.pixel = pixel >= 0.01 ? pixel : NAN,
                  .aspect = relative_size(voxel, HBIP_Z, 0.25, 50)};
    hbip_status status = hbip_spectrum_measure(values, image, tallness, &e.spectrum, error);
    if (status != HBIP_OK || !measure_noise(&e))
        return status;
    *fit = equivalent_optics(search(&e, find_modality(&e)).blur, e.spectrum.planes > 1, tallness);
    return HBIP_OK;
}

hbip_status hbip_psf_from_fit(const hbip_psf_fit *fit, hbip_shape image, hbip_psf *psf,
                              hbip_psf_note *note, hbip_error *error)
{
    *psf = (hbip_psf){0};
    *note = (hbip_psf_note){0};
    if (fit->na == 0)
        return no_blur(psf, note, error);
    const hbip_optics optics = {.modality = (hbip_modality)fit->modality,
                                .na = fit->na,
                                .wavelength = 1000,
                                .immersion_index = 1,
                                .voxel = fit->voxel};
    if (fit->voxel.along[HBIP_Z] == 0)
        image.z = 1;
    const hbip_status status = hbip_psf_render(&optics, image, psf, error);
    if (status == HBIP_OK)
        describe(psf, optics.modality, note);
    return status;
}

hbip_status hbip_psf_guess_modality(const float *values, hbip_shape image, hbip_modality *modality,
                                    hbip_error *error)
{
    *modality = HBIP_WIDEFIELD;
    if (image.z < FEWEST_CONE_PLANES || image.y < SMALLEST_SIDE || image.x < SMALLEST_SIDE)
        return HBIP_OK;
    evidence e = {0};
    const hbip_status status = hbip_spectrum_measure(values, image, 1, &e.spectrum, error);
    if (status == HBIP_OK && measure_noise(&e))
        *modality = find_modality(&e);
    return status;
}
