/* The model of the spectrum is  specimen(k) |OTF(k)|^2 + noise.  The specimen's spectrum is a
   power law, tilted by direction and rolled off by the finite size of its details. Its logarithm
   is linear in those terms, which reweighted Gauss-Newton steps fit to the log of the power. */
#include "fit.h"

#include "psf_internal.h"

enum { LEVEL, SLOPE, TILT, LATERAL_SIZE, AXIAL_SIZE, NOISE, TERMS };
enum { STEPS = 7, SWEEPS = 200, PUPIL_ROWS = 16, PUPIL_COLUMNS = 28 };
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
static const float freedom = 4;
/* About 1e-6. Cells that the blur passes less of are too uncertain for a start. */
static const float least_log_transfer = -14;
/* A sweep that lowers the misfit by less is the last. */
static const double settled = 1e-5;
/* Variances of the Gaussians nearest to a PSF, times the square of the cut-off frequency. */
static const double widefield_variance = 0.18, confocal_variance = 0.1, axial_variance = 0.075;

enum { MOST_CELLS = HBIP_SPECTRUM_ROWS * HBIP_SPECTRUM_RINGS };

/* One entry for each cell of the spectrum that holds power. */
typedef struct {
    double weight; /* Of each cell. */
    size_t count;
    float term[NOISE][MOST_CELLS];  /* What each coefficient multiplies. */
    float log_transfer[MOST_CELLS]; /* Of |OTF|^2. */
    float log_power[MOST_CELLS];    /* Relative to the noise. */
    float precision[MOST_CELLS];    /* Of log_power. */
} problem;

/* The problem as it looks near some coefficients. */
typedef struct {
    float gradient[TERMS][MOST_CELLS], target[MOST_CELLS], weight[MOST_CELLS];
} linearised;

/* Independent Gaussians, cut to an interval. */
static const struct {
    double mean, deviation, least, most;
} priors[TERMS] = {
    [LEVEL] = {0, 100, -60, 60},      [SLOPE] = {2, 1, 0, 5},         [TILT] = {0, 1, -3, 3},
    [LATERAL_SIZE] = {0, 1.7, 0, 30}, [AXIAL_SIZE] = {0, 1.7, 0, 30}, [NOISE] = {0, 1, -8, 1},
};

/* exp(-x) for x >= 0, to 1e-5, and never below 1e-35. Unlike libm's it vectorises. */
HBIP_INLINE float decay(float x)
{
    /* Positive floats order as their bits do, and this bound leaves the compiler no branch. */
    const uint32_t most = hbip_bits_of(80),
                   bounded = hbip_bits_of(x) < most ? hbip_bits_of(x) : most;
    const float octaves = hbip_float_of(bounded) * (float)M_LOG2E;
    const int whole = (int)(octaves + 0.5F);
    const float t = ((float)whole - octaves) * (float)M_LN2;
    const float series =
        1 + t * (1 + t * (1.0F / 2 + t * (1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120)))));
    return series * hbip_float_of((uint32_t)(127 - whole) << 23);
}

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

/* A ring and the next, as one. */
static hbip_spectrum_cell ring_pair(const hbip_spectrum *s, size_t row, size_t ring)
{
    const hbip_spectrum_cell *a = &s->cells[row][ring], *b = a + 1;
    const double count = a->count + b->count;
    return (hbip_spectrum_cell){(a->power * a->count + b->power * b->count) / fmax(count, 1),
                                count};
}

/* The factor by which power surely rises from one ring to an outer one. What it rises by at the
   axial frequency 0 too is a period of the specimen. */
static double sure_rise(const hbip_spectrum *s, size_t row, size_t inner, size_t outer,
                        double noise)
{
    const hbip_spectrum_cell low = ring_pair(s, row, inner), high = ring_pair(s, row, outer);
    if (low.count == 0 || high.count == 0)
        return 1;
    const double valley = fmax(low.power * exp(sqrt(sampling_variance(low.count))), noise);
    const double period = fmax(ring_pair(s, 0, outer).power / ring_pair(s, 0, inner).power, 1);
    return high.power / exp(sqrt(sampling_variance(high.count))) / valley / period;
}

double hbip_spectrum_cone(const hbip_spectrum *s, double noise)
{
    double steepest = 1;
    for (size_t row = 2; row < rows(s); row++)
        for (size_t outer = 2; outer < HBIP_SPECTRUM_RINGS / 3; outer++)
            for (size_t inner = 1; inner < outer; inner++)
                steepest = fmax(steepest, sure_rise(s, row, inner, outer, noise));
    return steepest;
}

/* Where an axial frequency falls among the rows, once it is aliased and mirrored. */
HBIP_INLINE float row_of(float frequency, float planes)
{
    const float cycles = fabsf(frequency);
    return fabsf(cycles - (float)(int)(cycles + 0.5F)) * planes;
}

/* Two points of the pupil that are `lateral` apart interfere at the difference of their axial
   frequencies, so the OTF along z is a histogram over the overlap of two shifted pupils. */
HBIP_KERNEL static void widefield_otf(const hbip_blur *blur, double lateral, size_t planes,
                                      double *otf)
{
    const float shift = (float)(lateral / blur->lateral),
                sine2 = (float)hbip_psf_square(sin(blur->aperture));
    if (shift >= 1)
        return;
    const float scale = (float)(blur->axial / (1 - cos(blur->aperture))),
                height = sqrtf(1 - shift * shift);
    float position[PUPIL_COLUMNS][PUPIL_ROWS], length[PUPIL_ROWS], y[PUPIL_ROWS];
    for (int i = 0; i < PUPIL_ROWS; i++) {
        y[i] = height * ((float)i + 0.5F) / PUPIL_ROWS;
        length[i] = sqrtf(1 - y[i] * y[i]) - shift;
    }
    for (int j = 0; j < PUPIL_COLUMNS; j++)
        for (int i = 0; i < PUPIL_ROWS; i++) {
            const float x = length[i] * ((float)j + 0.5F) / PUPIL_COLUMNS;
            const float near = sqrtf(1 - sine2 * ((x - shift) * (x - shift) + y[i] * y[i]));
            const float far = sqrtf(1 - sine2 * ((x + shift) * (x + shift) + y[i] * y[i]));
            position[j][i] = row_of(scale * (near - far), (float)planes);
        }
    /* A histogram for each row of the pupil, so that no addition waits for the one before. */
    float shares[HBIP_SPECTRUM_ROWS + 1][PUPIL_ROWS] = {0};
    for (int j = 0; j < PUPIL_COLUMNS; j++)
        for (int i = 0; i < PUPIL_ROWS; i++) {
            const int below = (int)position[j][i];
            shares[below][i] += 1 - (position[j][i] - (float)below);
            shares[below + 1][i] += position[j][i] - (float)below;
        }
    for (size_t row = 0; row <= (planes + 1) / 2; row++) {
        const double mirrored = row % planes == 0 || 2 * row == planes ? 2 : 1;
        for (int i = 0; i < PUPIL_ROWS; i++)
            otf[hbip_smaller(row, planes - row)] += mirrored * shares[row][i] * length[i] * height *
                                                    (2.0 / (PUPIL_ROWS * PUPIL_COLUMNS));
    }
}

static void confocal_otf(const hbip_blur *blur, double lateral, size_t planes, double *otf)
{
    double across = confocal_variance * hbip_psf_square(lateral / blur->lateral);
    for (size_t row = 0; row <= planes / 2; row++)
        for (int alias = -2; alias <= 2; alias++) {
            double axial = ((double)row / (double)planes + alias) / blur->axial;
            otf[row] += decay((float)(2 * M_PI * M_PI * (across + axial_variance * axial * axial)));
        }
}

/* |OTF|^2 along one ring, spread over neighbouring rows as the window spreads it. */
static void transfer(const hbip_blur *blur, double lateral, size_t planes, double *power)
{
    const double pixel = hbip_psf_square(hbip_psf_sinc(lateral));
    double otf[HBIP_SPECTRUM_ROWS] = {0};
    (blur->modality == HBIP_CONFOCAL ? confocal_otf : widefield_otf)(blur, lateral, planes, otf);
    for (size_t row = 0; row <= planes / 2; row++) {
        size_t below = (row + planes - 1) % planes, above = (row + 1) % planes;
        power[row] = pixel * (4 * hbip_psf_square(otf[row]) +
                              hbip_psf_square(otf[hbip_smaller(below, planes - below)]) +
                              hbip_psf_square(otf[hbip_smaller(above, planes - above)]) +
                              stray * hbip_psf_square(otf[0]));
    }
}

/* Sizes are variances, in units of the PSF's own. */
static void set_terms(problem *p, size_t cell, const hbip_blur *blur, double lateral, double axial)
{
    double upright = hbip_psf_square(axial_scale * axial), squared = lateral * lateral + upright;
    double variance = blur->modality == HBIP_CONFOCAL ? confocal_variance : widefield_variance;
    p->term[LEVEL][cell] = 1;
    p->term[SLOPE][cell] = -0.5F * logf((float)(squared / 0.01));
    p->term[TILT][cell] = (float)(upright / squared);
    p->term[LATERAL_SIZE][cell] =
        (float)(-4 * M_PI * M_PI * variance * hbip_psf_square(lateral / blur->lateral));
    p->term[AXIAL_SIZE][cell] =
        (float)(-4 * M_PI * M_PI * axial_variance * hbip_psf_square(axial / blur->axial));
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
            const size_t i = p->count++;
            set_terms(p, i, blur, lateral, (double)row / (double)s->planes);
            p->log_transfer[i] = power[row] > 0 ? (float)log(power[row]) : -INFINITY;
            p->log_power[i] = (float)log(cell->power / noise);
            const double share = fmax(1 - noise / cell->power, 0.3);
            p->precision[i] = (float)(1 / (sampling_variance(cell->count) +
                                           hbip_psf_square(model_error * share)));
            signal += cell->power > 2 * noise;
        }
    }
    p->weight = fmin(1, independent_values / fmax(signal, 1));
}

/* The normal equations of one step, for the new coefficients. */
typedef struct {
    double matrix[TERMS][TERMS], target[TERMS];
} equations;

HBIP_INLINE double weighted_product(const float *weight, const float *a, const float *b,
                                    size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += weight[i] * a[i] * b[i];
    return sum;
}

HBIP_KERNEL static void form_equations(const problem *p, const linearised *l, equations *e)
{
    for (int i = 0; i < TERMS; i++) {
        const double prior = 1 / hbip_psf_square(priors[i].deviation);
        e->target[i] = prior * priors[i].mean +
                       p->weight * weighted_product(l->weight, l->gradient[i], l->target, p->count);
        for (int j = 0; j <= i; j++)
            e->matrix[i][j] = e->matrix[j][i] =
                p->weight * weighted_product(l->weight, l->gradient[i], l->gradient[j], p->count);
        e->matrix[i][i] += prior;
    }
}

/* Projected Gauss-Seidel, which keeps each coefficient in its interval. */
static void solve(const problem *p, const linearised *l, double *coefficients)
{
    equations e;
    form_equations(p, l, &e);
    double inverse[TERMS], gain = INFINITY;
    for (int i = 0; i < TERMS; i++)
        inverse[i] = 1 / e.matrix[i][i];
    for (int sweep = 0; sweep < SWEEPS && gain > settled; sweep++) {
        gain = 0;
        for (int i = 0; i < TERMS; i++) {
            double residual = e.target[i];
            for (int j = 0; j < TERMS; j++)
                residual -= e.matrix[i][j] * coefficients[j];
            const double unbounded = coefficients[i] + residual * inverse[i];
            const double raised = unbounded > priors[i].least ? unbounded : priors[i].least;
            const double next = raised < priors[i].most ? raised : priors[i].most;
            gain += residual * (next - coefficients[i]);
            coefficients[i] = next;
        }
    }
}

/* For a start: the cells where the noise can be ignored, and the problem is linear. */
static void linearise_strong_cells(const problem *p, linearised *l)
{
    for (size_t c = 0; c < p->count; c++) {
        const float power = p->log_power[c];
        const bool strong = power > 1 && p->log_transfer[c] > least_log_transfer;
        for (int i = 0; i < NOISE; i++)
            l->gradient[i][c] = p->term[i][c];
        l->gradient[NOISE][c] = 0;
        l->target[c] = strong ? power + hbip_log1p(-decay(power)) - p->log_transfer[c] : 0;
        l->weight[c] = strong ? p->precision[c] : 0;
    }
}

/* Returns the misfit of the coefficients, without their prior. */
HBIP_KERNEL static double linearise(const problem *restrict p, const double *coefficients,
                                    linearised *restrict l)
{
    float k[TERMS], misfit = 0;
    for (int i = 0; i < TERMS; i++)
        k[i] = (float)coefficients[i];
#pragma omp simd reduction(+ : misfit)
    for (size_t c = 0; c < p->count; c++) {
        float exponent = 0;
#pragma GCC unroll 8
        for (int i = 0; i < NOISE; i++)
            exponent += k[i] * p->term[i][c];
        /* The log of the signal over the noise, and the lesser of the two over the greater. */
        const float lead = p->log_transfer[c] + exponent - k[NOISE], lesser = decay(fabsf(lead));
        const float share = (lead > 0 ? 1 : lesser) / (1 + lesser);
        const float residual =
            p->log_power[c] - k[NOISE] - hbip_greater(lead, 0) - hbip_log1p(lesser);
        const float surprise = p->precision[c] * residual * residual / freedom;
#pragma GCC unroll 8
        for (int i = 0; i < NOISE; i++)
            l->gradient[i][c] = share * p->term[i][c];
        l->gradient[NOISE][c] = 1 - share;
        l->target[c] = residual + share * exponent + (1 - share) * k[NOISE];
        l->weight[c] = p->precision[c] / (1 + surprise);
        misfit += hbip_log1p(surprise);
    }
    return p->weight * freedom * misfit;
}

double hbip_blur_misfit(const hbip_blur *blur, const hbip_spectrum *spectrum, double noise)
{
    problem p;
    linearised l;
    pose(&p, blur, spectrum, noise);
    linearise_strong_cells(&p, &l);
    double coefficients[TERMS] = {0}, least = INFINITY;
    for (int step = 0; step < STEPS; step++) {
        solve(&p, &l, coefficients);
        double misfit = linearise(&p, coefficients, &l);
        for (int i = 0; i < TERMS; i++)
            misfit += hbip_psf_square((coefficients[i] - priors[i].mean) / priors[i].deviation);
        least = fmin(least, misfit);
    }
    return least;
}
