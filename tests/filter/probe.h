/* A kind that uses all of the filter machinery and no mathematics. It scales each channel, by
   default with the channel's number from 1, and keeps the first `rows` rows. */
#ifndef HBIP_TEST_PROBE_H
#define HBIP_TEST_PROBE_H

#include "kind.h"

typedef struct {
    double scale, tilt;
    int rows, mode;
    const hbip_image *flat;
    double pause;
    int negate;
} probe_settings;

extern const hbip_kind probe_kind;

/* As the last run found them. */
extern probe_settings probe_seen;
extern int probe_threads;

#endif
