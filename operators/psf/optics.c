/* The scalar Debye model. Lateral lengths are in units of wavelength / NA, and axial ones in units
   of wavelength / (n (1 - cos aperture)), the distance from focus to the first axial zero. */
#include "memory.h"
#include "psf_internal.h"

#include <stdlib.h>
#include <string.h>

enum { PUPIL_NODES = 256, RADII_PER_UNIT = 32, SAMPLES_PER_UNIT = 12, FEWEST_SAMPLES = 4 };

static const double airy_radius = 0.61;
/* The outer share of each reach over which the PSF fades out. */
static const double fade = 0.2;

typedef struct {
    double aperture;        /* Half the angle of the cone of light. */
    double pinhole;         /* Its radius, or NaN in widefield. */
    double step[HBIP_AXES]; /* The size of a voxel. */
    double radius, depth;   /* Where the PSF has faded to nothing. */
} geometry;

/* A plane's intensity against radius, and what is needed to compute it. */
typedef struct {
    size_t radii;
    double *bessel; /* radii x PUPIL_NODES, with the weights of the quadrature. */
    double *intensity, *spare;
} profile;

static double lateral_unit(const hbip_optics *optics)
{
    return optics->wavelength / 1000 / optics->na;
}

static hbip_status check_objective(const hbip_optics *optics, hbip_error *error)
{
    if (!(optics->immersion_index >= 1 && optics->immersion_index <= 2.5))
        return hbip_fail(error, HBIP_INVALID,
                         "the immersion index is %g, but must be from 1 to 2.5 (air 1, water 1.33, "
                         "oil 1.515)",
                         optics->immersion_index);
    if (!(optics->na >= 0.01 && optics->na < optics->immersion_index))
        return hbip_fail(error, HBIP_INVALID,
                         "the NA is %g, but must be at least 0.01 and below the immersion index %g",
                         optics->na, optics->immersion_index);
    if (!(optics->wavelength >= 100 && optics->wavelength <= 3000))
        return hbip_fail(error, HBIP_INVALID,
                         "the wavelength is %g, but must be in nanometres, from 100 to 3000",
                         optics->wavelength);
    if (optics->modality == HBIP_CONFOCAL && !(optics->pinhole >= 0 && optics->pinhole <= 10))
        return hbip_fail(error, HBIP_INVALID, "the pinhole is %g, but must be 0 to 10 Airy units",
                         optics->pinhole);
    return HBIP_OK;
}

static hbip_status check_voxel(const hbip_optics *optics, hbip_shape image, hbip_error *error)
{
    for (int axis = HBIP_X; axis >= (image.z > 1 ? HBIP_Z : HBIP_Y); axis--) {
        const char *name = axis == HBIP_Z ? "z step" : "pixel size";
        double size = optics->voxel.along[axis];
        double least = lateral_unit(optics) / 100;
        double most = lateral_unit(optics) * (axis == HBIP_Z ? 100 / optics->na : 40);
        if (!hbip_psf_is_known(size))
            return hbip_fail(error, HBIP_INVALID, "a PSF from optics needs the %s", name);
        if (size < least || size > most)
            return hbip_fail(error, HBIP_INVALID,
                             "the %s is %g, but must be in micrometres, from %.2g to %.3g for "
                             "these optics",
                             name, size, least, most);
    }
    return HBIP_OK;
}

/* How fast the circle that holds `share` of the light grows with defocus, by ray optics. */
static double cone_slope(double aperture, double share)
{
    return tan(asin(sqrt(share) * sin(aperture))) / tan(aperture / 2);
}

/* Widefield haze never ends, so its reach is a budget: the cone is followed for as long as a
   bounded radius holds most of a plane's light. */
static void bound_haze(geometry *g, double haze, size_t planes)
{
    double budget = fmin(fmax(48 * g->step[HBIP_X], 10), 24);
    double depth =
        haze * fmin(budget / cone_slope(g->aperture, 0.6), fmax(32 * g->step[HBIP_Z], 6));
    double deepest = fmin(depth, (double)(planes - 1) * g->step[HBIP_Z]);
    g->depth = depth;
    g->radius = fmin(fmax(haze * budget, 7), 7 + deepest * cone_slope(g->aperture, 0.95));
}

static geometry measure(const hbip_optics *optics, double haze, hbip_shape image)
{
    geometry g = {.aperture = asin(optics->na / optics->immersion_index), .pinhole = NAN};
    for (int axis = 0; axis < HBIP_AXES; axis++)
        g.step[axis] = optics->voxel.along[axis] / lateral_unit(optics);
    g.step[HBIP_Z] = image.z > 1 ? g.step[HBIP_Z] * tan(g.aperture / 2) : 1;
    if (optics->modality == HBIP_CONFOCAL) {
        g.pinhole = airy_radius * optics->pinhole;
        g.radius = 1.5 + optics->pinhole;
        g.depth = 2.25 + optics->pinhole;
    } else {
        bound_haze(&g, haze, image.z);
    }
    return g;
}

static double node_angle(const geometry *g, size_t node)
{
    return g->aperture * ((double)node + 0.5) / PUPIL_NODES;
}

static void tabulate_bessel(const geometry *g, profile *p)
{
    for (size_t node = 0; node < PUPIL_NODES; node++) {
        double angle = node_angle(g, node), rho = sin(angle) / sin(g->aperture);
        double weight = rho * cos(angle) / PUPIL_NODES;
        for (size_t i = 0; i < p->radii; i++)
            p->bessel[i * PUPIL_NODES + node] =
                weight * j0(2 * M_PI * rho * (double)i / RADII_PER_UNIT);
    }
}

static void defocus(const geometry *g, double z, profile *p)
{
    double cosine[PUPIL_NODES], sine[PUPIL_NODES];
    for (size_t node = 0; node < PUPIL_NODES; node++) {
        double phase = 2 * M_PI * z * (1 - cos(node_angle(g, node))) / (1 - cos(g->aperture));
        cosine[node] = cos(phase);
        sine[node] = sin(phase);
    }
    for (size_t i = 0; i < p->radii; i++) {
        double real = 0, imaginary = 0;
        for (size_t node = 0; node < PUPIL_NODES; node++) {
            real += cosine[node] * p->bessel[i * PUPIL_NODES + node];
            imaginary += sine[node] * p->bessel[i * PUPIL_NODES + node];
        }
        p->intensity[i] = real * real + imaginary * imaginary;
    }
}

static double intensity_at(const profile *p, double x, double y)
{
    double position = sqrt(x * x + y * y) * RADII_PER_UNIT;
    size_t i = (size_t)position;
    if (i + 1 >= p->radii)
        return 0;
    return p->intensity[i] + (position - (double)i) * (p->intensity[i + 1] - p->intensity[i]);
}

/* A confocal PSF is the illumination times the light that passes the pinhole. */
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
    for (size_t i = 0; i < p->radii; i++)
        p->intensity[i] *= p->spare[i];
}

/* 1 until the last part of the way from 0 to 1, then a raised cosine. */
static double taper(double way)
{
    return 0.5 - 0.5 * cos(M_PI * fmin(fmax((1 - way) / fade, 0), 1));
}

static double integrate_pixel(const geometry *g, const profile *p, size_t y, size_t x)
{
    double height = g->step[HBIP_Y], width = g->step[HBIP_X], sum = 0;
    int rows = (int)fmax(FEWEST_SAMPLES, ceil(height * SAMPLES_PER_UNIT));
    int columns = (int)fmax(FEWEST_SAMPLES, ceil(width * SAMPLES_PER_UNIT));
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            sum += intensity_at(p, ((double)x - 0.5 + (column + 0.5) / columns) * width,
                                ((double)y - 0.5 + (row + 0.5) / rows) * height);
    return sum / (rows * columns);
}

/* Fills the two planes at `z` steps from focus. */
static void render_planes(const geometry *g, profile *p, size_t z, hbip_psf *psf)
{
    double distance = (double)z * g->step[HBIP_Z];
    defocus(g, distance, p);
    if (!isnan(g->pinhole))
        pass_pinhole(g->pinhole, p);
    for (size_t i = 0; i < p->radii; i++)
        p->intensity[i] *=
            taper((double)i / RADII_PER_UNIT / g->radius) * taper(distance / g->depth);

    hbip_shape shape = psf->shape;
    for (size_t y = 0; y <= shape.y / 2; y++)
        for (size_t x = 0; x <= shape.x / 2; x++) {
            float value = (float)integrate_pixel(g, p, y, x);
            for (int mirror = 0; mirror < 8; mirror++)
                psf->values[hbip_index(shape, mirror & 4 ? shape.z / 2 - z : shape.z / 2 + z,
                                       mirror & 2 ? shape.y / 2 - y : shape.y / 2 + y,
                                       mirror & 1 ? shape.x / 2 - x : shape.x / 2 + x)] = value;
        }
}

hbip_status hbip_psf_render(const hbip_optics *optics, double haze, hbip_shape image, hbip_psf *psf,
                            hbip_error *error)
{
    geometry g = measure(optics, haze, image);
    hbip_shape shape;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        double distance = (axis == HBIP_Z ? g.depth : g.radius) / g.step[axis];
        shape.along[axis] = 2 * hbip_psf_reach(distance, image.along[axis]) + 1;
    }
    hbip_status status = hbip_psf_allocate(shape, psf, error);
    if (status != HBIP_OK)
        return status;

    profile p = {.radii = (size_t)((g.radius + fmax(g.pinhole, 0)) * RADII_PER_UNIT) + 2};
    p.bessel = hbip_allocate(p.radii * (PUPIL_NODES + 2), sizeof *p.bessel);
    if (!p.bessel) {
        hbip_psf_free(psf);
        return hbip_out_of_memory(error);
    }
    p.intensity = p.bessel + p.radii * PUPIL_NODES;
    p.spare = p.intensity + p.radii;
    tabulate_bessel(&g, &p);
    for (size_t z = 0; z <= shape.z / 2; z++)
        render_planes(&g, &p, z, psf);
    free(p.bessel);
    hbip_psf_finish(psf);
    return HBIP_OK;
}

hbip_status hbip_psf_from_optics(const hbip_optics *optics, hbip_shape image, hbip_psf *psf,
                                 hbip_error *error)
{
    *psf = (hbip_psf){0};
    hbip_status status = check_objective(optics, error);
    if (status == HBIP_OK)
        status = check_voxel(optics, image, error);
    return status == HBIP_OK ? hbip_psf_render(optics, 1, image, psf, error) : status;
}
