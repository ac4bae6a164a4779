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
    float *u;
    float *far_light; /* From beyond the grid of `u`; NULL if none is. */
} hbip_restoration;

/* Whether the blur reaches so far that its outskirts are solved for on a coarser grid. */
bool hbip_has_wide_blur(const hbip_plan *plan);

/* Needs only the shape of the plan's PSF. */
hbip_window hbip_restoration_window(const hbip_plan *plan, hbip_shape field);

/* Borrows the volume, and leaves `u` and `far_light` for hbip_start to fill. The struct must not
   move afterwards. On failure too, release it. */
hbip_status hbip_restoration_create(hbip_restoration *self, const hbip_plan *plan,
                                    hbip_volume volume, hbip_error *error);

/* Frees the solver, which holds most of the memory. */
void hbip_restoration_drop_solver(hbip_restoration *self);

/* Frees all but `u` and stores the field of view, in the image's units and on `baseline`. */
void hbip_restoration_finish(hbip_restoration *self, double baseline, float *output);

/* Harmless on a zeroed or released one. */
void hbip_restoration_release(hbip_restoration *self);

#endif
