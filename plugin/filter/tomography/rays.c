#include "rays.h"

#include "memory.h"
#include "quantile.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 50000, EDGE_SHARE = 50 };

/* Of the brightest values: an edge of the detector that is this bright sees the open beam. */
static const double bright_air = 0.75;
/* No transmission is typically above this, and no open beam in counts is below it. */
static const double most_transmission = 2;

static hbip_status read_lines(const hbip_ray_source *self, size_t page, size_t first_line,
                              size_t lines, float *pixels, hbip_error *error)
{
    const hbip_box box =
        hbip_page_box(self->layout, self->frame, self->channel, page, first_line, lines);
    return self->input->read(self->input->user, box, pixels, error);
}

/* Pages are read in the order in which they are stored, which a source serves best. */
static hbip_status read_projections(const hbip_ray_source *self, size_t first_row, size_t step,
                                    hbip_sinogram rays, hbip_error *error)
{
    size_t *places = hbip_allocate(rays.views, sizeof *places);
    if (!places)
        return hbip_out_of_memory(error);
    for (size_t i = 0; i < rays.views; i++)
        places[self->views[i]] = i;
    const size_t adjacent = step == 1 ? rays.rows : 1;
    hbip_status status = HBIP_OK;
    for (size_t page = 0; page < rays.views && status == HBIP_OK; page++)
        for (size_t row = 0; row < rays.rows && status == HBIP_OK; row += adjacent)
            status = read_lines(self, page, first_row + row * step, adjacent,
                                hbip_ray_line(rays, places[page], row), error);
    free(places);
    return status;
}

static hbip_status read_sinograms(const hbip_ray_source *self, size_t first_row, size_t step,
                                  hbip_sinogram rays, hbip_error *error)
{
    float *page = hbip_allocate(rays.views * rays.detectors, sizeof *page);
    if (!page)
        return hbip_out_of_memory(error);
    hbip_status status = HBIP_OK;
    for (size_t row = 0; row < rays.rows && status == HBIP_OK; row++) {
        status = read_lines(self, first_row + row * step, 0, rays.views, page, error);
        for (size_t i = 0; i < rays.views && status == HBIP_OK; i++)
            memcpy(hbip_ray_line(rays, i, row), page + self->views[i] * rays.detectors,
                   rays.detectors * sizeof *page);
    }
    free(page);
    return status;
}

hbip_status hbip_read_rays(const hbip_ray_source *self, size_t first_row, size_t step, size_t rows,
                           hbip_sinogram *result, hbip_error *error)
{
    const hbip_acquisition *a = self->layout;
    *result = (hbip_sinogram){NULL, a->views, rows, a->detectors};
    result->values = hbip_allocate(hbip_ray_count(*result), sizeof(float));
    if (!result->values)
        return hbip_out_of_memory(error);
    const hbip_status status = a->sinograms
                                   ? read_sinograms(self, first_row, step, *result, error)
                                   : read_projections(self, first_row, step, *result, error);
    if (status != HBIP_OK)
        return status;
#pragma omp parallel for
    for (size_t line = 0; line < a->views * rows; line++) {
        const size_t row = first_row + line % rows * step;
        float *values = result->values + line * a->detectors;
        const float *dark = self->dark + row * a->detectors;
        const float *beam = self->beam + row * a->detectors;
        for (size_t d = 0; d < a->detectors; d++) {
            const float signal = values[d] - dark[d];
            const float value = self->logarithm ? -logf(signal / beam[d]) : signal;
            values[d] = isfinite(value) && beam[d] > 0 ? value : NAN;
        }
    }
    return HBIP_OK;
}

size_t hbip_sampled_row(size_t rows, size_t index)
{
    const size_t count = hbip_smaller(rows, HBIP_SAMPLED_ROWS);
    const size_t step = rows / count;
    return (rows - 1 - (count - 1) * step) / 2 + index * step;
}

hbip_status hbip_sample_rays(const hbip_ray_source *self, hbip_sinogram *result, hbip_error *error)
{
    const size_t rows = self->layout->rows;
    const size_t first = hbip_sampled_row(rows, 0);
    return hbip_read_rays(self, first, hbip_sampled_row(rows, 1) - first,
                          hbip_smaller(rows, HBIP_SAMPLED_ROWS), result, error);
}

/* Of the finite values of each pixel. Exposures with the input's channels are matched to them. */
static void average_exposures(const hbip_image *image, const hbip_acquisition *a, size_t channel,
                              float *mean)
{
    const hbip_geometry *g = &image->geometry;
    const size_t pixels = a->rows * a->detectors;
    const size_t volume = g->depth * g->height * g->width;
    const size_t total = hbip_pixel_count(g);
    const bool matched = a->channels > 1 && g->channels == a->channels;
#pragma omp parallel for
    for (size_t p = 0; p < pixels; p++) {
        double sum = 0;
        double count = 0;
        for (size_t i = p; i < total; i += pixels)
            if (isfinite(image->pixels[i]) && (!matched || i / volume % g->channels == channel)) {
                sum += image->pixels[i];
                count++;
            }
        mean[p] = count > 0 ? (float)(sum / count) : NAN;
    }
}

/* What the values look like, above the dark. */
typedef struct {
    double low, middle, high, edge; /* The edge is the brighter one. */
    bool whole;
} appearance;

static size_t gather(hbip_sinogram rays, size_t first, size_t width, double *samples)
{
    const size_t total = rays.views * rays.rows * width;
    const size_t taken = hbip_smaller(total, MOST_SAMPLES);
    size_t count = 0;
    for (size_t k = 0; k < taken; k++) {
        const size_t i = k * total / taken;
        const float value = rays.values[i / width * rays.detectors + first + i % width];
        if (!isnan(value))
            samples[count++] = value;
    }
    return count;
}

static appearance describe(hbip_sinogram rays, double *samples)
{
    appearance look = {.whole = true, .edge = -INFINITY};
    size_t count = gather(rays, 0, rays.detectors, samples);
    if (count == 0)
        return look;
    look.middle = hbip_quantile(samples, count, 0.5);
    look.low = hbip_select(samples, count, count / 100);
    look.high = hbip_select(samples, count, count - 1 - count / 50);
    for (size_t i = 0; i < count; i++)
        look.whole = look.whole && samples[i] == floor(samples[i]);
    const size_t width = rays.detectors / EDGE_SHARE + 1;
    for (size_t side = 0; side < 2; side++) {
        count = gather(rays, side * (rays.detectors - width), width, samples);
        if (count > 0)
            look.edge = fmax(look.edge, hbip_quantile(samples, count, 0.5));
    }
    return look;
}

static hbip_status examine(const hbip_ray_source *self, appearance *look, hbip_error *error)
{
    double *samples = hbip_allocate(MOST_SAMPLES, sizeof *samples);
    if (!samples)
        return hbip_out_of_memory(error);
    hbip_sinogram rays;
    const hbip_status status = hbip_sample_rays(self, &rays, error);
    if (status == HBIP_OK)
        *look = describe(rays, samples);
    free(rays.values);
    free(samples);
    return status;
}

/* An object casts a shadow, but adds to line integrals. */
static bool is_shadow(const appearance *look)
{
    return look->low >= 0 && look->edge > (look->low + look->high) / 2 &&
           look->edge >= look->middle * 0.98 && look->edge > bright_air * look->high;
}

static hbip_status choose_input(hbip_ray_settings *s, const appearance *look, hbip_context *context,
                                hbip_error *error)
{
    if (s->input == HBIP_UNSET && (s->flat || !isnan(s->open_beam))) {
        s->input = HBIP_COUNTS;
    } else if (s->input == HBIP_UNSET && is_shadow(look)) {
        if (!look->whole && !s->dark)
            return hbip_fail(error, HBIP_INVALID,
                             "the projections are brightest at their edge (%.4g), like "
                             "transmission or counts and unlike line integrals; set input, or "
                             "give a flat",
                             look->edge);
        s->input = HBIP_COUNTS;
    } else if (s->input == HBIP_UNSET) {
        s->input = HBIP_INTEGRALS;
        if (look->whole && look->high > 0)
            hbip_notice(context, "whole numbers with no bright air beside the object are taken as "
                                 "line integrals; set input if they are counts or emission");
    } else if (s->input == HBIP_INTEGRALS && is_shadow(look)) {
        hbip_notice(context, "the line integrals look like transmission or counts");
    }
    return HBIP_OK;
}

static hbip_status choose_open_beam(hbip_ray_settings *s, const appearance *look,
                                    hbip_context *context, hbip_error *error)
{
    if (!(look->high > 0))
        return hbip_fail(error, HBIP_INVALID, "the projections are not above the dark level");
    if (look->edge < look->middle / 2)
        hbip_notice(context, "the projections are dark at their edges, like line integrals or "
                             "emission; check input");
    if (s->flat || !isnan(s->open_beam))
        return HBIP_OK;
    if (s->input == HBIP_TRANSMISSION && look->high < most_transmission) {
        s->open_beam = 1;
        return HBIP_OK;
    }
    const bool air = look->edge > bright_air * look->high;
    s->open_beam = air ? look->edge : look->high;
    hbip_notice(context, "with no flat, the open beam is taken to be %.5g, from %s", s->open_beam,
                air ? "the air beside the object" : "the brightest rays");
    return HBIP_OK;
}

static void fill(float *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)value;
}

static bool is_attenuated(const hbip_ray_settings *settings)
{
    return settings->input == HBIP_TRANSMISSION || settings->input == HBIP_COUNTS;
}

/* Rays are then the values above the dark. */
static hbip_status load_dark(hbip_ray_source *self, const hbip_ray_settings *settings,
                             hbip_error *error)
{
    const size_t pixels = self->layout->rows * self->layout->detectors;
    self->logarithm = false;
    self->dark = hbip_allocate_zeroed(pixels, sizeof(float));
    self->beam = hbip_allocate(pixels, sizeof(float));
    if (!self->dark || !self->beam)
        return hbip_out_of_memory(error);
    fill(self->beam, pixels, 1);
    if (settings->dark)
        average_exposures(settings->dark, self->layout, self->channel, self->dark);
    return HBIP_OK;
}

/* Rays are then line integrals. */
static void load_beam(hbip_ray_source *self, const hbip_ray_settings *settings)
{
    const size_t pixels = self->layout->rows * self->layout->detectors;
    self->logarithm = is_attenuated(settings);
    if (self->logarithm && settings->flat) {
        average_exposures(settings->flat, self->layout, self->channel, self->beam);
        for (size_t p = 0; p < pixels; p++)
            self->beam[p] -= self->dark[p];
    } else if (self->logarithm) {
        fill(self->beam, pixels, settings->open_beam);
    }
}

hbip_status hbip_ray_source_open(hbip_ray_source *self, hbip_ray_settings *settings,
                                 hbip_context *context, hbip_error *error)
{
    appearance look = {0};
    hbip_status status = load_dark(self, settings, error);
    if (status == HBIP_OK)
        status = examine(self, &look, error);
    if (status == HBIP_OK)
        status = choose_input(settings, &look, context, error);
    if (status == HBIP_OK && is_attenuated(settings))
        status = choose_open_beam(settings, &look, context, error);
    if (status == HBIP_OK)
        load_beam(self, settings);
    return status;
}

hbip_status hbip_ray_source_resume(hbip_ray_source *self, const hbip_ray_settings *settings,
                                   hbip_error *error)
{
    const hbip_status status = load_dark(self, settings, error);
    if (status == HBIP_OK)
        load_beam(self, settings);
    return status;
}

void hbip_ray_source_close(hbip_ray_source *self)
{
    free(self->dark);
    free(self->beam);
}
