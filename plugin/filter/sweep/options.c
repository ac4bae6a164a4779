#include "options.h"

#include "filter.h"
#include "hbip/page.h"
#include "restore/volume.h"
#include "value.h"

enum { RECTANGLE = 4, BOX = 6, MOST_REGION_VOXELS = 2000000 };

const hbip_parameter hbip_sweep_parameters[] = {
    {"region", HBIP_LIST, offsetof(hbip_sweep_settings, region), .minimum = 0, .maximum = 1e9,
     .help = "Where --tune sweeps, in pixels from 0: X,Y,WIDTH,HEIGHT through all slices, or "
             "X,Y,Z,WIDTH,HEIGHT,DEPTH. Without it, a part with typical contrast."},
    {"reference", HBIP_IMAGE, offsetof(hbip_sweep_settings, reference),
     .help = "The truth, or a much better image, on the input's grid and in any units. --tune then "
             "takes the values that come closest to it."},
    {0}};

hbip_window hbip_region_window(const hbip_list *region, hbip_shape volume)
{
    hbip_window window = hbip_whole_window(volume);
    const size_t axes = region->count / 2;
    for (size_t i = 0; i < axes; i++) {
        window.corner.along[HBIP_X - i] = (size_t)region->values[i];
        window.inner.along[HBIP_X - i] = (size_t)region->values[axes + i];
    }
    return window;
}

static hbip_status check_region(const hbip_list *region, hbip_shape volume, hbip_error *error)
{
    bool valid = region->count == RECTANGLE || region->count == BOX;
    for (size_t i = 0; i < region->count; i++)
        valid = valid && region->values[i] == floor(region->values[i]);
    if (!valid)
        return hbip_fail(
            error, HBIP_INVALID,
            "region must be whole numbers: X,Y,WIDTH,HEIGHT or X,Y,Z,WIDTH,HEIGHT,DEPTH");
    const hbip_window box = hbip_region_window(region, volume);
    for (int axis = 0; axis < HBIP_AXES; axis++)
        if (box.inner.along[axis] == 0 ||
            box.corner.along[axis] + box.inner.along[axis] > volume.along[axis])
            return hbip_fail(error, HBIP_INVALID,
                             "the region is empty or leaves the image along %c: it takes %zu "
                             "pixels from %zu on, and the image has %zu",
                             "zyx"[axis], box.inner.along[axis], box.corner.along[axis],
                             volume.along[axis]);
    if (hbip_voxels(box.inner) > MOST_REGION_VOXELS)
        return hbip_fail(error, HBIP_INVALID, "the region has %zu voxels, but may have at most %d",
                         hbip_voxels(box.inner), MOST_REGION_VOXELS);
    return HBIP_OK;
}

static hbip_status check_reference(const hbip_geometry *own, const hbip_geometry *g,
                                   hbip_error *error)
{
    if (own->width != g->width || own->height != g->height || own->depth != g->depth)
        return hbip_fail(error, HBIP_INVALID,
                         "the reference is %zu x %zu x %zu, but the image is %zu x %zu x %zu",
                         own->width, own->height, own->depth, g->width, g->height, g->depth);
    if (own->channels != g->channels || (own->frames != 1 && own->frames != g->frames))
        return hbip_fail(error, HBIP_INVALID,
                         "the reference needs the image's %zu channels, and one time point or all",
                         g->channels);
    return HBIP_OK;
}

hbip_status hbip_sweep_check(const hbip_sweep_settings *settings, const hbip_geometry *geometry,
                             hbip_error *error)
{
    if (settings->reference && check_reference(&settings->reference->geometry, geometry, error))
        return HBIP_INVALID;
    return settings->region ? check_region(settings->region, hbip_volume_shape(geometry), error)
                            : HBIP_OK;
}

/* NaN where it is auto, and loaded settings have no value for it. */
static double value_of(const hbip_filter *filter, const char *name)
{
    const hbip_parameter *row = NULL;
    if (hbip_filter_find(filter, name, &row, NULL) || json_object_get(filter->saved, name))
        return INFINITY;
    return hbip_value_get(row, filter->settings);
}

hbip_status hbip_filter_set_page(hbip_filter *filter, hbip_page *page, hbip_error *error)
{
    const hbip_parameter *row = NULL;
    if (page && hbip_filter_find(filter, hbip_sweep_parameters->name, &row, NULL))
        return hbip_fail(error, HBIP_INVALID, "%s has no tuning page", filter->kind->name);
    const double lambda = value_of(filter, "lambda");
    if (page && (lambda == 0 || !(isnan(lambda) || isnan(value_of(filter, "eta")))))
        return hbip_fail(
            error, HBIP_INVALID,
            "there is nothing to tune: lambda or eta must be auto, and lambda above 0");
    filter->page = page;
    return HBIP_OK;
}
