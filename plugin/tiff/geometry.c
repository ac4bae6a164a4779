#include "geometry.h"

static bool fits(size_t start, size_t count, size_t length)
{
    return start <= length && count <= length - start;
}

hbip_status hbip_box_check(const hbip_box *box, const hbip_geometry *g, hbip_error *error)
{
    if (box->frame < g->frames && box->channel < g->channels &&
        fits(box->z, box->depth, g->depth) && fits(box->y, box->height, g->height) &&
        fits(box->x, box->width, g->width))
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID, "the box reaches outside the image");
}

hbip_status hbip_check_plane_count(double planes, hbip_error *error)
{
    if (planes <= (double)HBIP_MAX_PLANES)
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID,
                     "the image is too large: %.15g planes, and the limit is %zu", planes,
                     HBIP_MAX_PLANES);
}
