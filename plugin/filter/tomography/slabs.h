/* Reconstructing a scan in overlapping slabs that fit the memory. */
#ifndef HBIP_SLABS_H
#define HBIP_SLABS_H

#include "survey.h"

/* Fills `output` with the slices that were asked for, and adds to the count of dead rays. */
hbip_status hbip_reconstruct_slabs(hbip_scan_job *job, size_t frame, float *output, size_t *dead);

#endif
