/* Finding the axis of rotation. */
#ifndef HBIP_AXIS_H
#define HBIP_AXIS_H

#include "inversion.h"

/* Moves the plan's center to where the rows of `rays`, averaged, are most probable. It goes to the
   detector's middle unless another place is clearly better. `overhang` is as for hbip_grid_width.
   The rays are overwritten.
 */
hbip_status hbip_find_axis(hbip_scan_plan *plan, hbip_sinogram rays, double overhang,
                           hbip_monitor monitor, hbip_error *error);

#endif
