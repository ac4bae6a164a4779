/* The good values form a narrow valley across eta and lambda. Each eta therefore walks along lambda
   only until it has crossed that valley, and each solve starts from its neighbour's result. */
#include "likeness.h"
#include "memory.h"
#include "study.h"

#include <stdio.h>
#include <stdlib.h>

enum { MIDDLE_COLUMN = HBIP_ETAS / 2, MIDDLE_ROW = HBIP_LAMBDAS / 2 };
/* The rows on either side of the best, and a cap for a score that has no minimum. */
enum { MARGIN = 2, MOST_ROWS = 12, USUAL_ROWS = 6 };
/* Times the iterations of the quick search, and twice that for the cold first solve. With fewer, a
   cell keeps too much of its neighbour's score. */
enum { PATIENCE = 2 };

static const double eta_step = 3, lambda_step = 2;
/* In nats a column. Hidden voxels hardly tell one eta from another, and the first guess should win
   over an extreme that is ahead by chance. */
static const double handicap = 5;

/* The estimates that are kept: at the ends of the column so far, at its best cell, at the middle
   column's best, the cold start, and the restoration's own. */
enum { LOWEST, HIGHEST, BEST, MIDDLE, COLD, OWN, ESTIMATES };

typedef struct {
    const hbip_study *study;
    hbip_score_map *map;
    hbip_restoration restoration;
    hbip_trial trial;
    float *u[ESTIMATES], *scratch;
    int done; /* Solves, the final ones too. */
} walk;

/* Two digits, so that a command with the values shown gives the very same image. */
static double rounded(double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.2g", value);
    return strtod(text, NULL);
}

static void lay_out(const hbip_study *study, hbip_score_map *map)
{
    const hbip_prior_settings *guess = &study->plan->prior;
    map->holds_eta = !study->request->choose_eta;
    map->holds_lambda = !study->request->choose_lambda;
    for (int i = 0; i < HBIP_ETAS; i++) {
        const double eta = rounded(guess->eta * pow(eta_step, i - MIDDLE_COLUMN));
        map->eta[i] = map->holds_eta ? guess->eta : fmax(eta, HBIP_LEAST_SMOOTH_ETA);
    }
    for (int i = 0; i < HBIP_LAMBDAS; i++) {
        const double lambda = rounded(guess->lambda * pow(lambda_step, i - MIDDLE_ROW));
        map->lambda[i] = map->holds_lambda ? guess->lambda : lambda;
    }
    map->first_column = map->holds_eta ? MIDDLE_COLUMN : 0;
    map->last_column = map->holds_eta ? MIDDLE_COLUMN : HBIP_ETAS - 1;
    map->judges = study->reference ? HBIP_JUDGES : 1;
}

static void copy_estimate(const walk *w, int from, int to)
{
    memcpy(w->u[to], w->u[from], hbip_voxels(w->restoration.window.outer) * sizeof(float));
}

static bool report(void *context, double fraction)
{
    const walk *w = context;
    const int columns = w->map->last_column - w->map->first_column + 1;
    const double solves = (w->done + fraction) / (1 + (w->map->holds_lambda ? 1 : USUAL_ROWS));
    return hbip_study_report(w->study, HBIP_MAP_SHARE * fmin(solves / columns, 1));
}

/* Improves `u`, and gives each judge's loss. The restoration's own estimate is solved for as in a
   real run; the others keep the steering of the first guesses. */
static hbip_status solve_and_score(walk *w, hbip_cell cell, hbip_control control, float *u,
                                   double loss[HBIP_JUDGES])
{
    const hbip_study *study = w->study;
    hbip_problem *problem = &w->restoration.problem;
    problem->penalty.eta = w->map->eta[cell.column];
    /* The blind score favours too small a lambda, so it judges each by a smaller one. */
    problem->penalty.lambda = w->map->lambda[cell.row] * w->trial.noise_growth /
                              (study->reference ? 1 : hbip_caution(study->plan));
    control.monitor = (hbip_monitor){report, w};
    hbip_outcome outcome;
    hbip_status status =
        u == w->restoration.u
            ? hbip_restoration_solve(&w->restoration, 0, &control, &outcome, study->error)
            : hbip_solver_complete(w->restoration.solver, &control, u, &outcome, study->error);
    if (status == HBIP_OK)
        status = hbip_score(problem->model, &w->trial.tuning, u, w->scratch,
                            &loss[HBIP_BY_HOLD_OUT], study->error);
    if (status == HBIP_OK && study->reference)
        loss[HBIP_BY_REFERENCE] = -hbip_compare(&w->restoration.window, u, study->reference).psnr;
    w->done++;
    return status;
}

/* Adds `cell` to its column at that end. */
static hbip_status solve(walk *w, hbip_cell cell, int end)
{
    hbip_score_map *map = w->map;
    hbip_control control = w->trial.tuning.control;
    control.max_iterations *= map->solves ? PATIENCE : 2 * PATIENCE;
    double loss[HBIP_JUDGES] = {0};
    const hbip_status status = solve_and_score(w, cell, control, w->u[end], loss);
    if (status != HBIP_OK)
        return status;
    for (int judge = 0; judge < HBIP_JUDGES; judge++)
        map->loss[judge][cell.column][cell.row] = loss[judge];
    map->solves++;
    (end == LOWEST ? map->first_row : map->last_row)[cell.column] = cell.row;
    if (hbip_best_in_column(map, map->judges - 1, cell.column).row == cell.row)
        copy_estimate(w, end, BEST);
    return HBIP_OK;
}

/* Negative once every judge's best has its margin. The side with the nearer best goes first. */
static int next_row(const hbip_score_map *map, int column)
{
    const int first = map->first_row[column], last = map->last_row[column];
    int below = MARGIN, above = MARGIN;
    for (int judge = 0; judge < map->judges; judge++) {
        const int best = hbip_best_in_column(map, judge, column).row;
        below = first > 0 && best - first < below ? best - first : below;
        above = last < HBIP_LAMBDAS - 1 && last - best < above ? last - best : above;
    }
    if (map->holds_lambda || last - first + 1 == MOST_ROWS || (below == MARGIN && above == MARGIN))
        return -1;
    return below <= above ? first - 1 : last + 1;
}

/* Starts from the best estimate of the column before, and leaves its own in that place. */
static hbip_status walk_column(walk *w, hbip_cell cell)
{
    hbip_score_map *map = w->map;
    map->last_row[cell.column] = cell.row;
    copy_estimate(w, BEST, LOWEST);
    hbip_status status = solve(w, cell, LOWEST);
    copy_estimate(w, LOWEST, HIGHEST);
    while (status == HBIP_OK && (cell.row = next_row(map, cell.column)) >= 0)
        status = solve(w, cell, cell.row < map->first_row[cell.column] ? LOWEST : HIGHEST);
    return status;
}

static hbip_status walk_outwards(walk *w, int direction)
{
    const hbip_score_map *map = w->map;
    hbip_status status = HBIP_OK;
    copy_estimate(w, MIDDLE, BEST);
    for (int column = MIDDLE_COLUMN + direction;
         status == HBIP_OK && column >= map->first_column && column <= map->last_column;
         column += direction) {
        int row = hbip_best_in_column(map, map->judges - 1, column - direction).row;
        /* The valley climbs by about a row a column. */
        if (!map->holds_lambda && row > 0 && row < HBIP_LAMBDAS - 1)
            row += direction;
        status = walk_column(w, (hbip_cell){column, row});
    }
    return status;
}

static hbip_status hold_finals(walk *w)
{
    hbip_score_map *map = w->map;
    hbip_status status = HBIP_OK;
    for (int column = map->first_column; status == HBIP_OK && column <= map->last_column;
         column++) {
        double loss[HBIP_JUDGES] = {0};
        copy_estimate(w, COLD, OWN);
        status = solve_and_score(w, hbip_best_in_column(map, map->judges - 1, column),
                                 w->study->final, w->u[OWN], loss);
        loss[HBIP_BY_HOLD_OUT] += handicap * abs(column - MIDDLE_COLUMN);
        for (int judge = 0; judge < HBIP_JUDGES; judge++)
            map->final_loss[judge][column] = loss[judge];
    }
    return status;
}

static hbip_status walk_map(walk *w)
{
    copy_estimate(w, OWN, COLD);
    hbip_status status =
        hbip_restoration_steer(&w->restoration, (hbip_monitor){0}, w->study->error);
    copy_estimate(w, OWN, BEST);
    if (status == HBIP_OK)
        status = walk_column(w, (hbip_cell){MIDDLE_COLUMN, MIDDLE_ROW});
    copy_estimate(w, BEST, MIDDLE);
    if (status == HBIP_OK)
        status = walk_outwards(w, -1);
    if (status == HBIP_OK)
        status = walk_outwards(w, 1);
    return status == HBIP_OK ? hold_finals(w) : status;
}

static hbip_status walk_with_room(walk *w)
{
    w->u[OWN] = w->restoration.u;
    w->scratch = hbip_allocate(w->restoration.problem.model->sites, sizeof(float));
    bool allocated = w->scratch != NULL;
    for (int i = 0; i < OWN; i++) {
        w->u[i] = hbip_allocate(hbip_voxels(w->restoration.window.outer), sizeof(float));
        allocated = allocated && w->u[i];
    }
    const hbip_status status = allocated ? walk_map(w) : hbip_out_of_memory(w->study->error);
    free(w->scratch);
    for (int i = 0; i < OWN; i++)
        free(w->u[i]);
    return status;
}

hbip_status hbip_map_scores(const hbip_study *study)
{
    walk w = {.study = study, .map = &study->findings->map};
    lay_out(study, w.map);
    float *parts = hbip_allocate(2 * hbip_voxels(study->crop.shape), sizeof *parts);
    hbip_status status = parts ? hbip_trial_begin(study->plan, study->request, study->crop, parts,
                                                  &w.restoration, &w.trial, study->error)
                               : hbip_out_of_memory(study->error);
    if (status == HBIP_OK && w.trial.noise_growth > 0)
        status = walk_with_room(&w);
    hbip_restoration_release(&w.restoration);
    free(parts);
    return status;
}
