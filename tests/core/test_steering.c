#include "frames.h"
#include "penalty.h"
#include "vectors.h"

static const hbip_steering_style sharp = {
    .edge = 0.01, .spread = 0.12, .sharp = true, .z_weight = 1, .relief = 1, .pooling = 2};

typedef struct {
    hbip_operator *frame;
    hbip_penalty penalty;
} prior;

/* Frees `estimate`. The scratch is no larger than the contract allows. */
static prior steered_by(real *estimate, hbip_frame_kind kind, hbip_shape shape,
                        hbip_steering_style style)
{
    prior p = {.penalty = {.lambda = 1, .eta = 0.3, .along = 2}};
    assert_ok(hbip_frame_create(kind, shape, 2, &p.frame, NULL));
    p.penalty.precision = random_vector(p.frame->bands, 0.2, 2, 3);
    real *scratch = filled(4 * hbip_voxels(shape) + 16, NAN);
    memcpy(scratch, estimate, hbip_voxels(shape) * sizeof *scratch);
    assert_ok(hbip_steering_learn(p.frame, &style, scratch, &p.penalty.steering, NULL));
    free(scratch);
    free(estimate);
    return p;
}

static void release(prior p)
{
    hbip_operator_destroy(p.frame);
    free((void *)p.penalty.precision);
    free(p.penalty.steering);
}

static const hbip_shape ramp_shape = {{13, 21, 21}};

static real *ramp(double z, double y, double x)
{
    real *u = filled(hbip_voxels(ramp_shape), 0);
    for (size_t k = 0; k < ramp_shape.z; k++)
        for (size_t j = 0; j < ramp_shape.y; j++)
            for (size_t i = 0; i < ramp_shape.x; i++)
                u[hbip_index(ramp_shape, k, j, i)] = z * (double)k + y * (double)j + x * (double)i;
    return u;
}

/* |z|^2 in the middle, from its variance. Frees `u`. */
static double square_of(const prior *p, real *u)
{
    real *theta = filled(p->frame->sites, 0);
    const hbip_penalty_survey survey = {&p->penalty, p->frame, theta};
    assert_ok(hbip_operator_inspect(p->frame, u, hbip_penalty_variances(&survey), NULL));
    const double middle = theta[hbip_index(ramp_shape, 6, 10, 10)];
    free(theta);
    free(u);
    return 2 * middle * (middle - p->penalty.eta);
}

/* Each slope has length 3, and so costs along^2 * 9 in full. */
static void only_the_estimates_own_slope_is_cheap(void **state)
{
    (void)state;
    const hbip_steering_style gentle = {.edge = 3, .spread = 0.05, .z_weight = 1, .pooling = 1};
    const hbip_steering_style styles[] = {gentle, sharp};
    const double across[] = {1 / (1 + 0.5 / 0.05), pow(1 + 1 / 0.12, -4)};
    for (size_t k = 0; k < COUNT(styles); k++) {
        const prior p = steered_by(ramp(1, 2, 2), HBIP_GRADIENT, ramp_shape, styles[k]);
        assert_true(fabs(square_of(&p, ramp(1, 2, 2)) / 36 - across[k]) < 0.003);
        assert_true(fabs(square_of(&p, ramp(2, 1, -2)) / 36 - 1) < 0.02);
        assert_true(fabs(square_of(&p, ramp(2, -2, 1)) / 36 - 1) < 0.02);
        release(p);
    }
}

static void the_weight_along_z_scales_that_slope(void **state)
{
    (void)state;
    hbip_steering_style style = sharp;
    style.z_weight = 0.5;
    const prior p = steered_by(ramp(0, 0, 0), HBIP_GRADIENT, ramp_shape, style);
    assert_close(square_of(&p, ramp(6, 0, 0)), 36, 1e-6);
    assert_close(square_of(&p, ramp(0, 3, 0)), 36, 1e-6);
    release(p);
}

/* With a weight of 0, nothing is left of a slope along z. */
static void a_stack_of_single_rows_weighs_z_too(void **state)
{
    (void)state;
    const hbip_shape shape = {{6, 1, 5}};
    const size_t n = hbip_voxels(shape);
    hbip_steering_style style = sharp;
    style.z_weight = 0;
    const prior p = steered_by(filled(n, 0), HBIP_GRADIENT, shape, style);
    real *u = filled(n, 0), *theta = filled(n, 0);
    for (size_t i = n / 2; i < n; i++)
        u[i] = 10;
    const hbip_penalty_survey survey = {&p.penalty, p.frame, theta};
    assert_ok(hbip_operator_inspect(p.frame, u, hbip_penalty_variances(&survey), NULL));
    for (size_t i = 0; i < n; i++)
        assert_close(theta[i], p.penalty.eta, 1e-9);
    free(u);
    free(theta);
    release(p);
}

static double value_at(const prior *p, const real *u, real *gradient)
{
    double value = 0;
    assert_ok(hbip_operator_stream(p->frame, u, hbip_penalty_gradient(&p->penalty), HBIP_REPLACE,
                                   gradient, &value, NULL));
    return value;
}

static void the_gradient_is_that_of_the_value(void **state)
{
    (void)state;
    const hbip_shape shapes[] = {{{1, 3, 3}},  {{1, 37, 401}}, {{3, 3, 3}},
                                 {{5, 34, 7}}, {{7, 1, 9}},    {{4, 5, 1}}};
    for (const hbip_shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        const size_t n = hbip_voxels(*shape);
        const prior p = steered_by(random_vector(n, -1, 1, 1), HBIP_FRAMELET, *shape, sharp);
        assert_non_null(p.penalty.steering);
        real *u = random_vector(n, -1, 1, 2), *step = random_vector(n, -1e-6, 1e-6, 3);
        real *gradient = filled(n, 0);
        value_at(&p, u, gradient);
        double slope = 0;
        for (size_t i = 0; i < n; i++) {
            slope += gradient[i] * step[i];
            u[i] += step[i];
        }
        const double ahead = value_at(&p, u, gradient);
        for (size_t i = 0; i < n; i++)
            u[i] -= 2 * step[i];
        assert_close((ahead - value_at(&p, u, gradient)) / (2 * slope), 1, 1e-5);
        free(u);
        free(step);
        free(gradient);
        release(p);
    }
}

static void a_line_and_a_frame_without_slopes_are_not_steered(void **state)
{
    (void)state;
    const prior line = steered_by(filled(9, 1), HBIP_FRAMELET, (hbip_shape){{1, 1, 9}}, sharp);
    const prior hessian = steered_by(ramp(1, 2, 2), HBIP_HESSIAN, ramp_shape, sharp);
    assert_null(line.penalty.steering);
    assert_null(hessian.penalty.steering);
    release(line);
    release(hessian);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_estimates_own_slope_is_cheap),
        cmocka_unit_test(the_weight_along_z_scales_that_slope),
        cmocka_unit_test(a_stack_of_single_rows_weighs_z_too),
        cmocka_unit_test(the_gradient_is_that_of_the_value),
        cmocka_unit_test(a_line_and_a_frame_without_slopes_are_not_steered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
