/* Pixels whose value is no measure of the light: saturated ones and hot ones. Neither test depends
   on the image's units, and both pass over values that are not finite. */
#ifndef HBIP_BAD_PIXELS_H
#define HBIP_BAD_PIXELS_H

#include "camera.h"

#include <stdbool.h>

/* `runs` runs of `length` values, which start `stride` apart: the time points of a channel. */
typedef struct {
    const float *values;
    size_t length, runs, stride;
} hbip_value_runs;

/* The highest value if pixels pile up there, as they do at a detector's limit. Otherwise NaN. */
float hbip_saturation_level(hbip_value_runs image);

enum { HBIP_UNSATURATED, HBIP_SATURATED_SPOT, HBIP_SATURATED_AREA };

/* Marks each pixel of a plane as one of those. An area is a connected region at or above `level`
   that holds a square of this `side`; with a side of 0 there is none. `scratch` has an element for
   each pixel. */
void hbip_mark_saturation(const float *plane, hbip_shape shape, float level, unsigned char side,
                          unsigned char *marks, size_t *scratch);

typedef struct {
    hbip_camera camera;
    /* The least share of a pixel's light that its neighbours get too. At 0 no pixel is hot. */
    double spill;
} hbip_hot_test;

/* `spill` is the share that the PSF gives: its value beside the peak over that at the peak. The
   test allows for a PSF that is 1.5 times too wide, and is off where pixels are too large to tell.
 */
hbip_hot_test hbip_hot_test_for(const hbip_camera *camera, double spill);

/* For use before the PSF is known: finds only pixels whose neighbours get next to nothing. */
hbip_hot_test hbip_gross_hot_test(const hbip_camera *camera);

/* The first hot pixel from index `first` on, or the number of voxels. A pixel is hot if it lies far
   above the most that its neighbours in the plane allow. */
size_t hbip_next_hot_pixel(const hbip_hot_test *test, const float *image, hbip_shape shape,
                           size_t first);

#endif
