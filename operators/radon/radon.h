/* X-ray projection along parallel, fan and cone beams, and its direct inverse. */
#ifndef HBIP_RADON_H
#define HBIP_RADON_H

#include "operator.h"

typedef enum { HBIP_PARALLEL_BEAM, HBIP_FAN_BEAM, HBIP_CONE_BEAM } hbip_beam;

/* A circular scan with a flat detector, in ASTRA's conventions. The unit of length is the voxel,
   which is the detector's pitch as seen at the axis: pitch * source_axis / source_detector.

   The axis passes through the middle of each plane of the grid, which may be of any size. With x
   to the right and y up (towards row 0), a point falls on detector center + m (x cos a + y sin a),
   where m = source_axis / (source_axis - x sin a + y cos a), or 1 for a parallel beam. In a cone
   beam, plane z falls on row center_row + m (z - center_plane). In the others it falls on row z,
   and the grid has as many planes as the detector has rows. */
typedef struct {
    hbip_beam beam;
    size_t views, rows, detectors; /* The layout of the data; detectors vary fastest. */
    const double *angles;          /* In radians, one for each view, in any order. */
    double center;                 /* (detectors - 1) / 2 is the middle. */
    double source_axis;            /* Fan and cone. The source must stay clear of the grid. */
    double center_row;             /* Cone: the row at the source's height; it may lie outside. */
    double center_plane;           /* Cone: the same for the planes of the grid. */
} hbip_scan;

/* A fan or cone beam of several rows works on copies of the grid and of the rays, which have up to
   this many planes and rows more. */
enum { HBIP_EXTRA_PLANES = 48, HBIP_EXTRA_ROWS = 16 };

/* Maps attenuation per voxel on `grid` to line integrals, averaged over each detector pixel. The
   scan need not outlive the call. */
hbip_status hbip_radon_create(const hbip_scan *scan, hbip_shape grid, hbip_operator **result,
                              hbip_error *error);

/* Filtered back projection, which for a cone beam is Feldkamp's. Views may be uneven, repeated,
   or cover any range, and the object may be wider than the detector. `data` must be finite.
   `smoothing` is the standard deviation of a Gaussian blur along the detector, in pixels; 0 leaves
   the plain ramp filter. */
hbip_status hbip_filtered_back_projection(const hbip_scan *scan, const float *data,
                                          double smoothing, hbip_shape grid, float *volume,
                                          hbip_error *error);

#endif
