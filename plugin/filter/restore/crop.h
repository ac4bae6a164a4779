/* The part of a volume that stands for all of it while lambda and eta are chosen. */
#ifndef HBIP_CROP_H
#define HBIP_CROP_H

#include "volume.h"
#include "window.h"

/* A box of bounded size with a typical share of the volume's contrast: half of all the variance
   lies in boxes that hold more. A small volume is its own crop. */
hbip_status hbip_crop_choose(hbip_volume volume, hbip_window *crop, hbip_error *error);

void hbip_crop_copy(hbip_volume volume, const hbip_window *crop, float *values);

#endif
