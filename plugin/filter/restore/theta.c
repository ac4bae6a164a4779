#include "theta.h"

#include "crop.h"
#include "memory.h"
#include "objective.h"

#include <stdlib.h>

const hbip_parameter hbip_theta_parameters[] = {
    {"theta", HBIP_OUTPUT, 0,
     .help = "Write the variances that the prior found, in the unit of eta. They are eta where the "
             "image is featureless. Each variance at a voxel takes a channel."},
    {0}};

hbip_status hbip_theta_create(hbip_image *image, const hbip_geometry *geometry, hbip_error *error)
{
    const hbip_status status = hbip_image_create(image, geometry, error);
    const size_t count = status == HBIP_OK ? hbip_pixel_count(geometry) : 0;
    for (size_t i = 0; i < count; i++)
        image->pixels[i] = NAN;
    return status;
}

static hbip_status find_variances(const hbip_problem *problem, const float *u, float *theta,
                                  hbip_error *error)
{
    const hbip_penalty_survey survey = {&problem->penalty, problem->frame, theta};
    const hbip_rewrite store = hbip_penalty_variances(&survey);
    if (problem->unknown != HBIP_AMPLITUDE)
        return hbip_operator_inspect(problem->frame, u, store, error);
    const size_t count = hbip_operator_inputs(problem->model);
    float *amplitude = hbip_allocate(count, sizeof *amplitude);
    if (!amplitude)
        return hbip_out_of_memory(error);
    memcpy(amplitude, u, count * sizeof *u);
    hbip_variable_of(problem->unknown, count, amplitude);
    const hbip_status status = hbip_operator_inspect(problem->frame, amplitude, store, error);
    free(amplitude);
    return status;
}

hbip_status hbip_theta_store(const hbip_theta_target *target, const hbip_problem *problem,
                             const float *u, const hbip_window *window, hbip_error *error)
{
    const size_t sites = problem->frame->sites;
    const size_t maps = hbip_variance_maps(&problem->penalty, problem->frame);
    hbip_geometry geometry = target->geometry;
    geometry.channels *= maps;
    hbip_status status =
        target->image->pixels ? HBIP_OK : hbip_theta_create(target->image, &geometry, error);
    if (status != HBIP_OK)
        return status;
    float *theta = hbip_allocate(maps * sites, sizeof *theta);
    status = theta ? find_variances(problem, u, theta, error) : hbip_out_of_memory(error);
    for (size_t m = 0; m < maps && status == HBIP_OK; m++)
        hbip_crop_copy((hbip_volume){theta + m * sites, window->outer}, window,
                       hbip_image_volume(target->image, target->frame, target->channel * maps + m));
    free(theta);
    return status;
}
