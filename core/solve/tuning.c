#include "tuning.h"

#include "memory.h"
#include "parallel.h"

#include <stdlib.h>

/* Further from the guess, the start misleads the score. Along the ridge the score hardly depends on
   eta, so a long walk there would follow noise. */
enum { LAMBDA_STEPS = 2, ETA_STEPS = 1, EXPECTED_SOLVES = 4 };

static const double lambda_step = 2, eta_step = 4;
/* Along lambda ~ eta^ridge the amount of smoothing stays about the same. */
static const double ridge = 0.5;
/* The score favours too weak a prior, so going below the first guess costs about as much as the
   score's noise, and going far costs not much more. The guess is mostly right to within this, in
   log lambda. */
static const double guess_spread = 0.5;
/* In nats, for each root of the number of scored data. */
static const double score_noise = 0.085;
/* Where the data cannot tell, the stronger prior wins, by this share of that noise a spread. */
static const double tie_break = 0.1;
/* Far from the first guess, a short solve hardly moves and so hides a prior's harm. Walks after
   these break no ties, and their solves are this many times as long. */
enum { QUICK_WALKS = 2, PATIENCE = 4 };

typedef struct {
    double log_lambda, log_eta;
} point;

typedef struct {
    hbip_solver *solver;
    hbip_penalty *penalty;
    const hbip_tuning *tuning;
    const real *start;
    real *u, *prediction;
    point guess, best;
    double best_score, doubt;
    bool quick;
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
    const hbip_tuning *tuning;
    real *prediction;
} comparison;

static void add_misfit(void *context, size_t first, size_t count, double *sums)
{
    const comparison *c = context;
    const hbip_tuning *t = c->tuning;
    const hbip_rewrite misfit = hbip_data_gradient(&t->score);
    if (t->most_misfit == 0)
        sums[0] += hbip_rewrite_run(misfit, c->prediction + first, first, count);
    for (size_t i = first; t->most_misfit > 0 && i < first + count; i++)
        if (isfinite(t->score.values[i]))
            sums[0] += fmin(hbip_rewrite_run(misfit, c->prediction + i, i, 1), t->most_misfit);
}

hbip_status hbip_score(hbip_operator *model, const hbip_tuning *tuning, const real *u,
                       real *scratch, double *score, hbip_error *error)
{
    const hbip_status status = model->slots->forward(model, u, scratch, error);
    if (status == HBIP_OK)
        hbip_for_blocks(model->sites, add_misfit, &(comparison){tuning, scratch}, 1, score);
    return status;
}

static void set_penalty(const search *s, point p)
{
    if (s->tuning->choose_lambda)
        s->penalty->lambda = exp(p.log_lambda);
    if (s->tuning->choose_eta)
        s->penalty->eta = exp(p.log_eta);
}

static double bias_at(const search *s, point p)
{
    const double along_ridge = ridge * (p.log_eta - s->guess.log_eta);
    const double distance = (p.log_lambda - s->guess.log_lambda - along_ridge) / guess_spread;
    if (!s->tuning->choose_lambda)
        return 0;
    return s->doubt * (distance < 0 ? log1p(distance * distance)
                       : s->quick   ? -tie_break * distance
                                    : 0);
}

/* Every trial has the same start. One that went on from the last would win by its iterations. */
static hbip_status try_point(search *s, point p, double *score)
{
    hbip_operator *model = s->solver->problem->model;
    set_penalty(s, p);
    memcpy(s->u, s->start, hbip_operator_inputs(model) * sizeof(real));
    hbip_control control = s->tuning->control;
    control.max_iterations *= s->quick ? 1 : PATIENCE;
    control.monitor = (hbip_monitor){report, s};
    hbip_outcome outcome;
    hbip_status status = hbip_solver_complete(s->solver, &control, s->u, &outcome, s->error);
    s->solves++;
    if (status == HBIP_OK)
        status = hbip_score(model, s->tuning, s->u, s->prediction, score, s->error);
    *score = isnan(*score) ? INFINITY : *score + bias_at(s, p);
    if (status == HBIP_OK && *score < s->best_score) {
        s->best = p;
        s->best_score = *score;
    }
    return status;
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
            if (isfinite(bend) && bend > 0)
                s->best = advance(s->best, step, (behind - ahead) / (2 * bend));
            break;
        }
    }
    return HBIP_OK;
}

static hbip_status search_plane(search *s, bool *settled)
{
    const hbip_tuning *tuning = s->tuning;
    double score = 0;
    hbip_status status = try_point(s, s->best, &score);
    if (status == HBIP_OK && tuning->choose_lambda)
        status = search_line(s, (point){-log(lambda_step), 0}, LAMBDA_STEPS);
    const double steps = fabs(s->best.log_lambda - s->guess.log_lambda) / log(lambda_step);
    *settled = !tuning->choose_lambda || steps < LAMBDA_STEPS - 0.25;
    if (status == HBIP_OK && tuning->choose_eta && *settled) {
        const double follow = tuning->choose_lambda ? ridge : 0;
        status = search_line(s, (point){follow * log(eta_step), log(eta_step)}, ETA_STEPS);
    }
    set_penalty(s, s->best);
    return status;
}

static double doubt_of(const hbip_data_term *score, size_t sites)
{
    size_t scored = 0;
    for (size_t i = 0; i < sites; i++)
        scored += isfinite(score->values[i]) != 0;
    return score_noise * sqrt((double)scored);
}

hbip_status hbip_tune(hbip_solver *solver, hbip_penalty *penalty, const hbip_tuning *tuning,
                      const real *start, int earlier_walks, bool *settled, hbip_error *error)
{
    const hbip_operator *model = solver->problem->model;
    const point guess = {log(penalty->lambda), log(penalty->eta)};
    search s = {.solver = solver,
                .penalty = penalty,
                .tuning = tuning,
                .start = start,
                .u = hbip_allocate(hbip_operator_inputs(model), sizeof(real)),
                .prediction = hbip_allocate(model->sites, sizeof(real)),
                .guess = guess,
                .best = guess,
                .best_score = INFINITY,
                .doubt = doubt_of(&tuning->score, model->sites),
                .quick = earlier_walks < QUICK_WALKS,
                .error = error};
    const hbip_status status =
        s.u && s.prediction ? search_plane(&s, settled) : hbip_out_of_memory(error);
    free(s.u);
    free(s.prediction);
    return status;
}
