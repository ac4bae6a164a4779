/* Choosing a channel's lambda and eta from a map of scores, for the tuning page. */
#ifndef HBIP_SWEEP_H
#define HBIP_SWEEP_H

#include "restore/channel.h"
#include "restore/self_tuning.h"

/* Whether the host set a page, or an option that needs one. */
bool hbip_sweep_wanted(const hbip_restore_job *job);

/* Moves the values of the channel's plan to the best, and adds a section to the filter's page. */
hbip_status hbip_sweep(hbip_channel *c, const hbip_tuning_request *request, hbip_volume volume);

#endif
