#include "spectrum.h"

#include "fft.h"
#include "memory.h"
#include "parallel.h"
#include "real.h"

#include <stdlib.h>

/* In complex values. A strip is whole cache lines wide; a column fits the first-level cache. */
enum { STRIP = 8, COLUMN_VALUES = 2560, WIDEST_COLUMN = 64 };

static bool make_plans(hbip_spectrum *s)
{
    hbip_fft_lock();
    const bool planned =
        hbip_row_fft_create(&s->along_x, s->shape.x, s->row_scratch, s->values) &&
        hbip_axis_fft_create(&s->along_y, s->shape.y, s->pitch, STRIP, s->values) &&
        hbip_axis_fft_create(&s->along_z, s->shape.z, s->width, s->width, s->column_scratch);
    hbip_fft_unlock();
    return planned;
}

hbip_spectrum hbip_spectrum_layout(hbip_shape shape, size_t planes)
{
    hbip_spectrum layout = {.shape = shape, .planes = planes}, *s = &layout;
    /* An odd number of cache lines keeps the rows of a strip out of each other's cache sets. */
    s->pitch = (hbip_round_up(shape.x / 2, STRIP) / STRIP | 1) * STRIP;
    s->width = hbip_smaller(hbip_round_up(COLUMN_VALUES / shape.z + 1, STRIP), WIDEST_COLUMN);
    s->columns = (shape.y * s->pitch + s->width - 1) / s->width | 1;
    s->plane_size = s->columns * s->width;
    s->row_size = hbip_scratch_stride(hbip_row_fft_scratch(shape.x), sizeof(float));
    s->column_size = hbip_scratch_stride(shape.z * s->width, sizeof(fftwf_complex));
    return layout;
}

hbip_status hbip_spectrum_create(hbip_spectrum *spectrum, hbip_shape shape, size_t planes,
                                 hbip_error *error)
{
    hbip_spectrum *s = spectrum;
    *s = hbip_spectrum_layout(shape, planes);
    s->threads = hbip_threads();
    const size_t threads = (size_t)s->threads;
    s->values = hbip_allocate(planes * s->plane_size, sizeof *s->values);
    s->column_scratch = hbip_allocate(threads * s->column_size, sizeof *s->column_scratch);
    s->row_scratch = hbip_allocate(threads * s->row_size, sizeof *s->row_scratch);
    if (!s->values || !s->column_scratch || !s->row_scratch || !make_plans(s))
        return hbip_out_of_memory(error);
    hbip_clear(s->values, planes * s->plane_size * sizeof *s->values);
    return HBIP_OK;
}

void hbip_spectrum_destroy(hbip_spectrum *spectrum)
{
    hbip_fft_lock();
    hbip_row_fft_destroy(&spectrum->along_x);
    hbip_axis_fft_destroy(&spectrum->along_y);
    hbip_axis_fft_destroy(&spectrum->along_z);
    hbip_fft_unlock();
    free(spectrum->values);
    free(spectrum->column_scratch);
    free(spectrum->row_scratch);
}

float *hbip_spectrum_row(const hbip_spectrum *spectrum, int thread)
{
    return spectrum->row_scratch + (size_t)thread * spectrum->row_size;
}

static fftwf_complex *stored_row(const hbip_spectrum *s, size_t z, size_t y)
{
    return s->values + z * s->plane_size + s->along_y.slot[y] * s->pitch;
}

void hbip_spectrum_put_row(const hbip_spectrum *spectrum, size_t z, size_t y, int thread)
{
    hbip_row_fft_forward(&spectrum->along_x, hbip_spectrum_row(spectrum, thread),
                         stored_row(spectrum, z, y));
}

void hbip_spectrum_take_row(const hbip_spectrum *spectrum, size_t z, size_t y, int thread)
{
    hbip_row_fft_backward(&spectrum->along_x, stored_row(spectrum, z, y),
                          hbip_spectrum_row(spectrum, thread));
}

static void transform_strips(const hbip_spectrum *s, size_t z, fftwf_plan plan)
{
    if (s->shape.y == 1)
        return;
    fftwf_complex *plane = s->values + z * s->plane_size;
    for (size_t x = 0; x < s->shape.x / 2; x += STRIP)
        fftwf_execute_dft(plan, plane + x, plane + x);
}

static bool contains(hbip_range range, size_t index)
{
    return index >= range.first && index < range.first + range.count;
}

void hbip_spectrum_close_plane(const hbip_spectrum *spectrum, size_t z, hbip_range rows)
{
    for (size_t y = 0; y < spectrum->shape.y; y++)
        if (!contains(rows, y))
            memset(stored_row(spectrum, z, y), 0, spectrum->pitch * sizeof(fftwf_complex));
    transform_strips(spectrum, z, spectrum->along_y.forward);
}

void hbip_spectrum_open_plane(const hbip_spectrum *spectrum, size_t z)
{
    /* Strips cross the plane against the order that the hardware prefetches in. */
    const fftwf_complex *plane = (const fftwf_complex *)spectrum->values + z * spectrum->plane_size;
    for (size_t i = 0; i < spectrum->plane_size; i += STRIP)
        __builtin_prefetch(plane + i, 1, 2);
    transform_strips(spectrum, z, spectrum->along_y.backward);
}

typedef struct {
    const hbip_spectrum *spectrum;
    const hbip_filtering *filtering;
} column_pass;

HBIP_KERNEL static void gather_column(const hbip_spectrum *s, size_t column,
                                      const hbip_filtering *filtering, fftwf_complex *lines)
{
    const size_t ahead = column + 1 < s->columns ? s->width : 0;
    size_t plane = filtering->origin;
    for (size_t z = 0; z < s->shape.z; z++, plane = plane + 1 < s->shape.z ? plane + 1 : 0) {
        fftwf_complex *to = lines + s->along_z.slot[z] * s->width;
        if (!contains(filtering->given, plane)) {
            for (size_t i = 0; i < s->width; i += STRIP)
                memset(to + i, 0, STRIP * sizeof *to);
            continue;
        }
        fftwf_complex *from = s->values + plane * s->plane_size + column * s->width;
        for (size_t i = 0; i < s->width; i += STRIP) {
            __builtin_prefetch(from + ahead + i, 1, 2);
            memcpy(to + i, from + i, STRIP * sizeof *to);
        }
    }
}

HBIP_KERNEL static void scatter_column(const hbip_spectrum *s, size_t column, hbip_range wanted,
                                       fftwf_complex *lines)
{
    for (size_t z = wanted.first; z < wanted.first + wanted.count; z++) {
        fftwf_complex *from = lines + s->along_z.slot[z] * s->width;
        fftwf_complex *to = s->values + z * s->plane_size + column * s->width;
        for (size_t i = 0; i < s->width; i += STRIP)
            memcpy(to + i, from + i, STRIP * sizeof *to);
    }
}

static void filter_column(void *context, size_t column, int thread, double *sums)
{
    (void)sums;
    const column_pass *pass = context;
    const hbip_spectrum *s = pass->spectrum;
    const hbip_filtering *f = pass->filtering;
    const size_t count = s->shape.z * s->width;
    fftwf_complex *lines = s->column_scratch + (size_t)thread * s->column_size;
    gather_column(s, column, f, lines);
    fftwf_execute_dft(s->along_z.forward, lines, lines);
    f->task(f->context, column * count, count, *lines);
    if (f->wanted.count == 0)
        return;
    fftwf_execute_dft(s->along_z.backward, lines, lines);
    scatter_column(s, column, f->wanted, lines);
}

void hbip_spectrum_filter(const hbip_spectrum *spectrum, const hbip_filtering *filtering)
{
    column_pass pass = {spectrum, filtering};
    hbip_for_tasks(spectrum->columns, spectrum->threads, filter_column, &pass, 0, NULL);
}
