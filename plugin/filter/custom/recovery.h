/* Solving for one volume behind a user's operator. */
#ifndef HBIP_RECOVERY_H
#define HBIP_RECOVERY_H

#include "adapter.h"
#include "restore/channel.h"

typedef struct {
    int nonnegative;
    hbip_camera camera;
    hbip_prior_settings prior;
    hbip_solver_settings solver;
} hbip_recovery_settings;

typedef struct {
    hbip_adapter *model;
    hbip_recovery_settings used; /* A run fills in what is auto, and later ones keep to that. */
    size_t channel;
    hbip_context *context;
    hbip_error *error;
} hbip_recovery;

hbip_status hbip_recover(hbip_recovery *job, size_t frame, hbip_volume data, float *u);

#endif
