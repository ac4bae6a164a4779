/* How an image is read as scans, and what the options say of their geometry. No pixel is needed. */
#ifndef HBIP_ACQUISITION_H
#define HBIP_ACQUISITION_H

#include "hbip/tiles.h"
#include "settings.h"

typedef enum { HBIP_PAGES_AS_SLICES, HBIP_PAGES_AS_FRAMES, HBIP_PAGES_AS_CHANNELS } hbip_page_axis;

typedef struct {
    size_t views, rows, detectors;
    hbip_page_axis page_axis;
    bool sinograms;          /* A page is a row, and not a view. */
    size_t channels, frames; /* Each is a scan of its own. */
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

/* In voxels, and without its angles. */
hbip_scan hbip_scan_of(const hbip_acquisition *self, const hbip_scan_settings *settings);

/* Where the input has some lines of one page of a scan. */
hbip_box hbip_page_box(const hbip_acquisition *self, size_t frame, size_t channel, size_t page,
                       size_t first_line, size_t lines);

/* Makes the tile read these rows of the scan that it writes. */
void hbip_locate_rows(const hbip_acquisition *self, size_t first_row, size_t rows, hbip_tile *tile);

/* Fills in the views in order of angle, and their angles in radians within one turn. */
hbip_status hbip_sort_views(const hbip_scan_settings *settings, size_t *views, double *angles,
                            hbip_error *error);

#endif
