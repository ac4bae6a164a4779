/* The options of a sweep, and the region that they name. */
#ifndef HBIP_SWEEP_OPTIONS_H
#define HBIP_SWEEP_OPTIONS_H

#include "hbip/image.h"
#include "parameter.h"
#include "window.h"

typedef struct {
    const hbip_list *region;
    const hbip_image *reference;
} hbip_sweep_settings;

extern const hbip_parameter hbip_sweep_parameters[];

/* Refuses a region or a reference that does not fit the image. */
hbip_status hbip_sweep_check(const hbip_sweep_settings *settings, const hbip_geometry *geometry,
                             hbip_error *error);

/* Of a region that passed that check. */
hbip_window hbip_region_window(const hbip_list *region, hbip_shape volume);

#endif
