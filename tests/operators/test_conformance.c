/* What every operator and frame owes a solver. A new one is a row of `subjects`. */
#include "convolution.h"
#include "dense.h"
#include "frames.h"
#include "mask.h"
#include "parallel.h"
#include "radon.h"
#include "shapes.h"

#include <omp.h>

typedef struct subject {
    const char *name;
    hbip_operator *(*create)(const struct subject *self, hbip_shape shape);
    hbip_frame_kind kind;
    int levels;
    bool tight, symmetric;
    hbip_shape psf;
    hbip_beam beam;
    bool preconditioned;
    double source; /* In diagonals of a plane. */
} subject;

static hbip_operator *frame(const subject *s, hbip_shape shape)
{
    hbip_operator *op = NULL;
    assert_ok(hbip_frame_create(s->kind, shape, s->levels, &op, NULL));
    return op;
}

static hbip_operator *blur(const subject *s, hbip_shape shape)
{
    const size_t taps = hbip_voxels(s->psf);
    real *psf = random_vector(taps, 0, 2 / (double)taps, 1);
    for (size_t i = 0; s->symmetric && i < taps / 2; i++)
        psf[i] = psf[taps - 1 - i];
    hbip_operator *op = NULL;
    assert_ok(hbip_convolution_create(
        hbip_framed_window(shape, (hbip_shape){{s->psf.z / 2, s->psf.y / 4, s->psf.x / 2}}), psf,
        s->psf, &op, NULL));
    free(psf);
    return op;
}

/* The identity if it is tight, else with every third voxel hidden. */
static hbip_operator *mask(const subject *s, hbip_shape shape)
{
    static real seen[10000];
    assert_true(hbip_voxels(shape) <= COUNT(seen));
    for (size_t i = 1; i < COUNT(seen); i += 3)
        seen[i] = NAN;
    hbip_operator *op = NULL;
    assert_ok(hbip_mask_create(shape, s->tight ? NULL : seen, &op, NULL));
    return op;
}

/* Uneven views, more than one batch of them, on a detector that misses part of the grid. */
static hbip_operator *scanner(const subject *s, hbip_shape shape)
{
    double angles[400];
    for (size_t i = 0; i < COUNT(angles); i++)
        angles[i] = i < 8 ? (double)i * M_PI / 4 : 2.4 * (double)i;
    const hbip_scan scan = {.beam = s->beam,
                            .views = s->preconditioned ? COUNT(angles) : 37,
                            .rows = shape.z + (s->beam == HBIP_CONE_BEAM ? 3 : 0),
                            .detectors = shape.x + 2,
                            .angles = angles,
                            .center = 0.4 * (double)shape.x,
                            .source_axis = s->source * hypot((double)shape.x, (double)shape.y),
                            .center_row = 0.3 * (double)shape.z,
                            .center_plane = 0.4 * (double)shape.z};
    hbip_operator *op = NULL;
    assert_ok(hbip_radon_create(&scan, shape, &op, NULL));
    assert_true(!op->slots->precondition == !s->preconditioned);
    return op;
}

static hbip_operator *matrix(const subject *s, hbip_shape shape)
{
    (void)s;
    return &dense_create(hbip_voxels(shape), 3, -1)->base;
}

static const subject subjects[] = {
    {"framelet", frame, HBIP_FRAMELET, .levels = 1, .tight = true},
    {"framelet, 2 levels", frame, HBIP_FRAMELET, .levels = 2, .tight = true},
    {"framelet, 3 levels", frame, HBIP_FRAMELET, .levels = 3, .tight = true},
    {"framelet, all levels", frame, HBIP_FRAMELET, .levels = HBIP_MAX_LEVELS, .tight = true},
    {"Haar", frame, HBIP_HAAR, .levels = 1, .tight = true},
    {"Haar, 2 levels", frame, HBIP_HAAR, .levels = 2, .tight = true},
    {"Haar, 3 levels", frame, HBIP_HAAR, .levels = 3, .tight = true},
    {"gradient", frame, HBIP_GRADIENT, .levels = 1},
    {"Hessian", frame, HBIP_HESSIAN, .levels = 1},
    {"samples", frame, HBIP_SAMPLES, .levels = 1, .tight = true},
    {"identity", mask, .tight = true},
    {"mask", mask, .tight = false},
    {"symmetric blur", blur, .psf = {{3, 3, 5}}, .symmetric = true},
    {"asymmetric blur", blur, .psf = {{3, 5, 3}}},
    {"wide blur within planes", blur, .psf = {{1, 9, 13}}},
    {"parallel beam", scanner, .beam = HBIP_PARALLEL_BEAM},
    {"parallel beam, many views", scanner, .beam = HBIP_PARALLEL_BEAM, .preconditioned = true},
    {"fan beam", scanner, .beam = HBIP_FAN_BEAM, .source = 2},
    {"wide fan beam", scanner, .beam = HBIP_FAN_BEAM, .source = 0.6},
    {"cone beam", scanner, .beam = HBIP_CONE_BEAM, .source = 2},
    {"wide cone beam", scanner, .beam = HBIP_CONE_BEAM, .source = 0.6},
    {"matrix", matrix, .tight = false},
};

static const double rounding = 2e-5;

/* An operator under test, with a random input and a random output. */
typedef struct {
    const subject *subject;
    hbip_shape shape;
    hbip_operator *op;
    size_t inputs, outputs;
    real *u, *v;
} trial;

static void expect_small(const trial *t, const char *what, double error, double bound)
{
    if (!(fabs(error) <= bound))
        fail_msg("%s on %zu x %zu x %zu: %s is off by %g", t->subject->name, t->shape.z, t->shape.y,
                 t->shape.x, what, error);
}

/* Nonlinear, different at every site and band, and coupling the bands that share a block. */
static double bend(const void *context, const hbip_block *block)
{
    (void)context;
    double sum = block->sites <= HBIP_BLOCK ? 0 : NAN;
    for (size_t i = 0; i < block->sites; i++) {
        real size = 1;
        for (size_t b = 0; b < block->bands; b++)
            size += fabsf(block->values[b * block->stride + i]);
        for (size_t b = 0; b < block->bands; b++) {
            real *z = &block->values[b * block->stride + i];
            sum += *z * *z;
            *z = *z / size + (real)((block->first_site + i + 3 * (block->first_band + b)) % 7) / 7;
        }
    }
    return sum;
}

/* Starts from a result of ones. */
static real *streamed(hbip_operator *op, const real *u, hbip_output_mode mode, double *sum)
{
    real *result = filled(hbip_operator_inputs(op), 1);
    assert_ok(hbip_operator_prepare(op, NULL));
    assert_ok(hbip_operator_stream(op, u, (hbip_rewrite){bend, NULL}, mode, result, sum, NULL));
    return result;
}

static void check_adjoint(const trial *t)
{
    real *au = forward_of(t->op, t->u), *av = adjoint_of(t->op, t->v);
    expect_small(t, "<Au, v> - <u, A'v>", dot(t->outputs, au, t->v) - dot(t->inputs, t->u, av),
                 rounding * sqrt((double)t->outputs));
    free(au);
    free(av);
}

static void check_tightness(const trial *t)
{
    if (!t->subject->tight)
        return;
    real *bands = forward_of(t->op, t->u), *back = adjoint_of(t->op, bands);
    expect_small(t, "W W' u", largest_difference(t->inputs, back, t->u), rounding);
    free(bands);
    free(back);
}

/* A' bend(A u), without any stream. */
static real *plainly(const trial *t, double *sum)
{
    const hbip_operator *op = t->op;
    real *whole = forward_of(t->op, t->u);
    for (size_t first = 0, end = 0; first < op->bands; first = end) {
        while (end < op->bands && (!op->band || op->band[end].level == op->band[first].level))
            end++;
        for (size_t i = 0; i < op->sites; i++)
            *sum += bend(NULL, &(hbip_block){whole + first * op->sites + i, op->sites, i, 1, first,
                                             end - first});
    }
    real *result = adjoint_of(t->op, whole);
    free(whole);
    return result;
}

static void check_stream(const trial *t)
{
    double expected_sum = 0;
    real *expected = plainly(t, &expected_sum);
    for (hbip_output_mode mode = HBIP_REPLACE; mode <= HBIP_ADD; mode++) {
        double sum = NAN;
        real *result = streamed(t->op, t->u, mode, &sum);
        for (size_t i = 0; i < t->inputs; i++)
            expect_small(t, "the result", result[i] - (mode == HBIP_ADD ? 1 : 0) - expected[i],
                         rounding * (1 + fabsf(expected[i])));
        expect_small(t, "the sum", sum - expected_sum, rounding * expected_sum);
        free(result);
    }
    free(expected);
}

static void check_fallback(const trial *t)
{
    const hbip_operator_slots *own = t->op->slots;
    hbip_operator_slots bare = *own;
    bare.stream = NULL;
    t->op->slots = &bare;
    check_stream(t);
    t->op->slots = own;
}

static void check_threads(const trial *t)
{
    double expected_sum = 0, sum = 0;
    real *expected = streamed(t->op, t->u, HBIP_ADD, &expected_sum);
    for (int threads = 2; threads <= 3; threads++) {
        omp_set_num_threads(threads);
        hbip_operator *op = t->subject->create(t->subject, t->shape);
        real *result = streamed(op, t->u, HBIP_ADD, &sum);
        expect_small(t, "the result", largest_difference(t->inputs, result, expected), 0);
        expect_small(t, "the sum", sum - expected_sum, 0);
        free(result);
        hbip_operator_destroy(op);
    }
    free(expected);
}

static void check_preconditioner(const trial *t)
{
    const hbip_operator_slots *slots = t->op->slots;
    assert_true(!slots->set_preconditioner == !slots->precondition);
    if (!slots->set_preconditioner || !slots->precondition)
        return;
    const size_t n = t->inputs;
    real *response = filled(n, 0);
    response[n / 2] = 0.01F;
    assert_ok(slots->set_preconditioner(t->op, response, NULL));
    real *w = random_vector(n, -1, 1, 4), *pw = random_vector(n, -1, 1, 4), *pu = filled(n, 0);
    memcpy(pu, t->u, n * sizeof *pu);
    slots->precondition(t->op, pu);
    slots->precondition(t->op, pw);
    expect_small(t, "<Pu, w> - <u, Pw>", dot(n, pu, w) - dot(n, t->u, pw),
                 10 * rounding * sqrt((double)n));
    /* With |A| below 2, (A'A + 0.01)^(-1/2) lies between 0.5 and 10. */
    assert_in_range((uintmax_t)fmax(100 * dot(n, pw, w) / dot(n, w, w), 0), 50, 1010);
    free(response);
    free(w);
    free(pw);
    free(pu);
}

typedef struct {
    void (*run)(const trial *t);
} check;

static void on_every_subject(void **state)
{
    for (const subject *s = subjects; s < subjects + COUNT(subjects); s++)
        for (size_t i = 0; i < COUNT(awkward_shapes); i++) {
            omp_set_num_threads(1);
            trial t = {s, awkward_shapes[i], .op = s->create(s, awkward_shapes[i])};
            t.inputs = hbip_operator_inputs(t.op);
            t.outputs = hbip_operator_outputs(t.op);
            t.u = random_vector(t.inputs, -1, 1, 2);
            t.v = random_vector(t.outputs, -1, 1, 3);
            ((const check *)*state)->run(&t);
            free(t.u);
            free(t.v);
            hbip_operator_destroy(t.op);
        }
}

#define CHECK(run)                                        \
    {                                                     \
#run, on_every_subject, .initial_state = &(check) \
        {                                                 \
            run                                           \
        }                                                 \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {CHECK(check_adjoint), CHECK(check_tightness),
                                       CHECK(check_stream),  CHECK(check_fallback),
                                       CHECK(check_threads), CHECK(check_preconditioner)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
