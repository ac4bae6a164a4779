/* What the sweep of one channel found, as the page shows it. */
#ifndef HBIP_FINDINGS_H
#define HBIP_FINDINGS_H

#include "hbip/page.h"
#include "window.h"

enum { HBIP_ETAS = 7, HBIP_LAMBDAS = 41 };
enum { HBIP_BY_HOLD_OUT, HBIP_BY_REFERENCE, HBIP_JUDGES };

/* Indices into a map's eta and lambda. */
typedef struct {
    int column, row;
} hbip_cell;

typedef struct {
    double eta[HBIP_ETAS], lambda[HBIP_LAMBDAS]; /* Rising. */
    bool holds_eta, holds_lambda;                /* A given value is the middle one, and stays. */
    int first_column, last_column;
    int first_row[HBIP_ETAS], last_row[HBIP_ETAS]; /* Of the cells that were solved. */
    int judges;                                    /* How many there are. The last decides. */
    /* The misfit of the held-out data in nats, and minus the PSNR in dB. */
    double loss[HBIP_JUDGES][HBIP_ETAS][HBIP_LAMBDAS];
    /* The loss of each column's best cell when it is solved as a real run is: from a cold start,
       and only to the tolerance. A small eta then falls short of its place in the map. */
    double final_loss[HBIP_JUDGES][HBIP_ETAS];
    int solves;
} hbip_score_map;

static inline double hbip_loss(const hbip_score_map *map, int judge, hbip_cell cell)
{
    return map->loss[judge][cell.column][cell.row];
}

hbip_cell hbip_best_in_column(const hbip_score_map *map, int judge, int column);
hbip_cell hbip_best_cell(const hbip_score_map *map, int judge);

/* By the final loss of the judge that decides. */
hbip_cell hbip_winning_cell(const hbip_score_map *map);

/* Each float pointer below is a view: an xy section and under it, for a stack, an xz section. */
static inline size_t hbip_view_size(hbip_shape shown)
{
    return shown.x * (shown.y + (shown.z > 1 ? shown.z : 0));
}

/* The region, restored from all its data as a run with these values would. */
typedef struct {
    hbip_cell cell;
    size_t iterations;
    bool converged;
    double seconds, residual_rms;
    float *image;    /* In the input's units. NULL if there is no such portrait. */
    float *residual; /* In standard deviations of the noise. */
    float *theta;    /* log10(theta / eta) */
} hbip_portrait;

/* The first portraits are the best of each column. These two have the chosen eta. */
enum { HBIP_WEAKER = HBIP_ETAS, HBIP_STRONGER, HBIP_PORTRAITS };

typedef struct hbip_findings {
    struct hbip_findings *next;
    size_t channel, frame;
    hbip_geometry geometry;
    bool sampled;       /* The volume is only a sample of a large image. */
    hbip_window region; /* In the volume that was swept. */
    hbip_window shown;  /* In the region. */
    hbip_shape cut;     /* The z and y of the sections, in the region. */
    hbip_score_map map;
    double given_eta; /* NaN if auto. One that is too small for L-BFGS is not the map's. */
    hbip_cell chosen;
    double seconds;
    float *input, *reference; /* In the input's units. The reference may be NULL. */
    hbip_portrait portraits[HBIP_PORTRAITS];
} hbip_findings;

/* Of findings from calloc, and those that follow them. Harmless on NULL. */
void hbip_findings_destroy(hbip_findings *findings);

struct hbip_page {
    hbip_findings *first;
    char *html;
};

/* Takes over `findings`. */
void hbip_page_add(hbip_page *page, hbip_findings *findings);

#endif
