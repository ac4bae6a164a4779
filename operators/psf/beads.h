/* Finding the beads of a field, and choosing those that show the PSF. */
#ifndef HBIP_PSF_BEADS_H
#define HBIP_PSF_BEADS_H

#include "psf_internal.h"

enum { HBIP_MOST_BEADS = 512 };

typedef struct {
    hbip_shape at;
    double height; /* Above the pedestal, smoothed. */
    double width;  /* Lateral, at half the height, in pixels. */
    bool chosen;   /* Whole, clear of the others, and of the usual brightness and size. */
} hbip_bead;

typedef struct {
    const float *values;
    hbip_shape shape;
    float *pedestal; /* Of each plane. Free it. */
    size_t count;
    hbip_bead beads[HBIP_MOST_BEADS]; /* The brightest, in falling order. */
} hbip_bead_field;

/* `values` and `shape` are set on entry, and the rest is zero. */
hbip_status hbip_beads_find(hbip_bead_field *field, hbip_error *error);

static inline double hbip_lateral_distance(hbip_shape a, hbip_shape b)
{
    return sqrt(hbip_psf_square((double)a.y - (double)b.y) +
                hbip_psf_square((double)a.x - (double)b.x));
}

#endif
