/* Splitting one set of data into two with independent noise: one to fit, and one to score. */
#ifndef HBIP_SPLIT_H
#define HBIP_SPLIT_H

#include "data_term.h"

/* Moves a seeded part of `fitted` to `held_out`, and leaves NaN in its place and everywhere else
   in `held_out`. Data within `guard` of a held-out datum are dropped from `fitted` too, since noise
   that they share with it would reward overfitting. Returns how many are held out. */
size_t hbip_hold_out(hbip_shape shape, hbip_shape guard, real *fitted, real *held_out);

/* Adds noise like the data's own to `fitted`, and its opposite to `held_out`, in amounts that leave
   the two uncorrelated. For white noise of known size. Unlike a hold-out it scores every datum
   in the presence of its own noisy copy, as a denoiser meets it. Returns the factor by which the
   variance of `fitted` grew. */
double hbip_recorrupt(const hbip_data_term *data, size_t count, real *fitted, real *held_out);

#endif
