#include "acquisition.h"

#include "memory.h"

#include <stdlib.h>

/* A little over a turn in radians, and less than any useful scan in degrees. */
static const double radian_span = 13;

static hbip_status check_angles(const hbip_scan_settings *scan, hbip_error *error)
{
    if (!scan->angles)
        return hbip_fail(error, HBIP_INVALID,
                         "radon needs angles: a file of degrees, or FIRST:LAST:COUNT");
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < scan->angles->count; i++) {
        least = fmin(least, scan->angles->values[i]);
        most = fmax(most, scan->angles->values[i]);
    }
    if (least == most)
        return hbip_fail(error, HBIP_INVALID, "all angles are %g; a scan needs different ones",
                         least);
    if (scan->angle_unit == HBIP_UNSET && most - least < radian_span)
        return hbip_fail(error, HBIP_INVALID,
                         "the angles run only from %g to %g, which looks like radians; give them "
                         "in degrees, or set angle-unit",
                         least, most);
    return HBIP_OK;
}

static hbip_status check_distances(const hbip_scan_settings *scan, hbip_error *error)
{
    const int given = !isnan(scan->source_axis) + !isnan(scan->source_detector);
    if (scan->beam == HBIP_PARALLEL_BEAM && given > 0)
        return hbip_fail(error, HBIP_INVALID,
                         "source-axis and source-detector need the geometry fan or cone");
    if (scan->beam != HBIP_PARALLEL_BEAM && given < 2)
        return hbip_fail(error, HBIP_INVALID,
                         "a fan or a cone needs both source-axis and source-detector");
    if (scan->source_detector < scan->source_axis)
        return hbip_fail(error, HBIP_INVALID,
                         "source-detector (%g) is less than source-axis (%g); both are measured "
                         "from the source",
                         scan->source_detector, scan->source_axis);
    return HBIP_OK;
}

/* Programs save the pages of a stack as slices, as time points or as channels. */
static hbip_acquisition arrange(const hbip_geometry *g, size_t angles, bool sinograms)
{
    hbip_acquisition a = {.detectors = g->width, .channels = g->channels, .frames = g->frames};
    size_t pages = g->depth;
    if (pages == 1 && g->frames > 1 && (g->frames == angles || g->height != angles)) {
        pages = g->frames;
        a.page_axis = HBIP_PAGES_AS_FRAMES;
        a.frames = 1;
    } else if (pages == 1 && (g->channels == angles || g->height != angles)) {
        pages = g->channels;
        a.page_axis = HBIP_PAGES_AS_CHANNELS;
        a.channels = 1;
    }
    const bool paged = pages > 1 && !sinograms;
    a.views = paged ? pages : g->height;
    a.rows = paged ? g->height : pages;
    a.sinograms = !paged;
    return a;
}

static hbip_status check_views(const hbip_acquisition *a, size_t angles, hbip_error *error)
{
    if (a->views == angles)
        return HBIP_OK;
    const char *hint = "";
    if (a->rows == angles)
        hint = "; set pages to say whether each is a projection or a sinogram";
    else if (a->detectors == angles)
        hint = "; a sinogram has a row for each view, so this one may be transposed";
    return hbip_fail(error, HBIP_INVALID, "there are %zu angles, but the input has %zu views%s",
                     angles, a->views, hint);
}

static hbip_status check_exposures(const hbip_acquisition *a, const char *name,
                                   const hbip_image *image, hbip_error *error)
{
    if (!image || (image->geometry.width == a->detectors &&
                   (a->rows == 1 || image->geometry.height == a->rows)))
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID, "the %s is %zu x %zu, but the detector is %zu x %zu",
                     name, image->geometry.width, image->geometry.height, a->detectors, a->rows);
}

static hbip_status check_detector(const hbip_acquisition *a, const hbip_tomography_settings *s,
                                  hbip_error *error)
{
    if (a->detectors < 2)
        return hbip_fail(error, HBIP_INVALID, "the detector is only one pixel wide");
    if (s->scan.center > (double)a->detectors - 1)
        return hbip_fail(error, HBIP_INVALID, "center %g is off the detector's columns 0 to %zu",
                         s->scan.center, a->detectors - 1);
    const int input = s->rays.input;
    if (s->rays.flat && (input == HBIP_INTEGRALS || input == HBIP_EMISSION))
        return hbip_fail(error, HBIP_INVALID, "a flat applies only to counts or transmission");
    const hbip_status status = check_exposures(a, "flat", s->rays.flat, error);
    return status == HBIP_OK ? check_exposures(a, "dark", s->rays.dark, error) : status;
}

static hbip_status choose_slices(hbip_acquisition *a, const hbip_slice_settings *volume,
                                 hbip_error *error)
{
    const bool placed = volume->first_slice != HBIP_UNSET;
    a->size = volume->size == HBIP_UNSET ? a->detectors : (size_t)volume->size;
    a->first_slice = placed ? (size_t)volume->first_slice : 0;
    a->slices = volume->slices == HBIP_UNSET ? a->rows - hbip_smaller(a->first_slice, a->rows - 1)
                                             : (size_t)volume->slices;
    if (a->first_slice + a->slices > a->rows)
        return hbip_fail(error, HBIP_INVALID,
                         "slices %zu to %zu were asked for, but the scan has 0 to %zu",
                         a->first_slice, a->first_slice + a->slices - 1, a->rows - 1);
    if (!placed)
        a->first_slice = (a->rows - a->slices) / 2;
    return HBIP_OK;
}

static double magnification(const hbip_scan_settings *scan)
{
    return scan->beam == HBIP_PARALLEL_BEAM ? 1 : scan->source_detector / scan->source_axis;
}

hbip_status hbip_acquisition_read(const hbip_tomography_settings *settings,
                                  const hbip_geometry *input, hbip_acquisition *result,
                                  hbip_error *error)
{
    const hbip_scan_settings *scan = &settings->scan;
    hbip_status status = check_angles(scan, error);
    if (status == HBIP_OK)
        status = check_distances(scan, error);
    if (status != HBIP_OK)
        return status;
    *result = arrange(input, scan->angles->count, settings->rays.pages == HBIP_SINOGRAMS);
    result->voxel = scan->pitch / magnification(scan);
    status = check_views(result, scan->angles->count, error);
    if (status == HBIP_OK)
        status = check_detector(result, settings, error);
    return status == HBIP_OK ? choose_slices(result, &settings->volume, error) : status;
}

hbip_geometry hbip_acquisition_output(const hbip_acquisition *self,
                                      const hbip_tomography_settings *settings,
                                      const hbip_geometry *input)
{
    const hbip_scan_settings *scan = &settings->scan;
    const double pixel = input->pixel_width / magnification(scan);
    double step = self->sinograms ? input->z_step : input->pixel_height;
    if (scan->beam == HBIP_CONE_BEAM)
        step = pixel;
    return (hbip_geometry){.width = self->size,
                           .height = self->size,
                           .depth = self->slices,
                           .channels = self->channels,
                           .frames = self->frames,
                           .pixel_width = pixel,
                           .pixel_height = pixel,
                           .z_step = step,
                           .frame_interval = self->frames > 1 ? input->frame_interval : 0};
}

hbip_scan hbip_scan_of(const hbip_acquisition *self, const hbip_scan_settings *settings)
{
    const bool centred = settings->beam == HBIP_CONE_BEAM && isnan(settings->center_row);
    return (hbip_scan){.beam = (hbip_beam)settings->beam,
                       .views = self->views,
                       .rows = self->rows,
                       .detectors = self->detectors,
                       .center = settings->center,
                       .source_axis = settings->source_axis / self->voxel,
                       .center_row = centred ? ((double)self->rows - 1) / 2 : settings->center_row};
}

hbip_box hbip_page_box(const hbip_acquisition *self, size_t frame, size_t channel, size_t page,
                       size_t first_line, size_t lines)
{
    return (hbip_box){.frame = self->page_axis == HBIP_PAGES_AS_FRAMES ? page : frame,
                      .channel = self->page_axis == HBIP_PAGES_AS_CHANNELS ? page : channel,
                      .z = self->page_axis == HBIP_PAGES_AS_SLICES ? page : 0,
                      .y = first_line,
                      .depth = 1,
                      .height = lines,
                      .width = self->detectors};
}

void hbip_locate_rows(const hbip_acquisition *self, size_t first_row, size_t rows, hbip_tile *tile)
{
    const size_t frame = tile->write.frame, channel = tile->write.channel;
    const size_t pages = self->sinograms ? rows : self->views;
    tile->read = self->sinograms ? hbip_page_box(self, frame, channel, first_row, 0, self->views)
                                 : hbip_page_box(self, frame, channel, 0, first_row, rows);
    tile->read.depth = self->page_axis == HBIP_PAGES_AS_SLICES ? pages : 1;
    tile->read_frames = self->page_axis == HBIP_PAGES_AS_FRAMES ? pages : 1;
    tile->read_channels = self->page_axis == HBIP_PAGES_AS_CHANNELS ? pages : 1;
}

typedef struct {
    double angle;
    size_t view;
} placed_view;

static int by_angle(const void *a, const void *b)
{
    const placed_view *x = a;
    const placed_view *y = b;
    if (x->angle != y->angle)
        return x->angle > y->angle ? 1 : -1;
    return (x->view > y->view) - (x->view < y->view);
}

hbip_status hbip_sort_views(const hbip_scan_settings *settings, size_t *views, double *angles,
                            hbip_error *error)
{
    const hbip_list *given = settings->angles;
    placed_view *placed = hbip_allocate(given->count, sizeof *placed);
    if (!placed)
        return hbip_out_of_memory(error);
    const double turn = settings->angle_unit == HBIP_RADIANS ? 2 * M_PI : 360;
    double least = INFINITY;
    for (size_t i = 0; i < given->count; i++)
        least = fmin(least, given->values[i]);
    for (size_t i = 0; i < given->count; i++)
        placed[i] = (placed_view){fmod(least, turn) + fmod(given->values[i] - least, turn), i};
    qsort(placed, given->count, sizeof *placed, by_angle);
    for (size_t i = 0; i < given->count; i++) {
        views[i] = placed[i].view;
        angles[i] = placed[i].angle * (2 * M_PI / turn);
    }
    free(placed);
    return HBIP_OK;
}
