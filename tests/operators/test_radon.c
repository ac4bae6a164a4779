/* Projections and their inverses, against the chords of a ball. */
#include "shadow.h"
#include "vectors.h"

enum { SIDE = 64, MOST_VIEWS = 360, FINE = 4 };

/* Its centre is measured from the middle of the grid, with y up. Without a cone it is a cylinder.
 */
typedef struct {
    double x, y, z, radius;
} ball;

typedef struct {
    hbip_scan scan;
    hbip_shape grid;
    ball ball;
    double angles[MOST_VIEWS];
} scene;

static void set_angles(scene *s, size_t views, double first, double step)
{
    s->scan.views = views;
    s->scan.angles = s->angles;
    for (size_t view = 0; view < views; view++)
        s->angles[view] = (first + step * (double)view) * M_PI / 180;
}

/* A ball off the axis, an axis off the detector's middle, and a grid that is not square. */
static scene scene_of(hbip_beam beam)
{
    const bool cone = beam == HBIP_CONE_BEAM;
    return (scene){.scan = {.beam = beam,
                            .rows = cone ? 64 : 2,
                            .detectors = 80,
                            .center = 41.3,
                            .source_axis = cone ? 300 : 100,
                            .center_row = 30.2,
                            .center_plane = 26.5},
                   .grid = {{cone ? 56 : 2, SIDE - 3, SIDE}},
                   .ball = {5, -3, 2, 20}};
}

static double from_middle(double index, size_t count)
{
    return index - (double)(count - 1) / 2;
}

static double distance_from_ball(const scene *s, double z, double y, double x)
{
    const double dz = s->scan.beam == HBIP_CONE_BEAM ? z - s->scan.center_plane - s->ball.z : 0;
    const double dy = -from_middle(y, s->grid.y) - s->ball.y;
    const double dx = from_middle(x, s->grid.x) - s->ball.x;
    return sqrt(dx * dx + dy * dy + dz * dz) - s->ball.radius;
}

static double distance_of_voxel(const scene *s, size_t i)
{
    const size_t line = i / s->grid.x, z = line / s->grid.y;
    return distance_from_ball(s, (double)z, (double)(line % s->grid.y), (double)(i % s->grid.x));
}

static real *draw_ball(const scene *s)
{
    real *volume = filled(hbip_voxels(s->grid), 0);
    for (size_t i = 0; i < hbip_voxels(s->grid); i++)
        volume[i] = (real)fmin(fmax(0.5 - distance_of_voxel(s, i), 0), 1);
    return volume;
}

/* Of the ray that passes the axis at (u, v). */
static double chord(const scene *s, double angle, double u, double v)
{
    const bool cone = s->scan.beam == HBIP_CONE_BEAM;
    const double inverse = s->scan.beam == HBIP_PARALLEL_BEAM ? 0 : 1 / s->scan.source_axis;
    const double du = s->ball.x * cos(angle) + s->ball.y * sin(angle) - u;
    const double depth = s->ball.y * cos(angle) - s->ball.x * sin(angle);
    const double dv = cone ? s->ball.z - v : 0;
    const double slope_u = u * inverse, slope_v = cone ? v * inverse : 0;
    const double along = du * slope_u + dv * slope_v + depth;
    const double miss = du * du + dv * dv + depth * depth -
                        along * along / (1 + slope_u * slope_u + slope_v * slope_v);
    return 2 * sqrt(fmax(s->ball.radius * s->ball.radius - miss, 0));
}

static real *chords(const scene *s, int samples)
{
    const hbip_scan *scan = &s->scan;
    const size_t count = scan->views * scan->rows * scan->detectors;
    real *rays = filled(count, 0);
    for (size_t i = 0; i < count; i++) {
        const size_t line = i / scan->detectors;
        const double u = (double)(i % scan->detectors) - scan->center - 0.5;
        const double v = (double)(line % scan->rows) - scan->center_row - 0.5;
        for (int a = 0; a < samples; a++)
            for (int b = 0; b < samples; b++)
                rays[i] += (real)(chord(s, scan->angles[line / scan->rows], u + (a + 0.5) / samples,
                                        v + (b + 0.5) / samples) /
                                  (samples * samples));
    }
    return rays;
}

static void expect_below(const char *what, double value, double bound)
{
    if (!(value < bound))
        fail_msg("%s is %g, and should be below %g", what, value, bound);
}

static void projections_are_the_chords_of_a_ball(void **state)
{
    (void)state;
    for (hbip_beam beam = HBIP_PARALLEL_BEAM; beam <= HBIP_CONE_BEAM; beam++) {
        scene s = scene_of(beam);
        /* Voxels blur the surface, which costs 1% at a radius of 25 and less beyond. */
        s.ball.radius = 32;
        s.grid = (hbip_shape){{beam == HBIP_CONE_BEAM ? 72 : 2, 77, 80}};
        s.scan.center_plane = 34.5;
        s.scan.source_axis = 120;
        set_angles(&s, 24, 0, 15);
        hbip_operator *op = NULL;
        assert_ok(hbip_radon_create(&s.scan, s.grid, &op, NULL));
        real *volume = draw_ball(&s), *rays = forward_of(op, volume), *exact = chords(&s, FINE);
        const size_t count = s.scan.rows * s.scan.detectors;
        for (size_t first = 0; first < op->sites; first += count) {
            for (size_t i = first; i < first + count; i++)
                rays[i] -= exact[i];
            const double error = dot(count, rays + first, rays + first);
            expect_below("a view's relative error",
                         sqrt(error / dot(count, exact + first, exact + first)), 0.01);
        }
        free(volume);
        free(rays);
        free(exact);
        hbip_operator_destroy(op);
    }
}

/* The fault of a pixel-driven projector, worst at 45 degrees. */
static void a_uniform_square_leaves_no_ripple(void **state)
{
    (void)state;
    scene s = {.scan = {.rows = 1, .detectors = 9, .center = 3.7}, .grid = {{1, SIDE, SIDE}}};
    set_angles(&s, 46, 0, 1);
    s.grid.y = 16;
    hbip_operator *op = NULL;
    assert_ok(hbip_radon_create(&s.scan, s.grid, &op, NULL));
    real *volume = filled(hbip_voxels(s.grid), 1), *rays = forward_of(op, volume);
    for (size_t i = 0; i < op->sites; i++)
        expect_below("the ripple", fabs(rays[i] * cos(s.angles[i / 9]) / 16 - 1), 1e-5);
    free(volume);
    free(rays);
    hbip_operator_destroy(op);
}

/* A trip's rays, then its back projection. */
static real *round_trip(const hbip_shadow_kernels *kernels, const scene *s, const real *volume)
{
    const size_t rays = s->scan.views * s->scan.rows * s->scan.detectors;
    real *both = filled(rays + hbip_voxels(s->grid), NAN);
    hbip_projector *projector = hbip_divergent_beam_with(kernels, &s->scan, s->grid);
    assert_non_null(projector);
    projector->run(projector, &(hbip_trip){.volume = volume, .kept = both, .result = both + rays});
    projector->destroy(projector);
    return both;
}

static void expect_same(const char *what, size_t count, const real *a, const real *b, double bound)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(a[i] - b[i], 2);
    expect_below(what, sqrt(squares / dot(count, a, a)), bound);
}

/* Distant and close sources, and as many planes as take each way through a fan. */
static scene rough_scene(hbip_beam beam, size_t planes, double source)
{
    return (scene){.scan = {.beam = beam,
                            .rows = beam == HBIP_CONE_BEAM ? planes + 9 : planes,
                            .detectors = 141,
                            .center = 66.2,
                            .source_axis = source,
                            .center_row = 8.3,
                            .center_plane = 11.5},
                   .grid = {{planes, 19, 133}}};
}

static real *rough_volume(const scene *s)
{
    real *volume = filled(hbip_voxels(s->grid), 0);
    for (size_t i = 0; i < hbip_voxels(s->grid); i++)
        volume[i] = (real)(i * i % 101);
    return volume;
}

static void every_instruction_set_gives_the_same(void **state)
{
    (void)state;
    const hbip_shadow_kernels *others[3] = {NULL}; /* Ended by NULL. */
#ifdef __x86_64__
    others[0] = __builtin_cpu_supports("avx2") ? &hbip_shadow_avx2 : NULL;
    others[1] = __builtin_cpu_supports("avx512f") ? &hbip_shadow_avx512 : NULL;
#endif
    const scene scenes[] = {
        rough_scene(HBIP_FAN_BEAM, 2, 400),   rough_scene(HBIP_FAN_BEAM, 1, 72),
        rough_scene(HBIP_FAN_BEAM, 1, 200),   rough_scene(HBIP_FAN_BEAM, 19, 90),
        rough_scene(HBIP_CONE_BEAM, 37, 170), rough_scene(HBIP_CONE_BEAM, 21, 72)};
    for (size_t i = 0; i < COUNT(scenes); i++) {
        scene s = scenes[i];
        set_angles(&s, 24, 0, 15);
        const size_t rays = s.scan.views * s.scan.rows * s.scan.detectors;
        const size_t voxels = hbip_voxels(s.grid);
        real *volume = rough_volume(&s), *plain = round_trip(&hbip_shadow_baseline, &s, volume);
        expect_below("the adjoint's error",
                     fabs(dot(voxels, volume, plain + rays) / dot(rays, plain, plain) - 1), 1e-5);
        for (size_t k = 0; others[k]; k++) {
            real *wide = round_trip(others[k], &s, volume);
            expect_same("the projections' difference", rays, plain, wide, 1e-4);
            expect_same("the back projections' difference", voxels, plain + rays, wide + rays,
                        1e-4);
            free(wide);
        }
        free(volume);
        free(plain);
    }
}

static void a_plane_of_a_fan_projects_alike_among_many(void **state)
{
    (void)state;
    scene many = rough_scene(HBIP_FAN_BEAM, 70, 300), one = rough_scene(HBIP_FAN_BEAM, 1, 300);
    set_angles(&many, 7, 3, 50);
    set_angles(&one, 7, 3, 50);
    real *volume = rough_volume(&many), *all = round_trip(&hbip_shadow_baseline, &many, volume);
    const size_t width = one.scan.detectors;
    for (size_t z = 0; z < many.grid.z; z += 23) {
        real *alone = round_trip(&hbip_shadow_baseline, &one, volume + z * hbip_voxels(one.grid));
        for (size_t view = 0; view < one.scan.views; view++)
            expect_same("a view's difference", width, alone + view * width,
                        all + (view * many.scan.rows + z) * width, 1e-3);
        free(alone);
    }
    free(volume);
    free(all);
}

static real *reconstructed(const scene *s, double smoothing)
{
    real *rays = chords(s, s->scan.beam == HBIP_CONE_BEAM ? 1 : FINE);
    real *volume = filled(hbip_voxels(s->grid), NAN);
    assert_ok(hbip_filtered_back_projection(&s->scan, rays, smoothing, s->grid, volume, NULL));
    free(rays);
    return volume;
}

/* Compares all but the ball's surface, inside and outside apart. */
static void expect_ball(const char *what, const scene *s, double bound)
{
    real *volume = reconstructed(s, 0.5);
    double squares[2] = {0}, count[2] = {0};
    for (size_t i = 0; i < hbip_voxels(s->grid); i++) {
        const double distance = distance_of_voxel(s, i);
        const int inside = distance < 0;
        if (fabs(distance) > 2.5) {
            squares[inside] += pow(volume[i] - (real)inside, 2);
            count[inside]++;
        }
    }
    expect_below(what, sqrt(squares[1] / count[1]), bound);
    expect_below(what, sqrt(squares[0] / fmax(count[0], 1)), fmax(bound, 0.03));
    free(volume);
}

static void any_complete_range_gives_the_ball(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        hbip_beam beam;
        size_t views;
        double first, step;
    } ranges[] = {{"half a turn", HBIP_PARALLEL_BEAM, 90, 0, 2},
                  {"0 and 180", HBIP_PARALLEL_BEAM, 91, 0, 2},
                  {"0 and 360", HBIP_PARALLEL_BEAM, 181, 0, 2},
                  {"three quarters, backwards", HBIP_PARALLEL_BEAM, 135, 16740, -2},
                  {"repeats", HBIP_PARALLEL_BEAM, 300, 0, 4},
                  {"golden angles", HBIP_PARALLEL_BEAM, 200, 0, 111.246},
                  {"a whole fan", HBIP_FAN_BEAM, 180, 0, 2},
                  {"a short fan", HBIP_FAN_BEAM, 120, 70, 2},
                  {"a whole cone", HBIP_CONE_BEAM, 120, 0, 3},
                  {"a short cone", HBIP_CONE_BEAM, 210, 0, 1}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        scene s = scene_of(ranges[i].beam);
        set_angles(&s, ranges[i].views, ranges[i].first, ranges[i].step);
        if (ranges[i].views == 300)
            for (size_t view = 0; view < 300; view++)
                s.angles[view] = (double)(view % 90) * M_PI / 90;
        expect_ball(ranges[i].name, &s, 0.01);
    }
}

static void crowded_views_count_less(void **state)
{
    (void)state;
    scene s = scene_of(HBIP_PARALLEL_BEAM);
    set_angles(&s, 200, 0, 0);
    for (size_t view = 0; view < 200; view++)
        s.angles[view] = M_PI * pow((double)view / 200, 1.7);
    expect_ball("uneven views", &s, 0.01);
}

/* Every direction gives the centre of a disc the same amount. */
static void a_missing_wedge_stays_empty(void **state)
{
    (void)state;
    scene s = scene_of(HBIP_PARALLEL_BEAM);
    s.ball = (ball){0.5, 0, 0, 20};
    set_angles(&s, 60, -60, 2);
    real *volume = reconstructed(&s, 0);
    expect_below("the error", fabs(volume[hbip_index(s.grid, 0, 30, 32)] - 120.0 / 180), 0.005);
    free(volume);
}

static void a_detector_set_off_sees_all_in_a_turn(void **state)
{
    (void)state;
    for (hbip_beam beam = HBIP_PARALLEL_BEAM; beam <= HBIP_FAN_BEAM; beam++) {
        scene s = scene_of(beam);
        s.scan.detectors = 48;
        s.scan.center = beam == HBIP_FAN_BEAM ? 8.3 : 39.6;
        set_angles(&s, 360, 0, 1);
        expect_ball("half a detector", &s, 0.01);
    }
}

/* Without padding, the rim is several times too bright. */
static void a_wide_object_leaves_no_bright_rim(void **state)
{
    (void)state;
    scene s = scene_of(HBIP_PARALLEL_BEAM);
    s.ball = (ball){0, 0, 0, 48};
    s.grid = (hbip_shape){{2, 56, 56}};
    set_angles(&s, 180, 0, 1);
    expect_ball("a truncated disc", &s, 0.15);
}

static void expect_refusal(const scene *s, const char *cause)
{
    hbip_operator *op = NULL;
    hbip_error error;
    assert_int_equal(hbip_radon_create(&s->scan, s->grid, &op, &error), HBIP_INVALID);
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(hbip_filtered_back_projection(&s->scan, NULL, 0, s->grid, NULL, NULL),
                     HBIP_INVALID);
}

static void impossible_scans_are_refused(void **state)
{
    (void)state;
    scene s = scene_of(HBIP_FAN_BEAM);
    set_angles(&s, 4, 0, 90);
    s.scan.source_axis = 40;
    expect_refusal(&s, "source");
    s.grid.z = 3;
    expect_refusal(&s, "3 slices");
    s.scan.center = NAN;
    expect_refusal(&s, "axis");
    s.angles[2] = INFINITY;
    expect_refusal(&s, "angle 3");
    s.scan.views = 0;
    expect_refusal(&s, "not 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(projections_are_the_chords_of_a_ball),
                                       cmocka_unit_test(a_uniform_square_leaves_no_ripple),
                                       cmocka_unit_test(every_instruction_set_gives_the_same),
                                       cmocka_unit_test(a_plane_of_a_fan_projects_alike_among_many),
                                       cmocka_unit_test(any_complete_range_gives_the_ball),
                                       cmocka_unit_test(crowded_views_count_less),
                                       cmocka_unit_test(a_missing_wedge_stays_empty),
                                       cmocka_unit_test(a_detector_set_off_sees_all_in_a_turn),
                                       cmocka_unit_test(a_wide_object_leaves_no_bright_rim),
                                       cmocka_unit_test(impossible_scans_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
