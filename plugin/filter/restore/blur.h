/* From the options on the optics to the PSF of one channel. */
#ifndef HBIP_BLUR_H
#define HBIP_BLUR_H

#include "kind.h"
#include "psf.h"
#include "volume.h"

typedef struct {
    const hbip_image *psf;
    int modality;
    double na, wavelength, immersion_index, pinhole;
} hbip_blur_settings;

extern const hbip_parameter hbip_blur_parameters[];

/* Refuses options that are incomplete or that contradict each other or the image. */
hbip_status hbip_blur_check(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                            hbip_error *error);

/* Takes the PSF from its image, else from the optics, else from `volume`. Fills in the settings
   that it assumed, and tells the user. */
hbip_status hbip_blur_resolve(hbip_blur_settings *settings, const hbip_geometry *geometry,
                              hbip_volume volume, size_t channel, hbip_psf *psf,
                              hbip_context *context, hbip_error *error);

#endif
