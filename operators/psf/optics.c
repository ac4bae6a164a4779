/* From the pupil's light to each microscope's PSF. Lateral lengths are in units of wavelength / NA,
   and axial ones in units of wavelength / (n (1 - cos aperture)), the distance from focus to the
   first axial zero. */
#include "memory.h"
#include "psf_internal.h"
#include "pupil.h"

#include <stdlib.h>
#include <string.h>

enum { RADII_PER_UNIT = 32, SAMPLES_PER_UNIT = 12, FEWEST_SAMPLES = 4 };
/* Far from the axis there is only faint haze, for which fewer samples do. */
enum { FAR_RADIUS = 8, FAR_SAMPLES_PER_UNIT = 4 };

static const double airy_radius = 0.61;
/* The outer share of each reach over which the PSF fades out. */
static const double fade = 0.2;
/* The most that aberrations may lengthen the axial reach. */
static const double most_stretch = 8;
/* In thicknesses: where a Gaussian sheet has fallen to 1e-4. */
static const double sheet_reach = 1.8;

typedef struct {
    const hbip_optics *optics;
    double lateral_unit, axial_unit; /* In micrometres. */
    double aperture;                 /* Half the angle of the cone of light. */
    double pinhole;                  /* Its radius; 0 without one. */
    double step[HBIP_AXES];          /* The size of a voxel. */
    double radius, depth;            /* Where the PSF has faded to nothing. */
    double focus;                    /* Of the middle plane, in micrometres. */
} geometry;

/* A plane's intensity against radius, and what is needed to compute it. */
typedef struct {
    hbip_pupil pupil;
    hbip_pupil illumination; /* Confocal only. */
    size_t radii;
    double *intensity, *spare;
} profile;

/* How fast the circle that holds `share` of the light grows with defocus, by ray optics. */
static double cone_slope(double aperture, double share)
{
    return tan(asin(sqrt(share) * sin(aperture))) / tan(aperture / 2);
}

/* Widefield haze never ends, so its reach is a budget: the cone is followed for as long as a
   bounded radius holds most of a plane's light. */
static void bound_haze(geometry *g, double stretch, size_t planes)
{
    double budget = fmin(fmax(48 * g->step[HBIP_X], 10), 64);
    double depth = fmin(budget / cone_slope(g->aperture, 0.6), fmax(32 * g->step[HBIP_Z], 6));
    if (stretch > 1)
        depth = fmax(depth, 3 * stretch);
    if (g->optics->modality == HBIP_LIGHT_SHEET)
        depth = fmin(depth, sheet_reach * g->optics->sheet / g->axial_unit);
    double deepest = fmin(depth, (double)(planes - 1) * g->step[HBIP_Z]);
    g->depth = depth;
    g->radius = fmin(fmax(budget, 7), 7 + deepest * cone_slope(g->aperture, 0.95));
}

static geometry measure(const hbip_optics *optics, const hbip_pupil *pupil, hbip_shape image)
{
    geometry g = {.optics = optics, .aperture = asin(optics->na / optics->immersion_index)};
    g.lateral_unit = hbip_psf_wavelength(optics) / optics->na;
    g.axial_unit = g.lateral_unit / tan(g.aperture / 2);
    for (int axis = HBIP_Y; axis <= HBIP_X; axis++)
        g.step[axis] = optics->voxel.along[axis] / g.lateral_unit;
    g.step[HBIP_Z] = image.z > 1 ? optics->voxel.along[HBIP_Z] / g.axial_unit : 1;

    /* The light along the axis is conserved, so it spreads as the peak falls. */
    double strehl;
    g.focus = hbip_pupil_best_focus(pupil, optics, &strehl);
    const double stretch = fmin(1 / strehl, most_stretch);
    if (optics->modality == HBIP_CONFOCAL || optics->modality == HBIP_TWO_PHOTON) {
        const double opening = optics->modality == HBIP_CONFOCAL ? optics->pinhole : 0;
        g.pinhole = airy_radius * opening;
        g.radius = (1.5 + opening) * sqrt(stretch);
        g.depth = (2.25 + opening) * stretch;
    } else {
        bound_haze(&g, stretch, image.z);
    }
    return g;
}

static double intensity_at(const profile *p, double x, double y)
{
    double position = sqrt(x * x + y * y) * RADII_PER_UNIT;
    size_t i = (size_t)position;
    if (i + 1 >= p->radii)
        return 0;
    return p->intensity[i] + (position - (double)i) * (p->intensity[i + 1] - p->intensity[i]);
}

/* Leaves in `spare` the light that passes the pinhole from a point at each radius. */
static void pass_pinhole(double pinhole, profile *p)
{
    memset(p->spare, 0, p->radii * sizeof *p->spare);
    int nodes = 1 + (int)ceil(16 * fmin(sqrt(pinhole), 2));
    for (int ring = 0; ring < nodes; ring++)
        for (int spoke = 0; spoke < nodes; spoke++) {
            double share = (ring + 0.5) / nodes, angle = M_PI * (spoke + 0.5) / nodes;
            double x = pinhole * share * cos(angle), y = pinhole * share * sin(angle);
            for (size_t i = 0; i < p->radii; i++)
                p->spare[i] += share * intensity_at(p, x + (double)i / RADII_PER_UNIT, y);
        }
}

/* What is detected from a point, times how strongly the point is excited. */
static void trace_plane(const geometry *g, double distance, profile *p)
{
    const hbip_optics *optics = g->optics;
    const double shift = distance * g->axial_unit;
    const double focus = g->focus + (optics->depth < 0 ? -shift : shift);
    hbip_pupil_intensity(&p->pupil, focus, p->intensity);
    if (optics->modality == HBIP_CONFOCAL) {
        pass_pinhole(g->pinhole, p);
        hbip_pupil_intensity(&p->illumination, focus, p->intensity);
    }
    for (size_t i = 0; i < p->radii; i++)
        if (optics->modality == HBIP_CONFOCAL)
            p->intensity[i] *= p->spare[i];
        else if (optics->modality == HBIP_TWO_PHOTON)
            p->intensity[i] *= p->intensity[i];
        else if (optics->modality == HBIP_LIGHT_SHEET)
            p->intensity[i] *= exp2(-hbip_psf_square(2 * shift / optics->sheet));
}

/* 1 until the last part of the way from 0 to 1, then a raised cosine. */
static double taper(double way)
{
    return 0.5 - 0.5 * cos(M_PI * fmin(fmax((1 - way) / fade, 0), 1));
}

static double integrate_pixel(const geometry *g, const profile *p, size_t y, size_t x)
{
    double height = g->step[HBIP_Y], width = g->step[HBIP_X], sum = 0;
    const bool far = fmax(((double)y - 0.5) * height, ((double)x - 0.5) * width) > FAR_RADIUS;
    const double density = far ? FAR_SAMPLES_PER_UNIT : SAMPLES_PER_UNIT;
    int rows = (int)fmax(FEWEST_SAMPLES, ceil(height * density));
    int columns = (int)fmax(FEWEST_SAMPLES, ceil(width * density));
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            sum += intensity_at(p, ((double)x - 0.5 + (column + 0.5) / columns) * width,
                                ((double)y - 0.5 + (row + 0.5) / rows) * height);
    return sum / (rows * columns);
}

static void render_plane(const geometry *g, profile *p, size_t z, hbip_psf *psf)
{
    const hbip_shape shape = psf->shape;
    const double distance = ((double)z - (double)(shape.z - 1) / 2) * g->step[HBIP_Z];
    trace_plane(g, distance, p);
    for (size_t i = 0; i < p->radii; i++)
        p->intensity[i] *=
            taper((double)i / RADII_PER_UNIT / g->radius) * taper(fabs(distance) / g->depth);

    const bool square = g->step[HBIP_Y] == g->step[HBIP_X];
    const float *centre = psf->values + hbip_index(shape, z, shape.y / 2, shape.x / 2);
    for (size_t y = 0; y <= shape.y / 2; y++)
        for (size_t x = 0; x <= shape.x / 2; x++) {
            const bool done = square && x < y && y <= shape.x / 2;
            const float value = done ? centre[x * shape.x + y] : (float)integrate_pixel(g, p, y, x);
            for (int mirror = 0; mirror < 4; mirror++)
                psf->values[hbip_index(shape, z, mirror & 2 ? shape.y / 2 - y : shape.y / 2 + y,
                                       mirror & 1 ? shape.x / 2 - x : shape.x / 2 + x)] = value;
        }
}

/* Without aberration the two sides of the focus are alike. */
static void render_planes(const geometry *g, profile *p, hbip_psf *psf)
{
    const size_t area = psf->shape.y * psf->shape.x;
    for (size_t z = 0; z < psf->shape.z; z++) {
        const size_t opposite = psf->shape.z - 1 - z;
        if (opposite < z && !hbip_psf_is_mismatched(g->optics))
            memcpy(psf->values + z * area, psf->values + opposite * area,
                   area * sizeof *psf->values);
        else
            render_plane(g, p, z, psf);
    }
}

/* The pinhole and the pixel can move the brightest plane away from the pupil's best focus. */
static void refocus(geometry *g, profile *p)
{
    double best = 0, brightest = 0;
    for (int direction = -1; direction <= 1; direction += 2)
        for (int steps = 0; steps * g->step[HBIP_Z] < g->depth; steps++) {
            const double distance = direction * steps * g->step[HBIP_Z];
            trace_plane(g, distance, p);
            const double light = integrate_pixel(g, p, 0, 0);
            if (light < brightest && steps > 0)
                break;
            if (light > brightest) {
                brightest = light;
                best = distance;
            }
        }
    g->focus += (g->optics->depth < 0 ? -best : best) * g->axial_unit;
}

/* `p->pupil` is initialised. On failure too, free the tables. */
static hbip_status tabulate(const geometry *g, profile *p, hbip_error *error)
{
    const hbip_optics *optics = g->optics;
    const double spacing = g->lateral_unit / RADII_PER_UNIT;
    p->radii = (size_t)((g->radius + g->pinhole) * RADII_PER_UNIT) + 2;
    p->intensity = hbip_allocate(2 * p->radii, sizeof *p->intensity);
    if (!p->intensity)
        return hbip_out_of_memory(error);
    p->spare = p->intensity + p->radii;
    const hbip_status status = hbip_pupil_tabulate(&p->pupil, p->radii, spacing, error);
    if (status != HBIP_OK || optics->modality != HBIP_CONFOCAL)
        return status;
    hbip_pupil_init(&p->illumination, optics,
                    (optics->excitation > 0 ? optics->excitation : optics->wavelength) / 1000);
    return hbip_pupil_tabulate(&p->illumination, p->radii, spacing, error);
}

hbip_status hbip_psf_render(const hbip_optics *optics, hbip_shape image, hbip_psf *psf,
                            hbip_error *error)
{
    profile p = {0};
    hbip_pupil_init(&p.pupil, optics, hbip_psf_wavelength(optics));
    geometry g = measure(optics, &p.pupil, image);
    hbip_shape shape;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        double distance = (axis == HBIP_Z ? g.depth : g.radius) / g.step[axis];
        shape.along[axis] = 2 * hbip_psf_reach(distance, image.along[axis]) + 1;
    }
    hbip_status status = hbip_psf_allocate(shape, psf, error);
    if (status == HBIP_OK)
        status = tabulate(&g, &p, error);
    if (status == HBIP_OK && shape.z > 1 && hbip_psf_is_mismatched(optics) &&
        optics->modality != HBIP_LIGHT_SHEET)
        refocus(&g, &p);
    if (status == HBIP_OK)
        render_planes(&g, &p, psf);
    free(p.intensity);
    free(p.pupil.bessel);
    free(p.illumination.bessel);
    if (status == HBIP_OK)
        hbip_psf_finish(psf);
    else
        hbip_psf_free(psf);
    return status;
}

hbip_status hbip_psf_from_optics(const hbip_optics *optics, hbip_shape image, hbip_psf *psf,
                                 hbip_error *error)
{
    *psf = (hbip_psf){0};
    const hbip_status status = hbip_optics_check(optics, image, error);
    return status == HBIP_OK ? hbip_psf_render(optics, image, psf, error) : status;
}
