/* Restoring in tiles: the steps of an hbip_tiler, for a job that lacks its images. */
#ifndef HBIP_TILED_H
#define HBIP_TILED_H

#include "channel.h"
#include "tiles/tiling.h"

bool hbip_restores_whole(const hbip_restore_settings *settings, bool blurred,
                         const hbip_geometry *geometry, double usable);

/* `missing` gets the number of pixels that are masked or not finite. */
hbip_status hbip_restore_plan(hbip_restore_job job, const hbip_source *source, hbip_budget budget,
                              hbip_tiling *tiling, size_t *missing);

hbip_status hbip_restore_tile(hbip_restore_job job, const hbip_tile_job *tile);

#endif
