#include "solver.h"

enum { SHORTEST_WINDOW = 8, WINDOW_OF_LONG_STEPS = 3, LONGEST_WINDOW = 255 };

/* Bounds on the penalty as a scale, in nats per datum. It vanishes on a flat image, and on a sharp
   one it counts strong edges, which noise hardly moves. */
static const double least_scale = 1e-4, most_scale = 1e-2;

typedef struct {
    double objective[LONGEST_WINDOW + 1]; /* A ring, by iteration. */
    double first_excess, fraction;
} history;

/* The descent over the last quarter of the run. Where the gap falls as 1 / k^2.5, or any faster,
   that is at least the descent still to come. */
static double estimated_gap(const history *h, size_t iteration, bool long_steps)
{
    const size_t shortest = long_steps ? WINDOW_OF_LONG_STEPS : SHORTEST_WINDOW;
    const size_t window = hbip_larger(hbip_smaller(iteration / 4, LONGEST_WINDOW), shortest);
    if (iteration < window)
        return INFINITY;
    return h->objective[(iteration - window) % (LONGEST_WINDOW + 1)] -
           h->objective[iteration % (LONGEST_WINDOW + 1)];
}

/* The estimated gap over the one that is tolerated. */
static double excess_of(history *h, size_t iteration, const hbip_iterate *iterate, double tolerance)
{
    if (iterate->certified)
        return iterate->gap / (tolerance * hbip_total(iterate->value) + DBL_MIN);
    h->objective[iteration % (LONGEST_WINDOW + 1)] = hbip_total(iterate->value);
    const double data = (double)iterate->data_count;
    const double scale = fmin(fmax(iterate->value.penalty, least_scale * data), most_scale * data);
    return (fabs(estimated_gap(h, iteration, iterate->long_steps)) + iterate->gap) /
           (tolerance * scale + DBL_MIN);
}

static double fraction_done(history *h, double excess, double of_limit)
{
    if (isfinite(excess) && h->first_excess == 0)
        h->first_excess = excess;
    /* The gap falls quickly at first; squaring evens out the pace. */
    const double closed = h->first_excess > 1 ? 1 - log(excess) / log(h->first_excess) : 0;
    h->fraction = fmax(h->fraction, fmax(closed > 0 ? closed * closed : 0, of_limit));
    return fmin(h->fraction, 1);
}

static hbip_status iterate_until_stop(size_t least, hbip_solver *solver,
                                      const hbip_control *control, hbip_iterate *iterate,
                                      hbip_outcome *outcome, hbip_error *error)
{
    history h = {0};
    const hbip_monitor monitor = control->monitor;
    for (size_t k = 0;; k++) {
        *outcome = (hbip_outcome){HBIP_CONVERGED, k, iterate->value,
                                  iterate->certified ? iterate->gap : NAN};
        if (!isfinite(hbip_total(iterate->value)))
            return hbip_fail(error, HBIP_NUMERICAL, "the objective is not a finite number");
        const double excess = excess_of(&h, k, iterate, control->tolerance);
        if ((excess <= 1 && k >= least) || iterate->stalled)
            return HBIP_OK;
        outcome->stop = HBIP_ITERATION_LIMIT;
        if (k >= control->max_iterations)
            return HBIP_OK;
        outcome->stop = HBIP_STOPPED_BY_CALLER;
        const double fraction =
            fraction_done(&h, excess, (double)k / (double)control->max_iterations);
        if (monitor.report && !monitor.report(monitor.context, fraction))
            return HBIP_OK;
        const hbip_status status = solver->slots->step(solver, iterate, error);
        if (status != HBIP_OK)
            return status;
    }
}

static hbip_status run(size_t least, hbip_solver *solver, const hbip_control *control, real *u,
                       hbip_outcome *outcome, hbip_error *error)
{
    hbip_iterate iterate = {0};
    hbip_status status = solver->slots->start(solver, u, &iterate, error);
    if (status == HBIP_OK)
        status = iterate_until_stop(least, solver, control, &iterate, outcome, error);
    solver->slots->finish(solver);
    return status;
}

hbip_status hbip_solver_run(hbip_solver *solver, const hbip_control *control, real *u,
                            hbip_outcome *outcome, hbip_error *error)
{
    return run(0, solver, control, u, outcome, error);
}

hbip_status hbip_solver_complete(hbip_solver *solver, const hbip_control *control, real *u,
                                 hbip_outcome *outcome, hbip_error *error)
{
    return hbip_solver_complete_after(0, solver, control, u, outcome, error);
}

hbip_status hbip_solver_complete_after(size_t least, hbip_solver *solver,
                                       const hbip_control *control, real *u, hbip_outcome *outcome,
                                       hbip_error *error)
{
    const hbip_status status = run(least, solver, control, u, outcome, error);
    if (status == HBIP_OK && outcome->stop == HBIP_STOPPED_BY_CALLER)
        return hbip_fail(error, HBIP_CANCELLED, "cancelled");
    return status;
}

static bool report_leg(void *context, double fraction)
{
    const hbip_leg *leg = context;
    return leg->whole.report(leg->whole.context, leg->begin + fraction * (leg->end - leg->begin));
}

hbip_monitor hbip_leg_monitor(hbip_leg *leg)
{
    return (hbip_monitor){leg->whole.report ? report_leg : NULL, leg};
}

void hbip_solver_destroy(hbip_solver *solver)
{
    if (solver)
        solver->slots->destroy(solver);
}
