/* The options of a fit, as its rows declare them. */
#ifndef HBIP_FIT_SETTINGS_H
#define HBIP_FIT_SETTINGS_H

#include "kind.h"

typedef enum {
    HBIP_PENALTY_LASSO,
    HBIP_PENALTY_GROUP,
    HBIP_PENALTY_FUSED,
    HBIP_PENALTY_TV,
    HBIP_PENALTY_ISOTROPIC_TV,
    HBIP_PENALTY_SECOND_DIFFERENCES,
    HBIP_PENALTY_GRAPH,
    HBIP_PENALTY_EDGE,
    HBIP_PENALTY_HAAR,
    HBIP_PENALTY_FRAMELET,
    HBIP_PENALTY_ANALYSIS
} hbip_penalty_name;

typedef enum { HBIP_RULE_CV, HBIP_RULE_NOISE, HBIP_RULE_PAPER } hbip_rule;
typedef enum { HBIP_FIT_IAS, HBIP_FIT_NEWTON } hbip_fit_solver;

typedef struct {
    int penalty;
    const hbip_list *shape;
    double sparsity;
    int levels, first_node, scale, nonnegative;

    const hbip_list *lambda, *eta;
    int rule, folds, steps;
    double noise;

    int solver, iterations, morozov;
    double tolerance;

    int theory;
    double curvature, rsc_tolerance;
} hbip_fit_settings;

extern const char *const hbip_penalty_names[];
extern const hbip_kind hbip_fit_kind;

#endif
