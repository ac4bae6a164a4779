/* From the options on the optics to the PSF of one channel. */
#ifndef HBIP_BLUR_H
#define HBIP_BLUR_H

#include "microscope.h"

typedef struct {
    const hbip_image *psf;
    hbip_image *save_psf;
    hbip_microscope_settings microscope;
    hbip_optics modelled; /* No option: what hbip_blur_resolve used. Its NA is 0 if nothing. */
} hbip_blur_settings;

extern const hbip_parameter hbip_blur_parameters[];

/* Refuses options that are incomplete or that contradict each other or the image. */
hbip_status hbip_blur_check(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                            hbip_error *error);

/* Takes the PSF from its image, else from the optics, else from the estimate in loaded settings,
   else from `volume`. Tells the user, and adds the PSF to `save_psf`. */
hbip_status hbip_blur_resolve(hbip_blur_settings *settings, const hbip_geometry *geometry,
                              hbip_volume volume, size_t channel, hbip_psf *psf,
                              hbip_context *context, hbip_error *error);

/* Reports the optics that were used. Call it after hbip_record_settings. */
void hbip_blur_record(const hbip_blur_settings *settings, size_t channel, hbip_context *context);

/* Before the first channel: starts `save_psf` with no blur, which a constant channel keeps. */
hbip_status hbip_blur_begin(const hbip_blur_settings *settings, const hbip_geometry *geometry,
                            hbip_error *error);

#endif
