/* Regions that were filled with a constant after the exposure. */
#ifndef HBIP_PADDING_H
#define HBIP_PADDING_H

#include "shape.h"

/* Registration, stitching and masking leave runs of one value, from which the image rises in a
   cliff far higher than its noise. Returns the lowest value if it is such padding, or else NaN. */
float hbip_padding_level(const float *image, hbip_shape shape);

#endif
