/* A plan made into a problem, a solver and an estimate, for volumes of one shape. */
#ifndef HBIP_RESTORATION_H
#define HBIP_RESTORATION_H

#include "plan.h"
#include "solver.h"
#include "volume.h"
#include "window.h"

typedef struct {
    hbip_window window; /* The field of view in the grid of `u`. */
    hbip_problem problem;
    hbip_solver *solver;
    hbip_steering_style style;
    size_t pilot; /* Iterations that the start needs before it can steer the prior. */
    float *u;
    float *far_light; /* From beyond the grid of `u`; NULL if none is. */
} hbip_restoration;

/* The root of the sum of the PSF's squares; 1 without a blur. */
double hbip_blur_norm(const hbip_plan *plan);

/* Whether the blur reaches so far that its outskirts are solved for on a coarser grid. */
bool hbip_has_wide_blur(const hbip_plan *plan);

/* Whether the grid reaches as far beyond the field as the PSF does. */
bool hbip_holds_all_light(const hbip_plan *plan);

/* Needs only the shape of the plan's PSF. */
hbip_window hbip_restoration_window(const hbip_plan *plan, hbip_shape field);

/* Borrows the volume, and leaves `u` and `far_light` for hbip_start to fill. The struct must not
   move afterwards. On failure too, release it. */
hbip_status hbip_restoration_create(hbip_restoration *self, const hbip_plan *plan,
                                    hbip_volume volume, hbip_error *error);

/* Improves the start as far as steering needs, and learns the steering if the prior has any. */
hbip_status hbip_restoration_steer(hbip_restoration *self, hbip_monitor monitor, hbip_error *error);

/* The whole solve, from the start. It is steered if it may take more iterations than the pilot, and
   does not count as converged before `least` iterations in all. */
hbip_status hbip_restoration_solve(hbip_restoration *self, size_t least,
                                   const hbip_control *control, hbip_outcome *outcome,
                                   hbip_error *error);

/* Frees the solver, which holds most of the memory. */
void hbip_restoration_drop_solver(hbip_restoration *self);

/* Frees all but `u` and stores the field of view, in the image's units and on `baseline`. */
void hbip_restoration_finish(hbip_restoration *self, double baseline, float *output);

/* Harmless on a zeroed or released one. */
void hbip_restoration_release(hbip_restoration *self);

#endif
