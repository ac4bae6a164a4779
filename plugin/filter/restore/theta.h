/* The image of the variances theta, which shows where the model found structure. */
#ifndef HBIP_THETA_H
#define HBIP_THETA_H

#include "hbip/image.h"
#include "parameter.h"
#include "problem.h"
#include "window.h"

/* For a settings field that is an hbip_image *. */
extern const hbip_parameter hbip_theta_parameters[];

/* All NaN, which volumes that need no solve keep. */
hbip_status hbip_theta_create(hbip_image *image, const hbip_geometry *geometry, hbip_error *error);

typedef struct {
    hbip_image *image;      /* The first store creates it. */
    hbip_geometry geometry; /* With a channel for each problem of a time point. */
    size_t frame, channel;
} hbip_theta_target;

/* Stores the window's part of theta at `u`. A problem with several variances at a voxel takes as
   many successive channels. */
hbip_status hbip_theta_store(const hbip_theta_target *target, const hbip_problem *problem,
                             const float *u, const hbip_window *window, hbip_error *error);

#endif
