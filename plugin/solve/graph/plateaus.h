/* A plateau is a connected region on which u is level. While no two neighbouring plateaus pass each
   other, and none passes a zero that the ground or u >= 0 makes special, the penalty is linear in
   their levels. So the objective is quadratic, in far fewer unknowns. */
#ifndef HBIP_PLATEAUS_H
#define HBIP_PLATEAUS_H

#include "proximal.h"

typedef struct hbip_plateaus hbip_plateaus;

/* NULL for want of memory. */
hbip_plateaus *hbip_plateaus_create(const hbip_graph_problem *problem);

/* Lowers the objective by moving u's plateaus, and merges those that meet. `slope` is a subgradient
   at u of n times the objective, and is overwritten. */
void hbip_plateaus_descend(hbip_plateaus *self, double *slope, double *u);

/* Harmless on NULL. */
void hbip_plateaus_destroy(hbip_plateaus *self);

#endif
