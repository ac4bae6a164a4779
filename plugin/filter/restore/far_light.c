#include "far_light.h"

#include "memory.h"
#include "pyramid.h"

#include <stdlib.h>

/* Of a voxel's light. Where less than this comes from afar, there is nothing to correct. */
static const float least_share = 1e-3F;

/* Darkens the coarse voxels that lie in the fine grid. */
static void clear_near(hbip_restoration *coarse, const hbip_window *fine, size_t slices)
{
    hbip_window near = {.outer = coarse->window.outer};
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t ratio = axis == HBIP_Z ? slices : 2;
        const size_t corner = coarse->window.corner.along[axis];
        near.corner.along[axis] = corner - hbip_smaller(corner, fine->corner.along[axis] / ratio);
        near.inner.along[axis] = hbip_smaller((fine->outer.along[axis] + ratio - 1) / ratio,
                                              near.outer.along[axis] - near.corner.along[axis]);
    }
    for (size_t z = 0; z < near.inner.z; z++)
        for (size_t y = 0; y < near.inner.y; y++)
            memset(coarse->u + hbip_window_row(&near, z, y), 0, near.inner.x * sizeof *coarse->u);
}

/* The image of the coarse specimen beyond the fine grid, on the fine field. */
static hbip_status shine(const hbip_restoration *fine, hbip_restoration *coarse, size_t slices,
                         float *result, hbip_error *error)
{
    hbip_operator *model = coarse->problem.model;
    float *light = coarse->solver->idle;
    clear_near(coarse, &fine->window, slices);
    const hbip_status status = model->slots->forward(model, coarse->u, light, error);
    if (coarse->far_light)
        hbip_deliver(model->sites, coarse->far_light, HBIP_ADD, light);
    const hbip_window from = hbip_whole_window(coarse->window.inner);
    const hbip_window to = hbip_whole_window(fine->window.inner);
    hbip_double(light, &from, slices, &to, result);
    return status;
}

static void fill_ones(const hbip_restoration *restoration, float *u)
{
    for (size_t i = 0; i < hbip_voxels(restoration->window.outer); i++)
        u[i] = 1;
}

/* Binning slices smears the ends of the PSF. The near and the far light of an even specimen then
   no longer add up, and the solve would make ripples of the difference. */
static hbip_status balance(hbip_restoration *fine, hbip_restoration *coarse, size_t slices,
                           hbip_error *error)
{
    hbip_operator *model = fine->problem.model;
    float *near = fine->solver->idle, *far = near + model->sites, *even = far + model->sites;
    fill_ones(fine, even);
    fill_ones(coarse, coarse->u);
    hbip_status status = model->slots->forward(model, even, near, error);
    if (status == HBIP_OK)
        status = shine(fine, coarse, slices, far, error);
    for (size_t i = 0; status == HBIP_OK && i < model->sites; i++)
        fine->far_light[i] *= (1 - near[i] + least_share) / (far[i] + least_share);
    return status;
}

hbip_status hbip_keep_far_light(hbip_restoration *fine, hbip_restoration *coarse, size_t slices,
                                hbip_error *error)
{
    fine->far_light = hbip_allocate(fine->problem.model->sites, sizeof *fine->far_light);
    fine->problem.data.background = fine->far_light;
    if (!fine->far_light)
        return hbip_out_of_memory(error);
    const hbip_status status = shine(fine, coarse, slices, fine->far_light, error);
    return status == HBIP_OK && slices > 1 ? balance(fine, coarse, slices, error) : status;
}
