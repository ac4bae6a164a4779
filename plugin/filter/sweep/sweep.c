#include "sweep.h"

#include "context.h"
#include "memory.h"
#include "restore/crop.h"
#include "study.h"

#include <omp.h>
#include <stdlib.h>

bool hbip_sweep_wanted(const hbip_restore_job *job)
{
    const hbip_sweep_settings *settings = &job->settings->sweep;
    return job->context->filter->page || settings->region || settings->reference;
}

static hbip_status find_region(const hbip_channel *c, hbip_volume volume, hbip_findings *findings)
{
    const hbip_sweep_settings *settings = &c->job->settings->sweep;
    if (c->job->is_part && (settings->region || settings->reference))
        return hbip_fail(c->job->error, HBIP_INVALID,
                         "region and reference need an image that fits the memory whole: tune on a "
                         "crop, and apply its report with --settings");
    if (!settings->region)
        return hbip_crop_choose(volume, &findings->region, c->job->error);
    findings->region = hbip_region_window(settings->region, volume.shape);
    return HBIP_OK;
}

static hbip_status check_contrast(const hbip_study *study, const char *role, const float *values)
{
    if (!values || hbip_summarise((hbip_volume){values, study->crop.shape}).deviation > 0)
        return HBIP_OK;
    return hbip_fail(study->error, HBIP_INVALID,
                     "channel %zu of the %s is constant or missing in the region",
                     study->findings->channel + 1, role);
}

static hbip_status conduct(const hbip_study *study)
{
    hbip_findings *findings = study->findings;
    hbip_status status = check_contrast(study, "input", study->crop.values);
    if (status == HBIP_OK)
        status = check_contrast(study, "reference", study->reference);
    if (status == HBIP_OK)
        status = hbip_map_scores(study);
    if (status != HBIP_OK)
        return status;
    if (findings->map.solves == 0)
        return hbip_fail(study->error, HBIP_INVALID, "the region has too few pixels to score");
    findings->chosen = hbip_winning_cell(&findings->map);
    return hbip_take_portraits(study);
}

static hbip_status study_region(const hbip_channel *c, const hbip_tuning_request *request,
                                hbip_volume volume, hbip_findings *findings)
{
    const hbip_image *reference = c->job->settings->sweep.reference;
    const hbip_window *region = &findings->region;
    const size_t count = hbip_voxels(region->inner);
    float *crops = hbip_allocate((reference ? 2 : 1) * count, sizeof *crops);
    if (!crops)
        return hbip_out_of_memory(c->job->error);
    hbip_crop_copy(volume, region, crops);
    if (reference)
        hbip_crop_copy(hbip_volume_of(reference, c->brightest, c->index), region, crops + count);
    const hbip_status status = conduct(
        &(hbip_study){.plan = &c->plan,
                      .request = request,
                      .final = {(size_t)c->used.solver.iterations, c->used.solver.tolerance, {0}},
                      .crop = {crops, region->inner},
                      .reference = reference ? crops + count : NULL,
                      .findings = findings,
                      .error = c->job->error});
    free(crops);
    return status;
}

hbip_status hbip_sweep(hbip_channel *c, const hbip_tuning_request *request, hbip_volume volume)
{
    const hbip_restore_job *job = c->job;
    hbip_page *page = job->context->filter->page;
    if (!page)
        return hbip_fail(job->error, HBIP_INVALID, "region and reference are only for --tune");
    hbip_findings *findings = calloc(1, sizeof *findings);
    if (!findings)
        return hbip_out_of_memory(job->error);
    findings->channel = c->index;
    findings->frame = c->brightest;
    findings->geometry = *job->field;
    findings->given_eta = c->used.prior.eta;
    findings->sampled = job->is_part;
    const double began = omp_get_wtime();
    hbip_status status = find_region(c, volume, findings);
    if (status == HBIP_OK)
        status = study_region(c, request, volume, findings);
    if (status != HBIP_OK) {
        hbip_findings_destroy(findings);
        return status;
    }
    findings->seconds = omp_get_wtime() - began;
    c->plan.prior.eta = findings->map.eta[findings->chosen.column];
    c->plan.prior.lambda = findings->map.lambda[findings->chosen.row];
    hbip_page_add(page, findings);
    return HBIP_OK;
}
