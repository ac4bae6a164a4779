/* Moves a patch of voxel columns to one view of a fan or cone beam, and back. Both are held with z
   varying fastest, because a column shares one footprint, and so moves as a vector. */
#ifndef HBIP_SHADOW_H
#define HBIP_SHADOW_H

#include "projector.h"

enum {
    HBIP_MOST_LANES = 16,
    HBIP_SLACK = 2 * HBIP_MOST_LANES, /* Values that may be read around a column or a view. */
    HBIP_MOST_TAPS = 68,              /* Detectors under a voxel that is as near as any may be. */
    HBIP_PATCH_HEIGHT = 8,
    HBIP_PLANE_PATCH_WIDTH = 128, /* Of a single plane. Deeper patches are HBIP_MOST_LANES wide. */
    HBIP_BIN_VALUES = 16
};

/* The scan, and how its voxels and rays lie in memory. A patch is y, x, z, and a view is detector,
   row. The pitches are 1 for a single plane of a fan, and otherwise whole vectors. Padding is zero
   in what is read, and undefined in what is written. */
typedef struct {
    hbip_scan scan;
    hbip_shape grid;
    size_t patch_width;
    size_t column_pitch; /* In a cone, it leaves HBIP_SLACK zeros between columns. */
    size_t ray_pitch;
    size_t margin; /* Detectors on either side of a view: the most that a voxel covers. */
} hbip_shadow_layout;

typedef struct {
    size_t x, y, width, height;
} hbip_patch;

/* One patch in one view. */
typedef struct {
    const hbip_shadow_layout *layout;
    hbip_patch patch;
    real cosine, sine;
    bool squared; /* A voxel weighs the square of its magnification in a fan too. */
    real *columns, *view;
    /* Zeros at first. A single plane needs HBIP_BIN_VALUES for each detector of a view. A cone
       needs HBIP_MOST_LANES of a view's columns, with HBIP_SLACK around each. */
    real *scratch;
} hbip_shadow;

/* Each adds to its target. */
typedef struct {
    void (*project)(const hbip_shadow *shadow);
    /* Completes a view after its last patch. A single plane must have one view under way at a
       time. */
    void (*finish)(const hbip_shadow *shadow);
    void (*collect)(const hbip_shadow *shadow);
} hbip_shadow_kernels;

/* One source, compiled for each instruction set. The last two exist on x86-64. */
extern const hbip_shadow_kernels hbip_shadow_baseline, hbip_shadow_avx2, hbip_shadow_avx512;

/* As hbip_divergent_beam_create, which takes the best kernels that the processor has. */
hbip_projector *hbip_divergent_beam_with(const hbip_shadow_kernels *kernels, const hbip_scan *scan,
                                         hbip_shape grid);

#endif
