#include "tuning.h"

#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

/* The score hardly depends on eta along the ridge, so a long walk there would follow noise. */
enum { LAMBDA_STEPS = 7, ETA_STEPS = 1, EXPECTED_SOLVES = 6 };

static const double lambda_step = 2.5, eta_step = 4;
/* Along lambda ~ eta^ridge the amount of smoothing stays about the same. */
static const double ridge = 0.65;
/* The score is blind to what the operator loses, and too weak a prior errs just there. So where the
   score is flat, lambda leans upwards: to a slope of `caution` nats a step, by `most_lean` steps at
   most. */
static const double caution = 15, most_lean = 0.5;

typedef struct {
    double log_lambda, log_eta;
} point;

typedef struct {
    hbip_solver *solver;
    hbip_penalty *penalty;
    const hbip_tuning *tuning;
    real *best_u, *trial_u, *prediction;
    point best;
    double best_score;
    double bend; /* The second difference of the scores that ended the last line; 0 if none did. */
    int solves;
    hbip_error *error;
} search;

static bool report(void *context, double fraction)
{
    const search *s = context;
    const hbip_monitor monitor = s->tuning->control.monitor;
    const double done = 1 - exp(-2 * (s->solves + fraction) / EXPECTED_SOLVES);
    return !monitor.report || monitor.report(monitor.context, done);
}

typedef struct {
    const hbip_data_term *data;
    real *prediction;
} comparison;

static void add_misfit(void *context, size_t first, size_t count, double *sums)
{
    const comparison *c = context;
    sums[0] += hbip_rewrite_run(hbip_data_gradient(c->data), c->prediction + first, first, count);
}

hbip_status hbip_score(hbip_operator *model, const hbip_data_term *data, const real *u,
                       real *scratch, double *score, hbip_error *error)
{
    const hbip_status status = model->slots->forward(model, u, scratch, error);
    if (status == HBIP_OK)
        hbip_for_blocks(model->sites, add_misfit, &(comparison){data, scratch}, 1, score);
    return status;
}

static void set_penalty(const search *s, point p)
{
    if (s->tuning->choose_lambda)
        s->penalty->lambda = exp(p.log_lambda);
    if (s->tuning->choose_eta)
        s->penalty->eta = exp(p.log_eta);
}

/* Solves at `p` from the best estimate so far, and keeps the result if it scores better. */
static hbip_status try_point(search *s, point p, double *score)
{
    hbip_operator *model = s->solver->problem->model;
    const size_t bytes = hbip_operator_inputs(model) * sizeof(real);
    hbip_control control = s->tuning->control;
    control.max_iterations *= s->solves ? 1 : 2;
    control.monitor = (hbip_monitor){report, s};
    hbip_outcome outcome;
    set_penalty(s, p);
    memcpy(s->trial_u, s->best_u, bytes);
    hbip_status status = hbip_solver_complete(s->solver, &control, s->trial_u, &outcome, s->error);
    if (status == HBIP_OK)
        status = hbip_score(model, &s->tuning->score, s->trial_u, s->prediction, score, s->error);
    if (status != HBIP_OK)
        return status;
    s->solves++;
    if (*score < s->best_score) {
        s->best = p;
        s->best_score = *score;
        memcpy(s->best_u, s->trial_u, bytes);
    }
    return HBIP_OK;
}

static point advance(point p, point step, double times)
{
    return (point){p.log_lambda + times * step.log_lambda, p.log_eta + times * step.log_eta};
}

/* Steps from the best point, one way or else the other, while the score improves. Then moves to
   the lowest point of the parabola through the last three scores. */
static hbip_status search_line(search *s, point step, int max_steps)
{
    double behind = NAN;
    for (int steps = 0; steps < max_steps;) {
        const double here = s->best_score;
        double ahead = 0;
        const hbip_status status = try_point(s, advance(s->best, step, 1), &ahead);
        if (status != HBIP_OK)
            return status;
        if (ahead < here) {
            behind = here;
            steps++;
        } else if (isnan(behind)) {
            behind = ahead;
            step = advance((point){0}, step, -1);
        } else {
            const double bend = behind - 2 * here + ahead;
            s->bend = bend;
            s->best = advance(s->best, step, bend > 0 ? (behind - ahead) / (2 * bend) : 0);
            break;
        }
    }
    return HBIP_OK;
}

static hbip_status search_plane(search *s)
{
    const hbip_tuning *tuning = s->tuning;
    double score = 0;
    hbip_status status = try_point(s, s->best, &score);
    if (status == HBIP_OK && tuning->choose_lambda)
        status = search_line(s, (point){-log(lambda_step), 0}, LAMBDA_STEPS);
    const double lean = s->bend > 0 ? fmin(caution / s->bend, most_lean) : 0;
    if (status == HBIP_OK && tuning->choose_eta) {
        const double follow = tuning->choose_lambda ? ridge : 0;
        status = search_line(s, (point){follow * log(eta_step), log(eta_step)}, ETA_STEPS);
    }
    s->best.log_lambda += lean * log(lambda_step);
    set_penalty(s, s->best);
    return status;
}

hbip_status hbip_tune(hbip_solver *solver, hbip_penalty *penalty, const hbip_tuning *tuning,
                      real *u, hbip_error *error)
{
    const hbip_operator *model = solver->problem->model;
    search s = {.solver = solver,
                .penalty = penalty,
                .tuning = tuning,
                .best_u = u,
                .trial_u = hbip_allocate(hbip_operator_inputs(model), sizeof(real)),
                .prediction = hbip_allocate(model->sites, sizeof(real)),
                .best = {log(penalty->lambda), log(penalty->eta)},
                .best_score = INFINITY,
                .error = error};
    const hbip_status status =
        s.trial_u && s.prediction ? search_plane(&s) : hbip_out_of_memory(error);
    free(s.trial_u);
    free(s.prediction);
    return status;
}
