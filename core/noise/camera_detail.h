/* Images whose detail is as fine as the pixels, and would pass for noise. */
#ifndef HBIP_CAMERA_DETAIL_H
#define HBIP_CAMERA_DETAIL_H

#include "camera_fit.h"

typedef enum {
    HBIP_NO_DETAIL,
    HBIP_DETAIL_OR_SMOOTHING, /* It is detail if the noise of the ground is white. */
    HBIP_DETAIL
} hbip_detail;

/* Whether the specimen adds much to the variances that `line` was fitted to. `correlation` and
   `excess` are what hbip_fit_correlation found. */
hbip_detail hbip_find_detail(const hbip_noise_fit *fit, hbip_variance_line line,
                             const double correlation[HBIP_AXES], double excess);

/* Replaces each class of tiny patches by the mean of its plainest ones, drops the classes that
   still hold detail, and sets `typical`. White noise is as strong in the corner of a plain patch as
   in any other, since its coefficients are independent. May leave no patch. */
void hbip_keep_plainest(hbip_noise_fit *fit);

/* Of what hbip_keep_plainest left. */
bool hbip_ground_is_white(const hbip_patches *patches);

#endif
