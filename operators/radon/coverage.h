/* How much each ray counts in a filtered back projection: its view's share of the circle, split
   smoothly with the opposite ray along the same line wherever that was measured too (Noo et al.,
   Phys. Med. Biol. 47, 2002). This covers short scans and detectors that are set off to one side.
 */
#ifndef HBIP_COVERAGE_H
#define HBIP_COVERAGE_H

#include "radon.h"

typedef struct {
    double start, length;
} hbip_arc;

typedef struct {
    const hbip_scan *scan;
    double *shares; /* Radians, for each view. */
    hbip_arc *arcs; /* Between the gaps in the circle; none if it has no gaps. */
    size_t arc_count;
} hbip_coverage;

/* False if memory runs out. The scan must outlive the coverage, which must be destroyed anyway. */
bool hbip_coverage_create(hbip_coverage *coverage, const hbip_scan *scan);
void hbip_coverage_destroy(hbip_coverage *coverage);

/* The weights of `count` detectors from `first` on, which may lie beyond the real ones. */
void hbip_coverage_weigh(const hbip_coverage *coverage, size_t view, double first, size_t count,
                         float *weights);

#endif
