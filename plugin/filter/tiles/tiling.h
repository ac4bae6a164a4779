/* How an image is cut into tiles, and what a kind provides to be run in them. */
#ifndef HBIP_TILING_H
#define HBIP_TILING_H

#include "boxes.h"
#include "budget.h"
#include "kind.h"

/* Along each axis, tile i reads `size` voxels from i (size - 2 overlap) on, and keeps all but
   `overlap` at each face that it shares. Integers, so that rows can describe it. */
typedef struct {
    int field[HBIP_AXES], size[HBIP_AXES], overlap[HBIP_AXES];
    int channels, frames;
    int together; /* The channels in a tile: 1 or all. */
} hbip_tiling;

extern const hbip_parameter hbip_tiling_fields[];

typedef struct {
    hbip_shape overlap;
    bool joins_channels;
    bool keeps_depth; /* Cut along z only if nothing else fits. */
    /* The peak memory of one tile of that size, with its input and output. */
    double (*bytes)(const void *user, hbip_shape size);
    const void *user;
} hbip_tile_needs;

/* Of the smallest tile that is worth solving. */
double hbip_least_tile_bytes(const hbip_geometry *geometry, const hbip_tile_needs *needs);

/* The tiles that fit the budget with the least work. */
hbip_status hbip_tiling_choose(const hbip_geometry *geometry, const hbip_tile_needs *needs,
                               hbip_budget budget, hbip_tiling *tiling, hbip_error *error);

/* Over all channels and time points. 0 if the values contradict each other. */
size_t hbip_tiling_count(const hbip_tiling *tiling);
hbip_tile hbip_tiling_at(const hbip_tiling *tiling, size_t index);

/* False if the tiling was made for another size. */
bool hbip_tiling_fits(const hbip_tiling *tiling, const hbip_geometry *geometry);

typedef struct {
    const hbip_geometry *field; /* Of the whole output. */
    hbip_tile tile;             /* The images hold its read box. */
    hbip_image *input;          /* The kind may change it. */
    hbip_image *output;
} hbip_tile_job;

typedef struct {
    const hbip_source *source;
    const hbip_sink *sink;
    hbip_tile tile;
} hbip_tile_order;

/* A kind whose output has the size of its input gives `run_tile`. Any other gives `locate` and
   `stream_tile`; its tiling cuts the output, and the geometry that it is shown is the input's. */
struct hbip_tiler {
    /* Whether to call `run` instead. That must then fit `usable` bytes, with its images. */
    bool (*runs_whole)(const void *settings, const hbip_geometry *geometry, double usable);

    /* Records the settings of each channel as `run` would, within the budget. With `run_tile`, the
       source has the output's geometry. */
    hbip_status (*plan)(const void *settings, const hbip_source *source, hbip_budget budget,
                        hbip_tiling *tiling, hbip_context *context, hbip_error *error);

    /* As `run`, with the plan loaded as settings. It records only solves and tallies. */
    hbip_status (*run_tile)(const void *settings, const hbip_tile_job *job, hbip_context *context,
                            hbip_error *error);

    /* Fills in what `tile` reads, from what it writes. Refuses a plan that contradicts itself. The
       context serves only to read the plan. */
    hbip_status (*locate)(const void *settings, const hbip_tiling *tiling, hbip_tile *tile,
                          hbip_context *context, hbip_error *error);

    /* As `run_tile` for a tile that `locate` has accepted, but it moves its own pixels. */
    hbip_status (*stream_tile)(const void *settings, const hbip_tile_order *order,
                               hbip_context *context, hbip_error *error);
};

#endif
