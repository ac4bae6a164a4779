/* Signs that what the patches measured is not the camera's noise. */
#ifndef HBIP_CAMERA_DOUBTS_H
#define HBIP_CAMERA_DOUBTS_H

#include "camera_fit.h"

/* Whether the corner is all but empty, and its variances scatter more than those of noise can. */
bool hbip_is_smooth_specimen(const hbip_noise_fit *fit, hbip_variance_line line);

/* Whether the corner holds little but rounding, and lower degrees hold much more. */
bool hbip_sees_only_rounding(const hbip_noise_fit *fit);

#endif
