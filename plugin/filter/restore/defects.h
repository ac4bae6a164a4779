/* The saturated and the hot pixels of one channel, which count as missing. */
#ifndef HBIP_DEFECTS_H
#define HBIP_DEFECTS_H

#include "bad_pixels.h"
#include "observation.h"
#include "psf.h"

typedef struct {
    double saturation;
    int keep_saturated, keep_hot;
} hbip_defect_settings;

extern const hbip_parameter hbip_defect_parameters[];

/* What marks a pixel. A zeroed one marks none. */
typedef struct {
    bool unpadded; /* No time point has padding, so none need be searched again. */
    bool saturates;
    float level;
    unsigned char area_side; /* As hbip_mark_saturation takes it; 0 until the PSF is known. */
    hbip_hot_test hot;
} hbip_defects;

typedef struct {
    size_t saturated, hot;
    size_t kept; /* Saturated, in areas so wide that they would be filled with darkness. */
} hbip_defect_count;

/* The first step: settles the saturation level, in `settings` too. */
hbip_defects hbip_defects_find_level(hbip_defect_settings *settings, const hbip_image *input,
                                     size_t channel);

/* Between the steps. A few hot pixels whiten the spectrum from which the PSF is estimated, so this
   hides the grossest in the observation that serves for that. */
hbip_status hbip_defects_hide_gross(const hbip_defect_settings *settings, const hbip_camera *camera,
                                    hbip_observation *observation, hbip_error *error);

/* The second, once the camera and the PSF are known. */
void hbip_defects_expect(hbip_defects *defects, const hbip_defect_settings *settings,
                         const hbip_camera *camera, const hbip_psf *psf);

/* Makes them NaN in the observation's own copy, and adds to `count`. A failure frees that copy. */
hbip_status hbip_defects_hide(const hbip_defects *defects, hbip_observation *observation,
                              hbip_defect_count *count, hbip_error *error);

/* Tells the user, and the report. */
void hbip_defects_report(const hbip_defects *defects, hbip_defect_count count, size_t channel,
                         const hbip_geometry *geometry, hbip_context *context);

#endif
