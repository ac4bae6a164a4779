/* The iterations that all tiles of a deconvolution share. A solve still sharpens when it stops, so
   tiles that each stopped by themselves would differ in sharpness, from each other and from an
   untiled run. */
#ifndef HBIP_PACE_H
#define HBIP_PACE_H

#include "channel.h"

/* Solves the crop, and records its iterations in the plan. */
hbip_status hbip_pace_find(hbip_channel *c, hbip_volume crop);

/* The final solve. A tile takes the plan's iterations, and more only if it is far from done. */
hbip_status hbip_pace_solve(const hbip_channel *c, hbip_control control,
                            hbip_restoration *restoration, hbip_outcome *outcome);

#endif
