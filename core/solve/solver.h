/* Solvers, and the loop that they share. A solver is set up once for a problem's operators, and
   then solves many times; the data and the penalty may change in between. */
#ifndef HBIP_SOLVER_H
#define HBIP_SOLVER_H

#include "objective.h"

typedef struct hbip_solver hbip_solver;

typedef struct {
    hbip_value value;
    size_t data_count; /* Data that are not missing. */
    bool stalled;      /* Rounding hides any further descent. */
    /* If `certified`, the duality gap. If not, a distance from the minimum that the descent so far
       does not show, such as a barrier's. */
    double gap;
    bool certified;
    bool long_steps; /* Each solves equations, so fewer of them show how far the minimum is. */
} hbip_iterate;

typedef struct {
    /* The solver may use `u` as it likes until `finish`, which leaves the estimate there. */
    hbip_status (*start)(hbip_solver *self, real *u, hbip_iterate *iterate, hbip_error *error);
    hbip_status (*step)(hbip_solver *self, hbip_iterate *iterate, hbip_error *error);
    void (*finish)(hbip_solver *self);
    void (*destroy)(hbip_solver *self);
} hbip_solver_slots;

struct hbip_solver {
    const hbip_solver_slots *slots;
    const hbip_problem *problem;
    /* Optional: room for 4 values a voxel and 16 more, which others may use between solves. */
    real *idle;
};

typedef struct {
    /* Called with a guess at the fraction done. Returns false to cancel. May be NULL. */
    bool (*report)(void *context, double fraction);
    void *context;
} hbip_monitor;

/* One of several solves that share a monitor. */
typedef struct {
    hbip_monitor whole;
    double begin, end; /* Its part of the fraction done. */
} hbip_leg;

hbip_monitor hbip_leg_monitor(hbip_leg *leg);

typedef struct {
    size_t max_iterations;
    /* The solve has converged once the objective's distance from its minimum is estimated to be
       below this fraction of the penalty, or of 0.01 nats a datum if that is less. Like the error
       that noise causes, the penalty grows with the detail that the data determine, so empty space
       does not loosen the rule. Where a solver gives a duality gap, that must be below this
       fraction of the objective instead. */
    double tolerance;
    hbip_monitor monitor;
} hbip_control;

typedef enum { HBIP_CONVERGED, HBIP_ITERATION_LIMIT, HBIP_STOPPED_BY_CALLER } hbip_stop;

typedef struct {
    hbip_stop stop;
    size_t iterations;
    hbip_value value;
    double gap; /* The duality gap, or NaN. A solve that stalls counts as converged: see this. */
} hbip_outcome;

/* Improves `u`. Where u >= 0 is imposed, a region that starts at exactly 0 stays there. Whyever it
   stops, the call succeeds and `u` is the best estimate so far. */
hbip_status hbip_solver_run(hbip_solver *solver, const hbip_control *control, real *u,
                            hbip_outcome *outcome, hbip_error *error);

/* The same, for a caller with no use for a cancelled solve: that fails with HBIP_CANCELLED. */
hbip_status hbip_solver_complete(hbip_solver *solver, const hbip_control *control, real *u,
                                 hbip_outcome *outcome, hbip_error *error);

/* The same, but it does not count as converged before `least` iterations. */
hbip_status hbip_solver_complete_after(size_t least, hbip_solver *solver,
                                       const hbip_control *control, real *u, hbip_outcome *outcome,
                                       hbip_error *error);

/* Harmless on NULL. */
void hbip_solver_destroy(hbip_solver *solver);

#endif
