/* A first estimate of the specimen. */
#ifndef HBIP_START_H
#define HBIP_START_H

#include "restoration.h"

/* Fills `u` from the problem's data. With a blur it solves the same problem on coarser grids first:
   the light beyond the field and the haze, which settle slowest, are cheap to find there. */
hbip_status hbip_start(hbip_restoration *restoration, const hbip_plan *plan, hbip_monitor monitor,
                       hbip_error *error);

#endif
