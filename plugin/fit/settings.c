#include "settings.h"

#include "frames.h"
#include "hbip/solve.h"

#define AT(field) offsetof(hbip_fit_settings, field)
#define POSITIVE .minimum = 0, .excludes_minimum = true, .maximum = INFINITY
#define FLAG .default_text = "no", .choices = no_or_yes, .is_flag = true

const char *const hbip_penalty_names[] = {
    "lasso", "group", "fused", "tv",       "isotropic-tv", "second-differences",
    "graph", "edge",  "haar",  "framelet", "analysis",     NULL};
static const char *const scales[] = {
    [HBIP_SCALE_NONE] = "none", [HBIP_SCALE_SENSITIVITY] = "sensitivity", NULL};
static const char *const rules[] = {"cv", "noise", "paper", NULL};
static const char *const solvers[] = {"ias", "newton", NULL};
static const char *const no_or_yes[] = {"no", "yes", NULL};

static const hbip_parameter model_rows[] = {
    {"penalty", HBIP_CHOICE, AT(penalty), .default_text = "auto", .choices = hbip_penalty_names,
     .help = "Builds D by name. Auto is analysis, graph or group where D, edges or groups are "
             "given, and else lasso."},
    {"shape", HBIP_LIST, AT(shape), .default_text = "auto", .minimum = 1, .maximum = INFINITY,
     .help = "The lengths of the grid that u lies on, the fastest last. Auto is the shape of y "
             "where A is the identity, and else a line."},
    {"sparsity", HBIP_NUMBER, AT(sparsity), .default_text = "1", POSITIVE,
     .help = "For the fused LASSO, the weight of the values beside that of their differences."},
    {"levels", HBIP_INTEGER, AT(levels), .default_text = "3", .minimum = 1,
     .maximum = HBIP_MAX_LEVELS, .help = "Levels of a wavelet frame."},
    {"first-node", HBIP_INTEGER, AT(first_node), .default_text = "auto", .minimum = 0, .maximum = 1,
     .help = "The number of the first unknown in the edge list. Auto needs an edge at the first or "
             "the last."},
    {"scale", HBIP_CHOICE, AT(scale), .default_text = "auto", .choices = scales,
     .help = "Sensitivity is the papers' theta*: it weighs each coefficient by its effect on the "
             "data. Auto is sensitivity for lasso, group and the wavelet frames, and else none."},
    {"nonneg", HBIP_CHOICE, AT(nonnegative), FLAG, .help = "Keep u at or above 0."},
    {0}};

static const hbip_parameter strength_rows[] = {
    {"lambda", HBIP_LIST, AT(lambda), .default_text = "auto", POSITIVE,
     .help = "The weight of the penalty. Falling values make a warm-started path. Auto follows the "
             "rule."},
    {"eta", HBIP_LIST, AT(eta), .default_text = "auto", .minimum = 0, .maximum = INFINITY,
     .help =
         "Smooths the penalty, and 0 gives the LASSO's. Falling values make a path. Auto is small "
         "enough by the first paper's criterion, or 0 where a LASSO model is asked for by name, or "
         "D is the identity of over 2000 unknowns."},
    {"rule", HBIP_CHOICE, AT(rule), .default_text = "auto", .choices = rules,
     .help = "Chooses lambda: by cross-validation, just above the noise, or with the larger "
             "constant of the paper's proofs. Auto is noise for lasso and group where the noise is "
             "given or A is the identity, and else cv."},
    {"noise", HBIP_NUMBER, AT(noise), .default_text = "auto", POSITIVE,
     .help = "The standard deviation of the noise in y. Auto estimates it where A is the identity, "
             "and else is 1, as in the paper."},
    {"folds", HBIP_INTEGER, AT(folds), .default_text = "auto", .minimum = 2, .maximum = 100,
     .help = "Folds of the cross-validation. Auto is 5, and stops early once 2000 rows have been "
             "held out."},
    {"steps", HBIP_INTEGER, AT(steps), .default_text = "1", .minimum = 1, .maximum = 1000,
     .help = "Reach lambda along a geometric path of this many values, from one that leaves D u at "
             "zero."},
    {0}};

static const hbip_parameter solver_rows[] = {
    {"solver", HBIP_CHOICE, AT(solver), .default_text = "auto", .choices = solvers,
     .help = "The papers' alternating scheme, or primal-dual Newton. Auto is the fastest for the "
             "problem's structure."},
    {"tolerance", HBIP_NUMBER, AT(tolerance), .default_text = "auto", .minimum = 0,
     .excludes_minimum = true, .maximum = 1,
     .help = "Stop at this duality gap, as a fraction of the objective. Auto leaves about seven "
             "digits in u."},
    {"iterations", HBIP_INTEGER, AT(iterations), .default_text = "auto", .minimum = 1,
     .maximum = INFINITY, .help = "A cap on the iterations of each solve."},
    {"morozov", HBIP_CHOICE, AT(morozov), FLAG,
     .help = "Use IAS, and end its conjugate gradients once the residual is down to the noise. u "
             "is then no longer the minimiser."},
    {0}};

static const hbip_parameter theory_rows[] = {
    {"theory", HBIP_CHOICE, AT(theory), FLAG,
     .help = "Give the constants of approximate decomposability, the terms of the error bound and "
             "the condition number of D. They are no guarantee."},
    {"curvature", HBIP_NUMBER, AT(curvature), .default_text = "1", POSITIVE,
     .help = "The kappa of restricted strong convexity that the bound assumes."},
    {"rsc-tolerance", HBIP_NUMBER, AT(rsc_tolerance), .default_text = "auto", .minimum = 0,
     .maximum = INFINITY,
     .help = "The tau squared that the bound assumes. Auto is its order for a Gaussian A."},
    {0}};

static const hbip_section sections[] = {{"Model", model_rows, 0},
                                        {"Strength", strength_rows, 0},
                                        {"Solver", solver_rows, 0},
                                        {"Theory", theory_rows, 0},
                                        {0}};

const hbip_kind hbip_fit_kind = {
    .name = "solve", .sections = sections, .settings_size = sizeof(hbip_fit_settings)};
