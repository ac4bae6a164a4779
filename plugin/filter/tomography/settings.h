/* The options of `--op radon`. */
#ifndef HBIP_TOMOGRAPHY_SETTINGS_H
#define HBIP_TOMOGRAPHY_SETTINGS_H

#include "radon.h"
#include "restore/channel.h"

enum { HBIP_INTEGRALS, HBIP_TRANSMISSION, HBIP_COUNTS, HBIP_EMISSION };
enum { HBIP_DEGREES, HBIP_RADIANS };
enum { HBIP_PROJECTIONS, HBIP_SINOGRAMS };
enum { HBIP_REMOVE_RINGS, HBIP_KEEP_RINGS };
enum { HBIP_WITH_PRIOR, HBIP_BY_FBP };
enum { HBIP_NO_NEGATIVES, HBIP_ANY_SIGN };
enum { HBIP_FOLLOW_EDGES, HBIP_IGNORE_EDGES };

typedef struct {
    const hbip_list *angles;
    int angle_unit, beam;
    double center, center_row, source_axis, source_detector, pitch;
} hbip_scan_settings;

typedef struct {
    int input, pages, rings;
    const hbip_image *flat, *dark;
    double open_beam, noise, noise_growth;
} hbip_ray_settings;

typedef struct {
    int method, size, grid, slices, first_slice, sign, edges;
} hbip_slice_settings;

typedef struct {
    hbip_scan_settings scan;
    hbip_ray_settings rays;
    hbip_slice_settings volume;
    hbip_prior_settings prior;
    hbip_solver_settings solver;
    double memory;
} hbip_tomography_settings;

extern const hbip_parameter hbip_scan_parameters[], hbip_ray_parameters[], hbip_slice_parameters[];

#endif
