/* The gallery. Its solves see all the region's data, share one start and stop as a real run does,
   so that their pictures, iterations and times can be compared. */
#include "likeness.h"
#include "memory.h"
#include "restore/start.h"
#include "restore/theta.h"
#include "study.h"

#include <omp.h>
#include <stdlib.h>

/* More would shrink the pixels out of sight. */
static const hbip_shape most_shown = {{64, 192, 192}};
/* How far the weaker and the stronger portrait are from the chosen lambda. */
enum { CONTRAST_ROWS = 3 };

/* Of `count` successive parts with that shape, the one with most contrast. */
static size_t busiest(const float *values, size_t count, hbip_shape part)
{
    size_t best = count / 2;
    double most = 0;
    /* The rim is poorly determined, and stands for little. */
    for (size_t i = count / 4; i < count - count / 4; i++) {
        const double contrast =
            hbip_summarise((hbip_volume){values + i * hbip_voxels(part), part}).deviation;
        best = contrast > most ? i : best;
        most = fmax(most, contrast);
    }
    return best;
}

static void choose_sections(hbip_volume crop, hbip_findings *f)
{
    const hbip_shape all = crop.shape;
    f->cut.z = busiest(crop.values, all.z, (hbip_shape){{1, all.y, all.x}});
    f->cut.y = busiest(crop.values + f->cut.z * all.y * all.x, all.y, (hbip_shape){{1, 1, all.x}});
    f->cut.x = all.x / 2;
    f->shown.outer = all;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t size = hbip_smaller(all.along[axis], most_shown.along[axis]);
        const size_t centred = f->cut.along[axis] - hbip_smaller(f->cut.along[axis], size / 2);
        f->shown.inner.along[axis] = size;
        f->shown.corner.along[axis] = hbip_smaller(centred, all.along[axis] - size);
    }
}

/* offset + gain * values, where `field` places the region in them. NULL without memory. */
static float *view_of(const hbip_findings *f, const float *values, hbip_window field, double gain,
                      double offset)
{
    const hbip_shape size = f->shown.inner, corner = f->shown.corner;
    float *view = hbip_allocate(hbip_view_size(size), sizeof *view);
    for (size_t row = 0; view && row < hbip_view_size(size) / size.x; row++) {
        const size_t start = row < size.y
                                 ? hbip_window_row(&field, f->cut.z, corner.y + row)
                                 : hbip_window_row(&field, corner.z + row - size.y, f->cut.y);
        for (size_t x = 0; x < size.x; x++)
            view[row * size.x + x] = (float)(offset + gain * values[start + corner.x + x]);
    }
    return view;
}

static float *plain_view(const hbip_findings *f, const float *values)
{
    return view_of(f, values, hbip_whole_window(f->region.inner), 1, 0);
}

/* Turns A u into the residual over the noise, and returns its root mean square. */
static double standardise(const hbip_data_term *data, hbip_shape shape, float *values)
{
    for (size_t i = 0; i < hbip_voxels(shape); i++) {
        const double mean = values[i] + (data->background ? data->background[i] : 0);
        const double variance = data->likelihood == HBIP_GAUSSIAN ? 1 : fmax(mean, 0) + data->shift;
        values[i] =
            (float)(((data->values[i] - data->offset) / data->unit - mean) / sqrt(variance));
    }
    const hbip_summary summary = hbip_summarise((hbip_volume){values, shape});
    return hypot(summary.mean, summary.deviation);
}

static hbip_status add_residual(const hbip_study *study, const hbip_restoration *solved,
                                hbip_portrait *portrait)
{
    hbip_operator *model = solved->problem.model;
    float *values = hbip_allocate(model->sites, sizeof *values);
    const hbip_status status = values
                                   ? model->slots->forward(model, solved->u, values, study->error)
                                   : hbip_out_of_memory(study->error);
    if (status == HBIP_OK) {
        portrait->residual_rms = standardise(&solved->problem.data, study->crop.shape, values);
        portrait->residual = plain_view(study->findings, values);
    }
    free(values);
    return status;
}

/* Where a voxel has several variances, it shows their mean. */
static hbip_status add_theta(const hbip_study *study, const hbip_restoration *solved,
                             hbip_portrait *portrait)
{
    const hbip_shape shape = study->crop.shape;
    hbip_image theta = {0};
    const hbip_theta_target target = {
        .image = &theta,
        .geometry = {
            .width = shape.x, .height = shape.y, .depth = shape.z, .channels = 1, .frames = 1}};
    const hbip_status status =
        hbip_theta_store(&target, &solved->problem, solved->u, &solved->window, study->error);
    if (status == HBIP_OK) {
        const size_t count = hbip_voxels(shape), maps = theta.geometry.channels;
        for (size_t i = count; i < maps * count; i++)
            theta.pixels[i % count] += theta.pixels[i];
        portrait->theta = plain_view(study->findings, theta.pixels);
        const double unit = (double)maps * solved->problem.penalty.eta;
        for (size_t i = 0; portrait->theta && i < hbip_view_size(study->findings->shown.inner); i++)
            portrait->theta[i] = (float)log10(portrait->theta[i] / unit);
    }
    hbip_image_release(&theta);
    return status;
}

/* Brings the reference to the grey scale of the chosen restoration. */
static hbip_status add_reference(const hbip_study *study, const hbip_restoration *solved)
{
    const hbip_data_term *data = &solved->problem.data;
    const hbip_likeness line = hbip_compare(&solved->window, solved->u, study->reference);
    const double gain = data->unit / line.gain;
    hbip_findings *f = study->findings;
    f->reference = view_of(f, study->reference, hbip_whole_window(study->crop.shape), gain,
                           data->offset - gain * line.offset);
    return f->reference ? HBIP_OK : hbip_out_of_memory(study->error);
}

static hbip_status depict(const hbip_study *study, const hbip_restoration *solved, int index)
{
    hbip_findings *f = study->findings;
    hbip_portrait *portrait = &f->portraits[index];
    const hbip_data_term *data = &solved->problem.data;
    portrait->image = view_of(f, solved->u, solved->window, data->unit, data->offset);
    hbip_status status = add_residual(study, solved, portrait);
    if (status == HBIP_OK)
        status = add_theta(study, solved, portrait);
    if (status == HBIP_OK && !(portrait->image && portrait->residual && portrait->theta))
        status = hbip_out_of_memory(study->error);
    if (status == HBIP_OK && study->reference && index == f->chosen.column)
        status = add_reference(study, solved);
    return status;
}

typedef struct {
    const hbip_study *study;
    hbip_restoration restoration;
    float *start;
    int index; /* Of the portrait that is being taken. */
} studio;

static bool report(void *context, double fraction)
{
    const studio *s = context;
    const double done = (s->index + fraction) / HBIP_PORTRAITS;
    return hbip_study_report(s->study, HBIP_MAP_SHARE + (1 - HBIP_MAP_SHARE) * done);
}

static hbip_status take(studio *s, hbip_cell cell)
{
    hbip_findings *f = s->study->findings;
    hbip_restoration *r = &s->restoration;
    r->problem.penalty.eta = f->map.eta[cell.column];
    r->problem.penalty.lambda = f->map.lambda[cell.row];
    memcpy(r->u, s->start, hbip_voxels(r->window.outer) * sizeof *r->u);
    hbip_control control = s->study->final;
    control.monitor = (hbip_monitor){report, s};
    const double began = omp_get_wtime();
    hbip_outcome outcome = {0};
    const hbip_status status = hbip_restoration_solve(r, 0, &control, &outcome, s->study->error);
    f->portraits[s->index] = (hbip_portrait){.cell = cell,
                                             .iterations = outcome.iterations,
                                             .converged = outcome.stop == HBIP_CONVERGED,
                                             .seconds = omp_get_wtime() - began};
    return status == HBIP_OK ? depict(s->study, r, s->index) : status;
}

/* The start is that of the first guesses, so that it does not favour the chosen values. */
static hbip_status set_up(studio *s)
{
    const hbip_study *study = s->study;
    hbip_status status =
        hbip_restoration_create(&s->restoration, study->plan, study->crop, study->error);
    if (status == HBIP_OK)
        status = hbip_start(&s->restoration, study->plan, (hbip_monitor){0}, study->error);
    if (status != HBIP_OK)
        return status;
    const size_t count = hbip_voxels(s->restoration.window.outer);
    s->start = hbip_allocate(count, sizeof *s->start);
    if (!s->start)
        return hbip_out_of_memory(study->error);
    memcpy(s->start, s->restoration.u, count * sizeof *s->start);
    return HBIP_OK;
}

/* False if the sweep has no such portrait. */
static bool find_cell(const hbip_findings *f, int index, hbip_cell *cell)
{
    const hbip_score_map *map = &f->map;
    if (index < HBIP_ETAS) {
        *cell = hbip_best_in_column(map, map->judges - 1, index);
        return index >= map->first_column && index <= map->last_column;
    }
    *cell = f->chosen;
    cell->row += index == HBIP_WEAKER ? -CONTRAST_ROWS : CONTRAST_ROWS;
    return !map->holds_lambda && cell->row >= 0 && cell->row < HBIP_LAMBDAS;
}

hbip_status hbip_take_portraits(const hbip_study *study)
{
    hbip_findings *f = study->findings;
    choose_sections(study->crop, f);
    f->input = plain_view(f, study->crop.values);
    studio s = {.study = study};
    hbip_status status = f->input ? set_up(&s) : hbip_out_of_memory(study->error);
    for (hbip_cell cell; status == HBIP_OK && s.index < HBIP_PORTRAITS; s.index++)
        if (find_cell(f, s.index, &cell))
            status = take(&s, cell);
    hbip_restoration_release(&s.restoration);
    free(s.start);
    return status;
}
