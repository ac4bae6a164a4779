/* Images of any size. A run reads boxes from a source and writes boxes to a sink, and holds no more
   than the option `memory` allows. What does not fit is solved in overlapping tiles that share one
   plan. See docs/large-images.md. */
#ifndef HBIP_TILES_H
#define HBIP_TILES_H

#include "hbip/hbip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both are called on the thread that runs the filter. A failure ends the run with its status. */
typedef struct {
    hbip_geometry geometry;
    hbip_status (*read)(void *user, hbip_box box, float *pixels, hbip_error *error);
    void *user;
} hbip_source;

/* Gets each pixel of hbip_filter_output_geometry once. */
typedef struct {
    hbip_status (*write)(void *user, hbip_box box, const float *pixels, hbip_error *error);
    void *user;
} hbip_sink;

/* These borrow an image that has pixels. */
HBIP_API hbip_source hbip_image_source(const hbip_image *image);
HBIP_API hbip_sink hbip_image_sink(hbip_image *image);

/* As hbip_filter_run, with the same pixels. An operation without tiles holds the whole image. */
HBIP_API hbip_status hbip_filter_stream(hbip_filter *filter, const hbip_source *source,
                                        const hbip_sink *sink, hbip_error *error);

/* Tiles in other processes
   ------------------------

   Plan once, hand hbip_filter_report to each worker's hbip_filter_from_settings, set the images
   that it awaits, and run any of the tiles there. The pixels are those of a run that tiles by
   itself under the same `memory`. */

/* Chooses every value from a bounded sample of the source, and lays out tiles that fit
   `memory`. The plan is the filter's report. Fails for an operation without tiles. */
HBIP_API hbip_status hbip_filter_plan(hbip_filter *filter, const hbip_source *source,
                                      hbip_error *error);

typedef struct {
    hbip_box read;   /* What the tile needs of the input. */
    hbip_box write;  /* What it gives. These boxes cover the output exactly. */
    size_t channels; /* `write` applies to this many channels, from its own on. */
    /* The same for `read`. The pages of a scan may be stored as either. */
    size_t read_channels, read_frames;
} hbip_tile;

/* Of the plan that was loaded as settings. 0 if there is none. */
HBIP_API size_t hbip_filter_tile_count(const hbip_filter *filter);

HBIP_API hbip_status hbip_filter_tile(const hbip_filter *filter, size_t index, hbip_tile *tile,
                                      hbip_error *error);

/* `source` has the whole image's geometry, but is asked only for the tile's boxes. The report then
   holds the tile's solves and notices. Further outputs are made by the plan, not here. */
HBIP_API hbip_status hbip_filter_run_tile(hbip_filter *filter, size_t index,
                                          const hbip_source *source, const hbip_sink *sink,
                                          hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
