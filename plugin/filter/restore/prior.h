/* From the options on the prior to a frame and a penalty. */
#ifndef HBIP_PRIOR_H
#define HBIP_PRIOR_H

#include "parameter.h"
#include "problem.h"

enum { HBIP_ON_AMPLITUDE, HBIP_ON_INTENSITY };
/* The choice of groups that follows those of hbip_grouping. */
enum { HBIP_GROUP_CHANNELS = HBIP_GROUP_NONE + 1 };

/* The hbip_override of a kind that solves each channel apart. */
#define HBIP_GROUPS_WITHIN_CHANNEL                                                                \
    {                                                                                             \
        "groups", .choices = (const char *const[]){"voxel", "none", NULL},                        \
                  .help = "Whether the bands at a voxel share one variance, or each coefficient " \
                          "has its own."                                                          \
    }

/* Below it, single precision takes the penalty for one with a kink. */
#define HBIP_LEAST_SMOOTH_ETA 1e-6

typedef struct {
    int frame, levels, groups, prior_on;
    double lambda, eta, z_weight;
    double steering; /* 0 for an operation without that option. */
    /* No option: a kind's own weights for the framelet's bands of total order 0 to 6, or NULL. */
    const double *framelet;
    double z_slope; /* Nor this: where above 0, the framelet's weight for the slope along z. */
} hbip_prior_settings;

extern const hbip_parameter hbip_prior_parameters[], hbip_steering_parameters[];

/* What decides how strong a prior should roughly be. */
typedef struct {
    double signal, noise; /* Of a typical voxel with light in it, in the data term's unit. */
    double psf_norm;      /* The root of the sum of the PSF's squares. */
    double z_aspect;      /* The z step over the pixel size; 0 if unknown. */
} hbip_prior_evidence;

/* Fills in what is auto; for lambda, eta and the steering with first guesses. */
void hbip_prior_resolve(hbip_prior_settings *settings, const hbip_prior_evidence *evidence);

/* How a microscope's image steers its prior. */
hbip_steering_style hbip_specimen_style(const hbip_prior_settings *settings);

/* What an unsteered frame gives a slope within a slice. */
double hbip_slope_weight(const hbip_prior_settings *settings);

/* Sets the problem's frame, penalty and unknown, for its model's grid. The penalty is smooth and of
 * one channel: it refuses others. On failure too, release it. */
hbip_status hbip_prior_create(const hbip_prior_settings *settings, hbip_problem *problem,
                              hbip_error *error);
void hbip_prior_release(hbip_problem *problem);

#endif
