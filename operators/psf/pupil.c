#include "pupil.h"

#include "memory.h"
#include "psf_internal.h"

#include <complex.h>
#include <string.h>

enum { RINGS = HBIP_PUPIL_RINGS, FOCUS_TRIALS = 128, FINER_TRIALS = 8, REFINEMENTS = 3 };
enum { NODES_PER_RADIAN = 24 };

/* n cos(angle) of the ray with n sin(angle) = `sine`. Imaginary past the critical angle. */
static double complex axial_index(double index, double sine)
{
    return csqrt(index * index - sine * sine);
}

void hbip_pupil_init(hbip_pupil *pupil, const hbip_optics *optics, double wavelength)
{
    *pupil = (hbip_pupil){0};
    const double index = optics->immersion_index, aperture = asin(optics->na / index);
    const double depth = hbip_psf_is_mismatched(optics) ? fabs(optics->depth) / wavelength : 0;
    for (int edge = 0; edge <= RINGS; edge++) {
        const double angle = aperture * edge / RINGS;
        pupil->aberration[edge] =
            depth * creal(axial_index(optics->sample_index, index * sin(angle)));
        pupil->defocus[edge] = index * cos(angle) / wavelength;
    }
    for (int ring = 0; ring < RINGS; ring++) {
        const double angle = aperture * (ring + 0.5) / RINGS, sine = index * sin(angle);
        const double area = sin(2 * angle) * aperture / RINGS / hbip_psf_square(sin(aperture));
        const double decay = depth * cimag(axial_index(optics->sample_index, sine));
        pupil->frequency[ring] = sine / wavelength;
        pupil->amplitude[ring] = area * exp(-2 * M_PI * decay);
    }
}

/* Integrating the phase as linear across the ring keeps strong aberrations from aliasing. */
static double complex ring_field(const hbip_pupil *pupil, int ring, double focus)
{
    const double inner = pupil->aberration[ring] - focus * pupil->defocus[ring];
    const double outer = pupil->aberration[ring + 1] - focus * pupil->defocus[ring + 1];
    return pupil->amplitude[ring] * hbip_psf_sinc(outer - inner) * cexp(I * M_PI * (inner + outer));
}

static double on_axis(const hbip_pupil *pupil, double focus)
{
    double complex field = 0;
    for (int ring = 0; ring < RINGS; ring++)
        field += ring_field(pupil, ring, focus);
    return hbip_psf_square(cabs(field));
}

/* Where the ray with n sin(angle) = `sine` is in focus. */
static double ray_focus(const hbip_optics *optics, double sine)
{
    return fabs(optics->depth) * creal(axial_index(optics->immersion_index, sine)) /
           creal(axial_index(optics->sample_index, sine));
}

double hbip_pupil_best_focus(const hbip_pupil *pupil, const hbip_optics *optics, double *strehl)
{
    *strehl = 1;
    if (!hbip_psf_is_mismatched(optics))
        return 0;
    const double paraxial = ray_focus(optics, 0);
    const double marginal = ray_focus(optics, fmin(optics->na, 0.95 * optics->sample_index));
    double best = (paraxial + marginal) / 2, reach = fabs(marginal - paraxial) / 2;
    *strehl = 0;
    for (int pass = 0; pass <= REFINEMENTS; pass++) {
        const int trials = pass == 0 ? FOCUS_TRIALS : FINER_TRIALS;
        const double centre = best, step = reach / trials;
        for (int i = -trials; i <= trials; i++) {
            const double intensity = on_axis(pupil, centre + i * step);
            if (intensity > *strehl) {
                *strehl = intensity;
                best = centre + i * step;
            }
        }
        reach = step;
    }
    return best;
}

/* Lagrange's cubic through four values, `t` of the way from the second to the third. */
static double cubic(const double *v, double t)
{
    return ((v[3] * (t + 1) - v[0] * (t - 2)) * t * (t - 1) / 3 +
            (v[1] * (t - 1) - v[2] * t) * (t + 1) * (t - 2)) /
           2;
}

hbip_status hbip_pupil_tabulate(hbip_pupil *pupil, size_t radii, double spacing, hbip_error *error)
{
    /* J0 is costly, so it is interpolated, to within 1e-7. */
    const double per_radius = 2 * M_PI * spacing * NODES_PER_RADIAN;
    const size_t nodes = (size_t)(pupil->frequency[RINGS - 1] * per_radius * (double)radii) + 4;
    pupil->radii = radii;
    pupil->bessel = hbip_allocate((RINGS + 1) * radii + nodes, sizeof *pupil->bessel);
    if (!pupil->bessel)
        return hbip_out_of_memory(error);
    double *node = pupil->bessel + (RINGS + 1) * radii;
    for (size_t i = 0; i < nodes; i++)
        node[i] = j0(((double)i - 1) / NODES_PER_RADIAN);
    for (size_t ring = 0; ring < RINGS; ring++)
        for (size_t i = 0; i < radii; i++) {
            const double position = pupil->frequency[ring] * per_radius * (double)i;
            const int below = (int)position;
            pupil->bessel[ring * radii + i] = cubic(node + below, position - below);
        }
    return HBIP_OK;
}

HBIP_KERNEL static void add_ring(const double *restrict bessel, size_t radii, double complex field,
                                 double *restrict in_phase, double *restrict quadrature)
{
    for (size_t i = 0; i < radii; i++) {
        in_phase[i] += creal(field) * bessel[i];
        quadrature[i] += cimag(field) * bessel[i];
    }
}

void hbip_pupil_intensity(hbip_pupil *pupil, double focus, double *intensity)
{
    const size_t radii = pupil->radii;
    double *in_phase = intensity, *quadrature = pupil->bessel + RINGS * radii;
    memset(in_phase, 0, radii * sizeof *in_phase);
    memset(quadrature, 0, radii * sizeof *quadrature);
    for (int ring = 0; ring < RINGS; ring++)
        add_ring(pupil->bessel + (size_t)ring * radii, radii, ring_field(pupil, ring, focus),
                 in_phase, quadrature);
    for (size_t i = 0; i < radii; i++)
        intensity[i] = in_phase[i] * in_phase[i] + quadrature[i] * quadrature[i];
}
