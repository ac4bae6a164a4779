/* The model of the spectrum is  specimen(k) |OTF(k)|^2 + noise.  The specimen's spectrum is a
   power law, tilted by direction and rolled off by the finite size of its details. Its logarithm
   is linear in those terms, which reweighted Gauss-Newton steps fit to the log of the power. */
#include "fit.h"

#include "psf_internal.h"

enum { LEVEL, SLOPE, TILT, LATERAL_SIZE, AXIAL_SIZE, NOISE, TERMS };
enum { STEPS = 7, SWEEPS = 200, PUPIL_NODES = 14 };
/* Lower rings hold uneven illumination and the flicker of the lamp. */
enum { FIRST_RING = 2 };

/* How far the log power of a real specimen strays from the model. */
static const double model_error = 0.2;
/* Those errors are smooth, so a spectrum holds only so many independent values. */
static const double independent_values = 25;
/* Aberrations and an unsteady stage scatter this share of the power over all rows. */
static const double stray = 1e-3;
/* The specimen is isotropic if axial frequencies are scaled by about this. */
static const double axial_scale = 0.7;
/* Of the Student's t that errors follow, so that what the model lacks cannot dominate. */
static const double freedom = 4;
/* Variances of the Gaussians nearest to a PSF, times the square of the cut-off frequency. */
static const double widefield_variance = 0.18, confocal_variance = 0.1, axial_variance = 0.075;

typedef struct {
    double term[NOISE]; /* What each coefficient multiplies. */
    double transfer;    /* |OTF|^2 */
    double log_power;   /* Relative to the noise. */
    double precision;   /* Of log_power. */
} observation;

typedef struct {
    double weight; /* Of each observation. */
    size_t count;
    observation observations[HBIP_SPECTRUM_ROWS * HBIP_SPECTRUM_RINGS];
} problem;

/* Independent Gaussians, cut to an interval. */
static const struct {
    double mean, deviation, least, most;
} priors[TERMS] = {
    [LEVEL] = {0, 100, -60, 60},      [SLOPE] = {2, 1, 0, 5},         [TILT] = {0, 1, -3, 3},
    [LATERAL_SIZE] = {0, 1.7, 0, 30}, [AXIAL_SIZE] = {0, 1.7, 0, 30}, [NOISE] = {0, 1, -8, 1},
};

static size_t rows(const hbip_spectrum *s)
{
    return s->planes / 2 + 1;
}

double hbip_spectrum_noise(const hbip_spectrum *s)
{
    double sum = 0, count = 0;
    for (size_t row = rows(s) / 2; row < rows(s); row++)
        for (size_t ring = (size_t)(0.45 / s->ring_width); ring < HBIP_SPECTRUM_RINGS; ring++) {
            sum += s->cells[row][ring].count * s->cells[row][ring].power;
            count += s->cells[row][ring].count;
        }
    return count > 0 && isfinite(sum) ? sum / count : 0;
}

/* The variance of a cell's log power. The window ties each coefficient to its neighbours. */
static double sampling_variance(double count)
{
    return 4 / count;
}

size_t hbip_spectrum_signal_rings(const hbip_spectrum *s, double noise)
{
    size_t count = 0;
    for (size_t ring = FIRST_RING; ring < HBIP_SPECTRUM_RINGS; ring++) {
        const hbip_spectrum_cell *cell = &s->cells[0][ring];
        count +=
            cell->count > 0 && cell->power > noise * (2 + 3 * sqrt(sampling_variance(cell->count)));
    }
    return count;
}

double hbip_spectrum_cone(const hbip_spectrum *s, double noise)
{
    double steepest = 1;
    for (size_t row = 2; row < rows(s); row++) {
        double valley = INFINITY;
        for (size_t ring = 1; ring < HBIP_SPECTRUM_RINGS / 3; ring++) {
            const hbip_spectrum_cell *a = &s->cells[row][ring], *b = a + 1;
            double count = a->count + b->count;
            if (count == 0)
                continue;
            double power = (a->power * a->count + b->power * b->count) / count;
            double doubt = exp(sqrt(sampling_variance(count)));
            steepest = fmax(steepest, power / doubt / valley);
            valley = fmin(valley, fmax(power * doubt, noise));
        }
    }
    return steepest;
}

/* Adds to the two rows nearest an axial frequency and to its mirror image, with aliasing. */
static void deposit(double *otf, size_t planes, double frequency, double amount)
{
    double position = fabs(frequency) * (double)planes;
    size_t below = (size_t)position;
    for (size_t i = 0; i < 2; i++) {
        size_t row = (below + i) % planes;
        double share = 1 - fabs(position - (double)(below + i));
        otf[hbip_smaller(row, planes - row)] +=
            amount * share * (row == 0 || 2 * row == planes ? 2 : 1);
    }
}

/* Two points of the pupil that are `lateral` apart interfere at the difference of their axial
   frequencies, so the OTF along z is a histogram over the overlap of two shifted pupils. */
static void widefield_otf(const hbip_blur *blur, double lateral, size_t planes, double *otf)
{
    double shift = lateral / blur->lateral, sine2 = hbip_psf_square(sin(blur->aperture));
    if (shift >= 1)
        return;
    double scale = blur->axial / (1 - cos(blur->aperture));
    for (int i = 0; i < PUPIL_NODES; i++) {
        double y = sqrt(1 - shift * shift) * (i + 0.5) / PUPIL_NODES;
        double length = sqrt(1 - y * y) - shift;
        for (int j = 0; j < 2 * PUPIL_NODES; j++) {
            double x = length * (j + 0.5) / (2 * PUPIL_NODES);
            double near = sqrt(1 - sine2 * (hbip_psf_square(x - shift) + y * y));
            double far = sqrt(1 - sine2 * (hbip_psf_square(x + shift) + y * y));
            deposit(otf, planes, scale * (near - far),
                    length * sqrt(1 - shift * shift) / (PUPIL_NODES * PUPIL_NODES));
        }
    }
}

static void confocal_otf(const hbip_blur *blur, double lateral, size_t planes, double *otf)
{
    double across = confocal_variance * hbip_psf_square(lateral / blur->lateral);
    for (size_t row = 0; row <= planes / 2; row++)
        for (int alias = -2; alias <= 2; alias++) {
            double axial = ((double)row / (double)planes + alias) / blur->axial;
            otf[row] += exp(-2 * M_PI * M_PI * (across + axial_variance * axial * axial));
        }
}

/* |OTF|^2 along one ring, spread over neighbouring rows as the window spreads it. */
static void transfer(const hbip_blur *blur, double lateral, size_t planes, double *power)
{
    double otf[HBIP_SPECTRUM_ROWS] = {0};
    (blur->modality == HBIP_CONFOCAL ? confocal_otf : widefield_otf)(blur, lateral, planes, otf);
    for (size_t row = 0; row <= planes / 2; row++) {
        size_t below = (row + planes - 1) % planes, above = (row + 1) % planes;
        power[row] = hbip_psf_square(hbip_psf_sinc(lateral)) *
                     (4 * hbip_psf_square(otf[row]) +
                      hbip_psf_square(otf[hbip_smaller(below, planes - below)]) +
                      hbip_psf_square(otf[hbip_smaller(above, planes - above)]) +
                      stray * hbip_psf_square(otf[0]));
    }
}

/* Sizes are variances, in units of the PSF's own. */
static void set_terms(observation *o, const hbip_blur *blur, double lateral, double axial)
{
    double upright = hbip_psf_square(axial_scale * axial), squared = lateral * lateral + upright;
    double variance = blur->modality == HBIP_CONFOCAL ? confocal_variance : widefield_variance;
    o->term[LEVEL] = 1;
    o->term[SLOPE] = -0.5 * log(squared / 0.01);
    o->term[TILT] = upright / squared;
    o->term[LATERAL_SIZE] = -4 * M_PI * M_PI * variance * hbip_psf_square(lateral / blur->lateral);
    o->term[AXIAL_SIZE] = -4 * M_PI * M_PI * axial_variance * hbip_psf_square(axial / blur->axial);
}

static void pose(problem *p, const hbip_blur *blur, const hbip_spectrum *s, double noise)
{
    double signal = 0;
    p->count = 0;
    for (size_t ring = FIRST_RING; ring < HBIP_SPECTRUM_RINGS; ring++) {
        double lateral = (double)ring * s->ring_width, power[HBIP_SPECTRUM_ROWS];
        transfer(blur, lateral, s->planes, power);
        for (size_t row = 0; row < rows(s); row++) {
            const hbip_spectrum_cell *cell = &s->cells[row][ring];
            if (!(cell->power > 0))
                continue;
            observation *o = &p->observations[p->count++];
            set_terms(o, blur, lateral, (double)row / (double)s->planes);
            o->transfer = power[row];
            o->log_power = log(cell->power / noise);
            double share = fmax(1 - noise / cell->power, 0.3);
            o->precision =
                1 / (sampling_variance(cell->count) + hbip_psf_square(model_error * share));
            signal += cell->power > 2 * noise;
        }
    }
    p->weight = fmin(1, independent_values / fmax(signal, 1));
}

/* The normal equations of one step, for the new coefficients. */
typedef struct {
    double matrix[TERMS][TERMS], target[TERMS];
} equations;

static void accumulate(equations *e, const double *gradient, double target, double weight)
{
    for (int i = 0; i < TERMS; i++) {
        e->target[i] += weight * gradient[i] * target;
        for (int j = 0; j < TERMS; j++)
            e->matrix[i][j] += weight * gradient[i] * gradient[j];
    }
}

/* Projected Gauss-Seidel, which keeps each coefficient in its interval. */
static void solve(equations *e, double *coefficients)
{
    for (int i = 0; i < TERMS; i++) {
        e->matrix[i][i] += 1 / hbip_psf_square(priors[i].deviation);
        e->target[i] += priors[i].mean / hbip_psf_square(priors[i].deviation);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < TERMS; i++) {
            double residual = e->target[i];
            for (int j = 0; j < TERMS; j++)
                residual -= e->matrix[i][j] * coefficients[j];
            coefficients[i] =
                fmin(fmax(coefficients[i] + residual / e->matrix[i][i], priors[i].least),
                     priors[i].most);
        }
}

/* A start from the cells where the noise can be ignored, and the problem is linear. */
static void start(const problem *p, double *coefficients)
{
    equations e = {0};
    for (const observation *o = p->observations; o < p->observations + p->count; o++) {
        double gradient[TERMS] = {0};
        for (int i = 0; i < NOISE; i++)
            gradient[i] = o->term[i];
        if (o->log_power > 1 && o->transfer > 1e-6)
            accumulate(&e, gradient, log(expm1(o->log_power) / o->transfer),
                       p->weight * o->precision);
    }
    solve(&e, coefficients);
}

/* Returns the misfit of the coefficients, and improves them. */
static double step(const problem *p, double *coefficients)
{
    double noise = exp(coefficients[NOISE]);
    equations e = {0};
    double misfit = 0;
    for (const observation *o = p->observations; o < p->observations + p->count; o++) {
        double exponent = 0, gradient[TERMS];
        for (int i = 0; i < NOISE; i++)
            exponent += coefficients[i] * o->term[i];
        double signal = o->transfer > 0 ? o->transfer * exp(exponent) : 0;
        double share = signal / (signal + noise), residual = o->log_power - log(signal + noise);
        for (int i = 0; i < NOISE; i++)
            gradient[i] = share * o->term[i];
        gradient[NOISE] = 1 - share;
        double spread = 1 + o->precision * residual * residual / freedom;
        misfit += p->weight * freedom * log(spread);
        accumulate(&e, gradient, residual + share * exponent + (1 - share) * coefficients[NOISE],
                   p->weight * o->precision / spread);
    }
    for (int i = 0; i < TERMS; i++)
        misfit += hbip_psf_square((coefficients[i] - priors[i].mean) / priors[i].deviation);
    solve(&e, coefficients);
    return misfit;
}

double hbip_blur_misfit(const hbip_blur *blur, const hbip_spectrum *spectrum, double noise)
{
    problem p;
    pose(&p, blur, spectrum, noise);
    double coefficients[TERMS] = {0}, misfit = INFINITY;
    start(&p, coefficients);
    for (int i = 0; i < STEPS; i++)
        misfit = fmin(misfit, step(&p, coefficients));
    return misfit;
}
