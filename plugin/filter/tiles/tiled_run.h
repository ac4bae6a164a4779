/* Planning tiles and running them. */
#ifndef HBIP_TILED_RUN_H
#define HBIP_TILED_RUN_H

#include "tiling.h"

/* Records the plan, with its tiles. */
hbip_status hbip_plan_tiles(hbip_context *context, const hbip_source *source, hbip_budget budget,
                            hbip_tiling *tiling);

/* Plans, and then runs each tile from the plan's JSON, exactly as another process would. */
hbip_status hbip_run_tiles(hbip_context *context, const hbip_source *source, const hbip_sink *sink,
                           hbip_budget budget);

#endif
