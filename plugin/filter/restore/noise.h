/* From the camera's options and the image to the likelihood. */
#ifndef HBIP_NOISE_H
#define HBIP_NOISE_H

#include "camera.h"
#include "data_term.h"
#include "parameter.h"
#include "volume.h"

/* Rows of an hbip_camera. */
extern const hbip_parameter hbip_camera_parameters[];

/* Fills in what is auto. The noise is measured in the brightest time point, which `summary`
   describes, and the offset is kept below the dimmest, which may be the same one. Neither may be
   constant. */
hbip_status hbip_noise_resolve(hbip_camera *camera, hbip_volume brightest, hbip_summary summary,
                               hbip_volume dimmest, hbip_error *error);

/* The term without its data. Its unit is the photon, or the noise where that is even. */
hbip_data_term hbip_noise_likelihood(const hbip_camera *camera);

/* How far the noise of one pixel reaches along each axis. */
hbip_shape hbip_noise_reach(const hbip_camera *camera);

#endif
