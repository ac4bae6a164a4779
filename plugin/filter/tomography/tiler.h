/* Streaming a scan: each slab is a tile. */
#ifndef HBIP_SCAN_TILER_H
#define HBIP_SCAN_TILER_H

#include "tiles/tiling.h"

extern const hbip_tiler hbip_scan_tiler;

#endif
