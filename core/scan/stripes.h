/* Detector pixels that answer differently from their neighbours draw stripes in a sinogram, and
   rings in a slice. */
#ifndef HBIP_STRIPES_H
#define HBIP_STRIPES_H

#include "sinogram.h"

/* Subtracts offsets up to four pixels wide that last through the scan, and makes pixels dead whose
   error is no offset. What has a mirror image about `center` is a tube around the axis or a wire on
   it, and stays. `center` may be NaN. Unless `faint`, only offsets that stand out from the rest are
   taken: see unevenness.h for the better way with the others. Each row is treated on its own. */
hbip_status hbip_remove_stripes(hbip_sinogram rays, double center, bool faint, hbip_error *error);

#endif
