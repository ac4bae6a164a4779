/* The light that reaches the field from beyond a restoration's grid. It is smooth, so a coarser
   solve finds it, and it is then held fixed as a background. */
#ifndef HBIP_FAR_LIGHT_H
#define HBIP_FAR_LIGHT_H

#include "restoration.h"

/* `coarse` is solved, on the halved grid with that many `slices` to one. Its estimate is lost. */
hbip_status hbip_keep_far_light(hbip_restoration *fine, hbip_restoration *coarse, size_t slices,
                                hbip_error *error);

#endif
