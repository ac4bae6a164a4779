/* The noise of line integrals, and its estimation from the rays themselves. */
#ifndef HBIP_RAY_NOISE_H
#define HBIP_RAY_NOISE_H

#include "sinogram.h"

/* A ray of value y has the variance deviation^2 exp(growth y) + floor^2. Photon counts have a
   growth of 1. Emission has 1 + growth y in place of the exponential. */
typedef struct {
    double deviation, growth;
    double floor; /* What voxels cannot reproduce even of exact data. */
    bool emission;
} hbip_ray_noise;

double hbip_ray_variance(const hbip_ray_noise *noise, double value);

/* Estimates those of deviation and growth that are NaN on entry. `angle_step` is the mean one, in
   radians. Smoothed noise counts as the white noise that is as strong at low frequencies. */
hbip_status hbip_ray_noise_estimate(hbip_sinogram rays, double angle_step, hbip_ray_noise *noise,
                                    hbip_error *error);

/* unit^2 over the variance of each ray, and 0 for a dead one. */
void hbip_weigh_rays(hbip_sinogram rays, const hbip_ray_noise *noise, double unit, float *weights);

#endif
