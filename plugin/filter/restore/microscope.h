/* The optics of one channel: from the options, else from the file, else assumed. */
#ifndef HBIP_MICROSCOPE_H
#define HBIP_MICROSCOPE_H

#include "kind.h"
#include "psf.h"
#include "volume.h"

/* Each list holds one value for all channels, or one for each. */
typedef struct {
    int modality;
    double na, immersion_index, sheet_thickness, sample_index, depth;
    const hbip_list *wavelength, *excitation, *pinhole;
} hbip_microscope_settings;

extern const hbip_parameter hbip_microscope_parameters[];

static inline hbip_voxel_size hbip_voxel_of(const hbip_geometry *geometry)
{
    return (hbip_voxel_size){{geometry->z_step, geometry->pixel_height, geometry->pixel_width}};
}

/* Whether any of the options is given. */
bool hbip_microscope_is_given(const hbip_microscope_settings *settings);

/* Fails, naming what is missing or wrong, unless the channel's PSF can be modelled. */
hbip_status hbip_microscope_check(const hbip_microscope_settings *settings,
                                  const hbip_geometry *geometry, size_t channel, hbip_error *error);

/* For a channel that passed the check. `volume` tells the modality if nothing else does. */
hbip_status hbip_microscope_resolve(const hbip_microscope_settings *settings,
                                    const hbip_geometry *geometry, hbip_volume volume,
                                    size_t channel, hbip_optics *optics, hbip_error *error);

/* All the values that the model uses, and which of them were assumed. */
hbip_psf_note hbip_microscope_describe(const hbip_microscope_settings *settings,
                                       const hbip_geometry *geometry, size_t channel,
                                       const hbip_optics *optics);

/* Reports the channel's own entry of each list and, unless its NA is 0, the values of `optics`.
   Call it after hbip_record_settings. */
void hbip_microscope_record(const hbip_microscope_settings *settings, const hbip_optics *optics,
                            size_t channel, hbip_context *context);

#endif
