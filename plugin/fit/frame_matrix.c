/* Away from the edges every column is a shifted copy of one. So the frame is probed on a miniature
   of the grid, whose middle point along each axis stands for all the inner ones. */
#include "frame_matrix.h"

#include "memory.h"
#include "triplets.h"

#include <stdlib.h>

typedef struct {
    hbip_shape grid, small;
    hbip_operator *frame; /* On the miniature. */
    double *impulse, *response;
    hbip_triplets entries;
} probe;

static hbip_shape position_of(hbip_shape shape, size_t index)
{
    return (hbip_shape){
        .along = {index / shape.x / shape.y, index / shape.x % shape.y, index % shape.x}};
}

static hbip_status respond(probe *p, size_t source, hbip_error *error)
{
    p->impulse[source] = 1;
    const hbip_status status = p->frame->slots->forward(p->frame, p->impulse, p->response, error);
    p->impulse[source] = 0;
    return status;
}

/* Enters one value of the response to `source` in every column that `source` stands for. */
static void spread(probe *p, hbip_shape source, size_t output)
{
    const hbip_shape site = position_of(p->small, output % p->frame->sites);
    hbip_shape first, copies, shift;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t length = p->small.along[axis], middle = length / 2, at = source.along[axis];
        const size_t omitted = p->grid.along[axis] - length;
        first.along[axis] = at > middle ? at + omitted : at;
        copies.along[axis] = at == middle ? omitted + 1 : 1;
        const size_t ahead = (site.along[axis] + length - at) % length;
        shift.along[axis] = ahead > middle ? ahead + omitted : ahead;
    }
    for (size_t k = 0; k < hbip_voxels(copies); k++) {
        const hbip_shape copy = position_of(copies, k);
        size_t row = output / p->frame->sites, column = 0;
        for (int axis = 0; axis < HBIP_AXES; axis++) {
            const size_t length = p->grid.along[axis], at = first.along[axis] + copy.along[axis];
            column = column * length + at;
            row = row * length + (at + shift.along[axis]) % length;
        }
        hbip_triplets_add(&p->entries, row, column, p->response[output]);
    }
}

static hbip_status check_size(probe *p, hbip_error *error)
{
    const hbip_shape small = p->small;
    const hbip_status status =
        respond(p, hbip_index(small, small.z / 2, small.y / 2, small.x / 2), error);
    double entries = 0;
    for (size_t k = 0; !status && k < hbip_operator_outputs(p->frame); k++)
        entries += p->response[k] != 0 ? (double)hbip_voxels(p->grid) : 0;
    if (entries <= HBIP_MOST_FRAME_ENTRIES)
        return status;
    return hbip_fail(error, HBIP_INVALID,
                     "this frame has %.2g entries, and the limit is %d: take fewer levels, or "
                     "hbip-filter for an image",
                     entries, HBIP_MOST_FRAME_ENTRIES);
}

static hbip_status gather(probe *p, hbip_error *error)
{
    const size_t outputs = hbip_operator_outputs(p->frame);
    p->impulse = hbip_allocate_zeroed(p->frame->sites, sizeof *p->impulse);
    p->response = hbip_allocate(outputs, sizeof *p->response);
    hbip_status status =
        p->impulse && p->response ? check_size(p, error) : hbip_out_of_memory(error);
    for (size_t source = 0; !status && source < p->frame->sites; source++) {
        status = respond(p, source, error);
        for (size_t output = 0; !status && output < outputs; output++)
            if (p->response[output] != 0)
                spread(p, position_of(p->small, source), output);
    }
    return status;
}

hbip_status hbip_frame_matrix(hbip_frame_kind kind, hbip_shape shape, int levels,
                              hbip_matrix *matrix, hbip_error *error)
{
    probe p = {.grid = shape};
    const size_t reach = (size_t)1 << levels; /* Just beyond the widest filter's. */
    for (int axis = 0; axis < HBIP_AXES; axis++)
        p.small.along[axis] = hbip_smaller(shape.along[axis], 2 * reach + 1);
    hbip_status status = hbip_frame_create(kind, p.small, levels, &p.frame, error);
    if (!status)
        status = gather(&p, error);
    if (!status)
        status = hbip_triplets_finish(&p.entries, p.frame->bands * hbip_voxels(shape),
                                      hbip_voxels(shape), matrix, error);
    hbip_triplets_release(&p.entries);
    hbip_operator_destroy(p.frame);
    free(p.impulse);
    free(p.response);
    return status;
}
