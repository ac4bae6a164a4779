#include "tiler.h"

#include "series.h"
#include "slabs.h"

#include <float.h>
#include <limits.h>

/* What a slab needs of the plan, besides the options. */
typedef struct {
    int width, height, depth, channels, frames; /* Of the input. */
    double typical;
} scan_record;

static const char record_key[] = "scan";

#define LENGTH(name)                                                                       \
    {                                                                                      \
#name, HBIP_INTEGER, offsetof(scan_record, name), .minimum = 1, .maximum = INT_MAX \
    }

static const hbip_parameter record_fields[] = {
    LENGTH(width),
    LENGTH(height),
    LENGTH(depth),
    LENGTH(channels),
    LENGTH(frames),
    {"typical-ray", HBIP_NUMBER, offsetof(scan_record, typical), .minimum = 0, .maximum = DBL_MAX},
    {0}};

/* No survey has chosen the grid yet, so this takes the widest that one could. */
static size_t widest_grid(const hbip_tomography_settings *s, const hbip_acquisition *a)
{
    if (s->volume.method == HBIP_BY_FBP)
        return a->size;
    const hbip_scan scan = {.beam = HBIP_PARALLEL_BEAM,
                            .detectors = a->detectors,
                            .center = isnan(s->scan.center) ? 0 : s->scan.center};
    const size_t grid = s->volume.grid == HBIP_UNSET ? hbip_grid_width(&scan, HBIP_MOST_OVERHANG)
                                                     : (size_t)s->volume.grid;
    return hbip_larger(grid, a->size) + 1;
}

/* A scan that is turned away here may still become a single slab. */
static bool runs_whole(const void *options, const hbip_geometry *input, double usable)
{
    const hbip_tomography_settings *s = options;
    hbip_acquisition a;
    if (hbip_acquisition_read(s, input, &a, NULL) != HBIP_OK)
        return false;
    const hbip_scan_job worst = {.used = *s,
                                 .source.layout = &a,
                                 .plan = {.scan = hbip_scan_of(&a, &s->scan),
                                          .width = widest_grid(s, &a),
                                          .prior.z_weight = 1}};
    const double slices = (double)(a.frames * a.channels * a.slices);
    const double pixels = (double)hbip_pixel_count(input) + slices * (double)(a.size * a.size);
    return sizeof(float) * pixels + fmax(hbip_survey_bytes(&a, s), hbip_one_slab_bytes(&worst)) <=
           usable;
}

static hbip_status plan_channel(const hbip_scan_series *series, size_t channel, hbip_scan_job *job)
{
    const hbip_status status = hbip_series_survey(series, channel, job);
    hbip_ray_source_close(&job->source);
    if (status != HBIP_OK)
        return status;
    if (job->sample_is_dead)
        return hbip_fail(
            series->error, HBIP_INVALID,
            "every ray of the sampled rows is NaN, infinite, or at or below the dark level");
    const hbip_geometry *g = &series->input->geometry;
    const scan_record record = {(int)g->width,    (int)g->height, (int)g->depth,
                                (int)g->channels, (int)g->frames, job->plan.typical};
    hbip_record_fields(series->context, channel, record_key, record_fields, &record);
    return HBIP_OK;
}

/* One thickness serves all channels, so the costliest chooses it. */
static hbip_status plan_series(const hbip_scan_series *series, hbip_budget budget,
                               size_t *thickness)
{
    const hbip_geometry *g = &series->input->geometry;
    if ((g->width | g->height | g->depth | g->channels | g->frames) > INT_MAX)
        return hbip_fail(series->error, HBIP_INVALID,
                         "a scan cannot have an axis of more than %d pixels", INT_MAX);
    hbip_status status =
        hbip_budget_check(budget, hbip_survey_bytes(&series->layout, series->settings),
                          "planning this scan", series->error);
    hbip_scan_job costliest;
    if (status == HBIP_OK)
        status = plan_channel(series, 0, &costliest);
    for (size_t channel = 1; channel < series->layout.channels && status == HBIP_OK; channel++) {
        hbip_scan_job job;
        status = plan_channel(series, channel, &job);
        if (status == HBIP_OK && hbip_one_slab_bytes(&job) > hbip_one_slab_bytes(&costliest))
            costliest = job;
    }
    return status == HBIP_OK ? hbip_choose_thickness(&costliest, budget, thickness) : status;
}

static hbip_status plan(const void *settings, const hbip_source *source, hbip_budget budget,
                        hbip_tiling *tiling, hbip_context *context, hbip_error *error)
{
    hbip_scan_series series = {settings, source, context, .error = error};
    size_t thickness = 0;
    hbip_status status = hbip_series_open(&series);
    if (status == HBIP_OK)
        status = plan_series(&series, budget, &thickness);
    hbip_series_close(&series);
    if (status != HBIP_OK)
        return status;
    const hbip_acquisition *a = &series.layout;
    const int size = (int)a->size;
    *tiling = (hbip_tiling){.field = {[HBIP_Z] = (int)a->slices, [HBIP_Y] = size, [HBIP_X] = size},
                            .size = {[HBIP_Z] = (int)thickness, [HBIP_Y] = size, [HBIP_X] = size},
                            .channels = (int)a->channels,
                            .frames = (int)a->frames,
                            .together = 1};
    if (thickness < a->slices)
        hbip_notice(context, "to fit the memory, the %zu slices are solved %zu at a time",
                    a->slices, thickness);
    return HBIP_OK;
}

static hbip_status refuse_plan(hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID, "the settings hold no valid plan of slabs");
}

static hbip_status load_record(const hbip_context *context, size_t channel, scan_record *record,
                               hbip_error *error)
{
    bool found = false;
    const hbip_status status =
        hbip_saved_fields(context, channel, record_key, record_fields, record, &found);
    return status == HBIP_OK && !found ? refuse_plan(error) : status;
}

static hbip_geometry planned_input(const scan_record *r)
{
    return (hbip_geometry){.width = (size_t)r->width,
                           .height = (size_t)r->height,
                           .depth = (size_t)r->depth,
                           .channels = (size_t)r->channels,
                           .frames = (size_t)r->frames};
}

/* Takes up the plan of a channel. On failure too, close the series. */
static hbip_status resume(hbip_scan_series *series, size_t channel, const scan_record *record,
                          hbip_scan_job *job)
{
    const hbip_status status = hbip_series_open(series);
    *job = hbip_series_job(series, channel);
    return status == HBIP_OK ? hbip_resume_scan(job, series->angles, record->typical) : status;
}

static hbip_status locate(const void *settings, const hbip_tiling *tiling, hbip_tile *tile,
                          hbip_context *context, hbip_error *error)
{
    scan_record record = {0};
    if (load_record(context, tile->write.channel, &record, error) != HBIP_OK)
        return HBIP_INVALID;
    const hbip_source unread = {.geometry = planned_input(&record)};
    hbip_scan_series series = {settings, &unread, context, .error = error};
    hbip_scan_job job;
    hbip_status status = resume(&series, tile->write.channel, &record, &job);
    const size_t size = series.layout.size;
    if (status == HBIP_OK && !(hbip_tiling_fits(tiling, &series.output) && tile->channels == 1 &&
                               tile->write.width == size && tile->write.height == size))
        status = refuse_plan(error);
    if (status == HBIP_OK)
        hbip_locate_slab(&job, tile);
    hbip_series_close(&series);
    return status;
}

static bool is_planned_input(const scan_record *record, const hbip_geometry *g)
{
    const hbip_geometry planned = planned_input(record);
    return g->width == planned.width && g->height == planned.height && g->depth == planned.depth &&
           g->channels == planned.channels && g->frames == planned.frames;
}

static hbip_status stream_tile(const void *settings, const hbip_tile_order *order,
                               hbip_context *context, hbip_error *error)
{
    const hbip_box box = order->tile.write;
    scan_record record = {0};
    if (load_record(context, box.channel, &record, error) != HBIP_OK)
        return HBIP_INVALID;
    if (!is_planned_input(&record, &order->source->geometry))
        return hbip_fail(error, HBIP_INVALID, "the plan is for a scan of another size");
    hbip_scan_series series = {settings, order->source, context, .error = error};
    hbip_scan_job job;
    size_t dead = 0;
    hbip_status status = resume(&series, box.channel, &record, &job);
    if (status == HBIP_OK)
        status = hbip_ray_source_resume(&job.source, &job.used.rays, error);
    if (status == HBIP_OK)
        status = hbip_reconstruct_slab(&job, box, order->sink, &dead);
    hbip_tally(context, box.channel, "dead-rays", dead,
               "rays that are NaN, infinite, at or below the dark level or from defective pixels, "
               "and get no weight");
    hbip_ray_source_close(&job.source);
    hbip_series_close(&series);
    return status;
}

const hbip_tiler hbip_scan_tiler = {runs_whole, plan, .locate = locate, .stream_tile = stream_tile};
