/* One steered iteration on a widefield stack, its parts, and two floors, for sections/iteration.py.
   Prints a name and the least seconds for each. */
#include "axis_fft.h"
#include "convolution.h"
#include "frames.h"
#include "lbfgs.h"
#include "pilot.h"
#include "random.h"
#include "row_fft.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLICES = 1, SIDE, ARGUMENTS };
enum { REPEATS = 6, STRIP = 8, BATCH = 2000 };

static const hbip_shape psf_shape = {{33, 65, 65}}, margin = {{2, 8, 8}};

typedef struct {
    hbip_window window;
    hbip_problem problem;
    hbip_solver *solver;
    hbip_iterate iterate;
    float *u, *result;
} bench;

static hbip_error error;

static void require(bool success)
{
    if (success)
        return;
    fprintf(stderr, "hbip-iteration: %s\n", *error.message ? error.message : "out of memory");
    exit(EXIT_FAILURE);
}

static float *noise(size_t count, double mean)
{
    float *values = hbip_allocate(count, sizeof *values);
    require(values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(mean * (0.9 + (double)(hbip_random_bits(i) % 200) / 1000));
    return values;
}

static void set_up(bench *b, hbip_shape field)
{
    hbip_problem *p = &b->problem;
    b->window = hbip_framed_window(field, margin);
    const size_t taps = hbip_voxels(psf_shape), n = hbip_voxels(b->window.outer);
    float *psf = noise(taps, 1 / (double)taps);
    for (size_t i = 0; i < taps / 2; i++)
        psf[i] = psf[taps - 1 - i];
    require(!hbip_convolution_create(b->window, psf, psf_shape, &p->model, &error));
    free(psf);
    require(!hbip_frame_create(HBIP_FRAMELET, b->window.outer, 1, &p->frame, &error));
    p->data = (hbip_data_term){HBIP_POISSON_GAUSSIAN, noise(p->model->sites, 100), .unit = 1,
                               .background = noise(p->model->sites, 10), .shift = 1};
    p->penalty = (hbip_penalty){0.03, 0.15, .precision = noise(p->frame->bands, 1), .along = 5};
    p->unknown = HBIP_AMPLITUDE;
    b->u = noise(n, 50);
    b->result = noise(n, 1);
    require(!hbip_lbfgs_create(p, &b->solver, &error));
    const hbip_steering_style style = {.edge = 1, .spread = 0.1, .sharp = true, .z_weight = 1};
    require(!hbip_learn_steering(b->solver, &p->penalty, &style, b->u, &error));
    require(!b->solver->slots->start(b->solver, b->u, &b->iterate, &error));
}

static void step(bench *b)
{
    require(!b->solver->slots->step(b->solver, &b->iterate, &error));
}

static void blur(bench *b)
{
    require(!hbip_operator_stream(b->problem.model, b->u, hbip_data_gradient(&b->problem.data),
                                  HBIP_REPLACE, b->result, &(double){0}, &error));
}

static void prior(bench *b)
{
    require(!hbip_operator_stream(b->problem.frame, b->u,
                                  hbip_penalty_gradient(&b->problem.penalty), HBIP_ADD, b->result,
                                  &(double){0}, &error));
}

static void precondition(bench *b)
{
    b->problem.model->slots->precondition(b->problem.model, b->result);
}

static void add_block(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const bench *b = context;
    hbip_deliver(count, b->u + first, HBIP_ADD, b->result + first);
}

/* Moves 12 bytes a voxel. */
static void add_vectors(bench *b)
{
    hbip_for_blocks(hbip_voxels(b->window.outer), add_block, b, 0, NULL);
}

/* The first steps have no history yet, and are left out. */
static double least_seconds(void (*part)(bench *), bench *b)
{
    double least = INFINITY;
    for (int i = -2; i < REPEATS; i++) {
        const double began = omp_get_wtime();
        part(b);
        least = i < 0 ? least : fmin(least, omp_get_wtime() - began);
    }
    return least;
}

static double seconds_in_cache(fftwf_plan plan)
{
    const double began = omp_get_wtime();
    for (int i = 0; i < BATCH; i++)
        fftwf_execute(plan);
    return (omp_get_wtime() - began) / BATCH;
}

static double line_seconds(size_t length, fftwf_complex *zeros)
{
    hbip_axis_fft fft;
    require(hbip_axis_fft_create(&fft, length, STRIP, STRIP, zeros));
    const double seconds = seconds_in_cache(fft.forward) / STRIP;
    hbip_axis_fft_destroy(&fft);
    return seconds;
}

static hbip_shape period_of(const hbip_window *w)
{
    return (hbip_shape){{hbip_axis_fft_size(w->inner.z + margin.z + psf_shape.z / 2),
                         hbip_axis_fft_size(w->inner.y + margin.y + psf_shape.y / 2),
                         hbip_row_fft_size(w->inner.x + margin.x + psf_shape.x / 2)}};
}

/* FFTW's share of six transforms, four of the grid and two of the field, if no data had to move. */
static double transform_floor(const hbip_window *w)
{
    const hbip_shape period = period_of(w);
    const size_t half = period.x / 2, room = STRIP * (period.z + period.y + period.x);
    fftwf_complex *zeros = hbip_allocate_zeroed(2 * room, sizeof *zeros);
    hbip_row_fft fft;
    require(zeros && hbip_row_fft_create(&fft, period.x, *zeros, zeros + room));
    const size_t rows = 4 * w->outer.z * w->outer.y + 2 * w->inner.z * w->inner.y;
    const double seconds =
        (double)rows * seconds_in_cache(fft.forward) +
        (double)((4 * w->outer.z + 2 * w->inner.z) * half) * line_seconds(period.y, zeros) +
        (double)(6 * period.y * half) * line_seconds(period.z, zeros);
    hbip_row_fft_destroy(&fft);
    free(zeros);
    return seconds / hbip_threads();
}

/* That an iteration reads and writes. */
static double bytes_moved(const hbip_window *w)
{
    /* For a voxel of the grid: the blur's ends, the chain rule, the prior, the preconditioner, and
       the solver's two passes. */
    const double vectors = 8 + 12 + 13 + 18 + 24 + 32;
    const hbip_shape period = period_of(w);
    const double plane = (double)(period.y * period.x) / 2;
    /* Twelve passes over the spectrum, two over the OTF and one over the preconditioner's filter.
     */
    const double spectra = plane * (12 * 8 * (double)w->outer.z + 10 * (double)period.z);
    return vectors * (double)hbip_voxels(w->outer) + spectra + 8 * (double)hbip_voxels(w->inner);
}

int main(int count, char **words)
{
    if (count != ARGUMENTS) {
        fputs("usage: hbip-iteration SLICES SIDE\n", stderr);
        return EXIT_FAILURE;
    }
    const size_t side = strtoul(words[SIDE], NULL, 10);
    static bench b;
    set_up(&b, (hbip_shape){{strtoul(words[SLICES], NULL, 10), side, side}});
    printf("whole %g\n", least_seconds(step, &b));
    b.solver->slots->finish(b.solver);
    printf("blur %g\n", least_seconds(blur, &b));
    printf("prior %g\n", least_seconds(prior, &b));
    printf("preconditioner %g\n", least_seconds(precondition, &b));
    printf("transforms %g\n", transform_floor(&b.window));
    const double per_byte =
        least_seconds(add_vectors, &b) / (12 * (double)hbip_voxels(b.window.outer));
    printf("memory %g\n", per_byte * bytes_moved(&b.window));
    return EXIT_SUCCESS;
}
