#include "method.h"

#include "frames.h"
#include "lbfgs.h"
#include "newton.h"

static const char *const solvers[] = {
    [HBIP_LBFGS] = "lbfgs", [HBIP_IAS] = "ias", [HBIP_NEWTON] = "newton", NULL};
static const char *const lbfgs_alone[] = {"lbfgs", NULL};

const hbip_parameter hbip_method_parameters[] = {
    {"solver", HBIP_CHOICE, offsetof(hbip_solver_settings, solver), .default_text = "auto",
     .choices = solvers,
     .help =
         "The method: L-BFGS, the papers' alternating scheme, or primal-dual Newton. The last two "
         "put the prior on the intensity. Auto is L-BFGS, the fastest, or Newton for an eta of 0."},
    {0}};

const hbip_parameter hbip_solver_parameters[] = {
    {"solver", HBIP_CHOICE, offsetof(hbip_solver_settings, solver), .default_text = "auto",
     .choices = lbfgs_alone, .help = "The method. Auto takes the fastest for the problem."},
    {"iterations", HBIP_INTEGER, offsetof(hbip_solver_settings, iterations), .default_text = "500",
     .minimum = 1, .maximum = 1e6,
     .help = "A cap on the iterations of the final solve, which stops by itself when it has "
             "converged."},
    {"tolerance", HBIP_NUMBER, offsetof(hbip_solver_settings, tolerance), .default_text = "auto",
     .minimum = 0, .maximum = 1,
     .help = "The solve has converged when the objective can fall by no more than this fraction of "
             "the prior's term, or of 0.01 nats a pixel if that is less. Auto is 0.12 for a "
             "wide blur, 0.05 for a compact one and 0.01 for none."},
    {0}};

hbip_status hbip_method_resolve(hbip_solver_settings *settings, hbip_prior_settings *prior,
                                hbip_error *error)
{
    const bool kinked = prior->eta < HBIP_LEAST_SMOOTH_ETA;
    if (settings->solver == HBIP_UNSET)
        settings->solver = kinked ? HBIP_NEWTON : HBIP_LBFGS;
    const char *name = solvers[settings->solver];
    if (kinked && settings->solver != HBIP_NEWTON)
        return hbip_fail(error, HBIP_INVALID,
                         "the solver %s needs an eta of at least %g; newton also takes 0", name,
                         HBIP_LEAST_SMOOTH_ETA);
    if (prior->steering > 0 &&
        (settings->solver != HBIP_LBFGS || prior->groups != HBIP_GROUP_SITES))
        return hbip_fail(error, HBIP_INVALID,
                         "steering needs the solver lbfgs and groups by voxel: set it to 0");
    if (prior->steering > 0 && (prior->frame == HBIP_HESSIAN || prior->frame == HBIP_SAMPLES))
        return hbip_fail(error, HBIP_INVALID,
                         "steering needs the frame wavelet, haar or tv: set it to 0");
    if (prior->groups != HBIP_GROUP_SITES)
        prior->steering = 0;
    if (settings->solver == HBIP_LBFGS)
        return HBIP_OK;
    if (prior->prior_on == HBIP_ON_AMPLITUDE)
        return hbip_fail(error, HBIP_INVALID,
                         "the solver %s needs a convex problem: set prior-on to intensity", name);
    if (prior->lambda == 0)
        return hbip_fail(error, HBIP_INVALID, "the solver %s needs a lambda above 0", name);
    prior->prior_on = HBIP_ON_INTENSITY;
    return HBIP_OK;
}

void hbip_method_smooth(const hbip_solver_settings *settings, double noise,
                        hbip_prior_settings *prior)
{
    const double share_of_noise = 0.02;
    if (settings->solver == HBIP_NEWTON)
        prior->eta = fmax(prior->eta, share_of_noise * noise);
}

hbip_status hbip_method_create(const hbip_solver_settings *settings, const hbip_problem *problem,
                               hbip_solver **result, hbip_error *error)
{
    switch (settings->solver) {
    case HBIP_IAS:
        return hbip_ias_create(problem, result, error);
    case HBIP_NEWTON:
        return hbip_newton_create(problem, result, error);
    default:
        return hbip_lbfgs_create(problem, result, error);
    }
}
