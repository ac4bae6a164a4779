/* The conventions by which programs state axes and calibration in a TIFF file. */
#ifndef HBIP_DIALECT_H
#define HBIP_DIALECT_H

#include "layout.h"

/* Fills the layout of a file that is newly opened, whatever its dialect. */
hbip_status hbip_describe_file(hbip_tiff_file *file, hbip_layout *layout, hbip_error *error);

/* Adds planes and calibration if the file is in this dialect, and else does nothing. `text` is the
   first ImageDescription, or "". */
typedef hbip_status hbip_dialect(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                 hbip_error *error);

hbip_dialect hbip_describe_ome, hbip_describe_imagej, hbip_describe_shaped,
    hbip_describe_micromanager, hbip_describe_metamorph, hbip_describe_lsm;

/* The pixel size that the first page's resolution tags give if they count pixels per `x_unit` and
   `y_unit`. */
void hbip_read_resolution(hbip_tiff_file *file, const char *x_unit, const char *y_unit,
                          hbip_geometry *geometry);

#endif
