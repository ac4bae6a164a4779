/* How an image is read as scans, and what the options say of their geometry. No pixel is needed. */
#ifndef HBIP_ACQUISITION_H
#define HBIP_ACQUISITION_H

#include "settings.h"

typedef struct {
    size_t views, rows, detectors;
    size_t view_stride, row_stride; /* In pixels of the input. */
    size_t channels, frames;        /* Each is a scan of its own. */
    size_t first_slice, slices, size;
    double voxel; /* In the unit of the pitch. */
} hbip_acquisition;

/* Refuses options that contradict the image or each other. */
hbip_status hbip_acquisition_read(const hbip_tomography_settings *settings,
                                  const hbip_geometry *input, hbip_acquisition *result,
                                  hbip_error *error);

hbip_geometry hbip_acquisition_output(const hbip_acquisition *self,
                                      const hbip_tomography_settings *settings,
                                      const hbip_geometry *input);

/* Fills in the views in order of angle, and their angles in radians within one turn. */
hbip_status hbip_sort_views(const hbip_scan_settings *settings, size_t *views, double *angles,
                            hbip_error *error);

#endif
