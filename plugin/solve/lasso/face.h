/* Newton's method on the face that u is on, for columns so correlated that coordinate descent
   crawls. While no coefficient changes its sign the LASSO is quadratic. Each step heads for that
   quadratic's minimum, and ends where a coefficient reaches zero, which then leaves the face. */
#ifndef HBIP_FACE_H
#define HBIP_FACE_H

#include "descent.h"

/* Moves the groups of one column, with at most about the arithmetic of `sweeps` sweeps. It does
   nothing where that is too little, or memory is short. */
void hbip_descend_face(hbip_descent *self, double sweeps);

#endif
