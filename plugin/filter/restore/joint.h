/* Restoring all channels together, with one variance at a voxel. */
#ifndef HBIP_JOINT_H
#define HBIP_JOINT_H

#include "channel.h"

/* Each channel is planned and solved alone first. That gives the weights and the start of the
   joint solve of each time point. */
hbip_status hbip_restore_jointly(const hbip_restore_job *job);

#endif
