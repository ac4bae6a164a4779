/* The steps of a sweep, and what they share. */
#ifndef HBIP_STUDY_H
#define HBIP_STUDY_H

#include "page/findings.h"
#include "restore/self_tuning.h"

typedef struct {
    const hbip_plan *plan; /* With the first guesses. */
    const hbip_tuning_request *request;
    hbip_control final; /* Of the solve that writes the output. */
    hbip_volume crop;
    const float *reference; /* Of the crop; may be NULL. */
    hbip_findings *findings;
    hbip_error *error;
} hbip_study;

/* Fills the map. It has no solves if the crop has too little to score. */
hbip_status hbip_map_scores(const hbip_study *study);

/* After the choice of a cell, fills the views and the portraits. */
hbip_status hbip_take_portraits(const hbip_study *study);

/* Tells the host, which may cancel. */
static inline bool hbip_study_report(const hbip_study *study, double fraction)
{
    const hbip_monitor monitor = study->request->monitor;
    return monitor.report(monitor.context, fraction);
}

/* The share of the time that the map takes. */
#define HBIP_MAP_SHARE 0.7

#endif
