#include "lbfgs.h"
#include "small_problem.h"
#include "tuning.h"

static bool count_down(void *context, double fraction)
{
    (void)fraction;
    return --*(int *)context > 0;
}

/* Scores on the problem's own data, with that background. A walk without end is cancelled. */
static bool tune(hbip_problem *p, bool choose_lambda, real background)
{
    int patience = 1000;
    real *start = filled(UNKNOWNS, 1), *light = filled(ROWS, background);
    hbip_tuning tuning = {p->data, choose_lambda, true, .control = {5, 0, {count_down, &patience}}};
    tuning.score.background = light;
    hbip_solver *solver = NULL;
    assert_ok(hbip_lbfgs_create(p, &solver, NULL));
    bool settled = false;
    assert_ok(hbip_tune(solver, &p->penalty, &tuning, start, 0, &settled, NULL));
    hbip_solver_destroy(solver);
    free(start);
    free(light);
    return settled;
}

static void scores_that_are_no_numbers_leave_the_guess(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT);
    const hbip_penalty guess = p.penalty;
    assert_true(tune(&p, true, NAN));
    assert_close(p.penalty.lambda, guess.lambda, 1e-12);
    assert_close(p.penalty.eta, guess.eta, 1e-12);
    release_problem(&p);
}

static void a_given_lambda_of_zero_is_settled(void **state)
{
    (void)state;
    hbip_problem p = small_problem(HBIP_GAUSSIAN, HBIP_SIGNED, HBIP_GRADIENT);
    p.penalty.lambda = 0;
    assert_true(tune(&p, false, 0));
    assert_true(p.penalty.lambda == 0 && p.penalty.eta > 0);
    release_problem(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scores_that_are_no_numbers_leave_the_guess),
                                       cmocka_unit_test(a_given_lambda_of_zero_is_settled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
