/* The theory's quantities for one fit, as notices and in the report. */
#include "analysis.h"
#include "context.h"
#include "hbip/theory.h"
#include "memory.h"
#include "session.h"

#include <stdlib.h>

static void report_decomposability(hbip_fit_session *fit, double eta)
{
    const hbip_decomposability c = hbip_decomposability_of(fit->groups, eta);
    hbip_record_json(fit->context, "decomposability",
                     json_pack("{s:f, s:f, s:f, s:f}", "c1-lower", c.c1_lower, "c2-lower",
                               c.c2_lower, "c1-upper", c.c1_upper, "c2-upper", c.c2_upper));
    hbip_notice(fit->context, "approximate decomposability: c1 = %.3g, c2 = %.3g",
                c.c1_lower + c.c1_upper, c.c2_lower + c.c2_upper);
}

static void report_bound(hbip_fit_session *fit, const hbip_bound_setting *setting)
{
    const hbip_bound bound = hbip_bound_of(setting);
    const char *source = fit->input->truth ? "truth" : "estimate";
    hbip_record_json(fit->context, "bound",
                     json_pack("{s:s, s:I, s:f, s:f, s:f, s:b, s:b}", "at", source, "support",
                               (json_int_t)bound.support, "estimation", bound.estimation,
                               "approximation", bound.approximation, "eta", bound.smoothing,
                               "eta-is-small", bound.eta_is_small, "tolerance-is-small",
                               bound.tolerance_is_small));
    hbip_notice(fit->context,
                "terms of Theorem 3.11 at the %s, with %zu groups in the model: estimation %.3g, "
                "approximation %.3g, eta %.3g",
                source, bound.support, bound.estimation, bound.approximation, bound.smoothing);
    hbip_notice(
        fit->context,
        "these are no guarantee: they hide constants, and assume restricted strong convexity%s",
        bound.eta_is_small && bound.tolerance_is_small
            ? ""
            : "; and the theorem's conditions on eta and tau do not both hold here");
}

/* |(S D u)_j|_C of each group. */
static hbip_status find_magnitudes(const hbip_fit_session *fit, const double *u, double *magnitudes)
{
    const hbip_regression_problem *problem = &fit->model.problem;
    const size_t rows = fit->model.coefficients;
    const hbip_matrix analysis = hbip_matrix_sized(problem->analysis, fit->model.unknowns);
    const hbip_matrix covariance = hbip_matrix_sized(problem->covariance, rows);
    double *z = hbip_allocate(rows, sizeof *z);
    if (!z)
        return hbip_out_of_memory(fit->error);
    hbip_partition groups;
    hbip_rows whitened = {0};
    hbip_status status = hbip_partition_create(rows, problem->groups, &groups, fit->error);
    if (!status)
        status = hbip_analysis_create(&analysis, &groups, &covariance, NULL, magnitudes, &whitened,
                                      fit->error);
    const hbip_matrix transposed = hbip_rows_transposed(&whitened);
    if (!status)
        status = hbip_matrix_multiply(&transposed, true, u, z, fit->error);
    const double *scales = hbip_regression_scales(fit->regression, &(size_t){0});
    for (size_t j = 0; !status && j < groups.count; j++) {
        double norm = 0;
        for (size_t k = groups.starts[j]; k < groups.starts[j + 1]; k++)
            norm = hypot(norm, z[k]);
        magnitudes[j] = scales[j] * norm;
    }
    hbip_rows_release(&whitened);
    hbip_partition_release(&groups);
    free(z);
    return status;
}

static hbip_status assess_bound(hbip_fit_session *fit, const hbip_regression_options *options,
                                const double *u)
{
    double *magnitudes = hbip_allocate(fit->groups, sizeof *magnitudes);
    if (!magnitudes)
        return hbip_out_of_memory(fit->error);
    double level = 0;
    bool grouped = false;
    hbip_status status = find_magnitudes(fit, u, magnitudes);
    if (!status)
        status = hbip_fit_noise_level(fit, &level, &grouped);
    if (isnan(fit->used.rsc_tolerance))
        fit->used.rsc_tolerance = level * level;
    /* The threshold is that of the proof of Corollary 4.4. */
    const hbip_bound_setting setting = {magnitudes,
                                        fit->groups,
                                        options->lambda,
                                        options->eta,
                                        fit->used.curvature,
                                        fit->used.rsc_tolerance,
                                        .threshold = options->lambda / fit->used.curvature};
    if (!status)
        report_bound(fit, &setting);
    free(magnitudes);
    return status;
}

/* A D that is too large for it costs only this figure. */
static void report_conditioning(hbip_fit_session *fit)
{
    const hbip_matrix analysis =
        hbip_matrix_sized(fit->model.problem.analysis, fit->model.unknowns);
    hbip_conditioning d;
    hbip_error cause;
    if (hbip_conditioning_of(&analysis, &d, &cause)) {
        hbip_notice(fit->context, "%s", cause.message);
        return;
    }
    hbip_record_json(fit->context, "conditioning",
                     json_pack("{s:I, s:f, s:f, s:o?}", "rank", (json_int_t)d.rank, "largest",
                               d.largest, "smallest", d.smallest, "condition",
                               json_real(d.condition)));
    hbip_notice(fit->context, "D has rank %zu of %zu, and the condition number %.4g", d.rank,
                analysis.columns, d.condition);
}

hbip_status hbip_fit_assess(hbip_fit_session *fit, const hbip_regression_options *options,
                            const double *u)
{
    report_decomposability(fit, options->eta);
    const hbip_status status =
        assess_bound(fit, options, fit->input->truth ? fit->input->truth : u);
    if (!status)
        report_conditioning(fit);
    return status;
}
