#include "convolution.h"

#include "memory.h"
#include "parallel.h"
#include "spectrum.h"
#include "transfer.h"

#include <stdlib.h>

typedef struct {
    hbip_operator base;
    hbip_window field, grid; /* In the volume that is transformed. */
    hbip_spectrum spectrum;
    hbip_transfer transfer;
} convolution;

/* One pass over the planes of a window. */
typedef struct {
    const hbip_spectrum *spectrum;
    const hbip_window *window;
    const float *from;
    float *to;
    hbip_output_mode mode;
    hbip_rewrite rewrite;
} plane_pass;

static hbip_range planes_of(const hbip_window *window)
{
    return (hbip_range){window->corner.z, window->inner.z};
}

static hbip_range rows_of(const hbip_window *window)
{
    return (hbip_range){window->corner.y, window->inner.y};
}

static void clear_margins(const hbip_window *w, float *row)
{
    const size_t end = w->corner.x + w->inner.x;
    memset(row, 0, w->corner.x * sizeof *row);
    memset(row + end, 0, (w->outer.x - end) * sizeof *row);
}

static void load_plane(void *context, size_t z, int thread, double *sums)
{
    (void)sums;
    const plane_pass *pass = context;
    const hbip_window *w = pass->window;
    float *row = hbip_spectrum_row(pass->spectrum, thread);
    clear_margins(w, row);
    for (size_t y = 0; y < w->inner.y; y++) {
        memcpy(row + w->corner.x, pass->from + hbip_index(w->inner, z, y, 0),
               w->inner.x * sizeof *row);
        hbip_spectrum_put_row(pass->spectrum, w->corner.z + z, w->corner.y + y, thread);
    }
    hbip_spectrum_close_plane(pass->spectrum, w->corner.z + z, rows_of(w));
}

static void store_plane(void *context, size_t z, int thread, double *sums)
{
    (void)sums;
    const plane_pass *pass = context;
    const hbip_window *w = pass->window;
    const float *row = hbip_spectrum_row(pass->spectrum, thread) + w->corner.x;
    hbip_spectrum_open_plane(pass->spectrum, w->corner.z + z);
    for (size_t y = 0; y < w->inner.y; y++) {
        hbip_spectrum_take_row(pass->spectrum, w->corner.z + z, w->corner.y + y, thread);
        hbip_deliver(w->inner.x, row, pass->mode, pass->to + hbip_index(w->inner, z, y, 0));
    }
}

/* Each row of the image is rewritten and transformed again while it is in the cache. */
static void rewrite_plane(void *context, size_t z, int thread, double *sums)
{
    const plane_pass *pass = context;
    const hbip_window *w = pass->window;
    float *row = hbip_spectrum_row(pass->spectrum, thread);
    hbip_spectrum_open_plane(pass->spectrum, w->corner.z + z);
    for (size_t y = 0; y < w->inner.y; y++) {
        hbip_spectrum_take_row(pass->spectrum, w->corner.z + z, w->corner.y + y, thread);
        sums[0] += hbip_rewrite_run(pass->rewrite, row + w->corner.x, hbip_index(w->inner, z, y, 0),
                                    w->inner.x);
        clear_margins(w, row);
        hbip_spectrum_put_row(pass->spectrum, w->corner.z + z, w->corner.y + y, thread);
    }
    hbip_spectrum_close_plane(pass->spectrum, w->corner.z + z, rows_of(w));
}

static double for_planes(const convolution *c, const hbip_window *window, hbip_task *task,
                         plane_pass pass)
{
    pass.spectrum = &c->spectrum;
    pass.window = window;
    double sum = 0;
    hbip_for_tasks(window->inner.z, c->spectrum.threads, task, &pass, 1, &sum);
    return sum;
}

/* A NULL `wanted` only lets the task see the transform. */
static void filter(const convolution *c, const hbip_window *given, hbip_frequency_task *task,
                   const hbip_window *wanted)
{
    hbip_spectrum_filter(&c->spectrum,
                         &(hbip_filtering){planes_of(given), 0, task, &c->transfer,
                                           wanted ? planes_of(wanted) : (hbip_range){0}});
}

static void blur(const convolution *c, const float *specimen)
{
    for_planes(c, &c->grid, load_plane, (plane_pass){.from = specimen});
    filter(c, &c->grid, hbip_transfer_blur, &c->field);
}

static void spread_back(const convolution *c, hbip_output_mode mode, float *specimen)
{
    filter(c, &c->field, hbip_transfer_correlate, &c->grid);
    for_planes(c, &c->grid, store_plane, (plane_pass){.to = specimen, .mode = mode});
}

static hbip_status forward(hbip_operator *self, const real *input, real *output, hbip_error *error)
{
    (void)error;
    const convolution *c = (convolution *)self;
    blur(c, input);
    for_planes(c, &c->field, store_plane, (plane_pass){.to = output, .mode = HBIP_REPLACE});
    return HBIP_OK;
}

static hbip_status adjoint(hbip_operator *self, const real *output, real *input, hbip_error *error)
{
    (void)error;
    const convolution *c = (convolution *)self;
    for_planes(c, &c->field, load_plane, (plane_pass){.from = output});
    spread_back(c, HBIP_REPLACE, input);
    return HBIP_OK;
}

static hbip_status stream(hbip_operator *self, const real *input, hbip_rewrite rewrite,
                          hbip_output_mode mode, real *result, double *sum, hbip_error *error)
{
    (void)error;
    const convolution *c = (convolution *)self;
    blur(c, input);
    *sum = for_planes(c, &c->field, rewrite_plane, (plane_pass){.rewrite = rewrite});
    spread_back(c, mode, result);
    return HBIP_OK;
}

static hbip_status set_preconditioner(hbip_operator *self, const real *response, hbip_error *error)
{
    convolution *c = (convolution *)self;
    hbip_transfer *transfer = &c->transfer;
    if (!transfer->inverse)
        transfer->inverse =
            hbip_allocate(hbip_spectrum_frequencies(&c->spectrum), sizeof(hbip_brief));
    if (!transfer->inverse)
        return hbip_out_of_memory(error);
    for_planes(c, &c->grid, load_plane, (plane_pass){.from = response});
    filter(c, &c->grid, hbip_transfer_keep_inverse, NULL);
    return HBIP_OK;
}

static void precondition(hbip_operator *self, real *vector)
{
    const convolution *c = (convolution *)self;
    for_planes(c, &c->grid, load_plane, (plane_pass){.from = vector});
    filter(c, &c->grid, hbip_transfer_invert, &c->grid);
    for_planes(c, &c->grid, store_plane, (plane_pass){.to = vector, .mode = HBIP_REPLACE});
}

static void destroy(hbip_operator *self)
{
    convolution *c = (convolution *)self;
    hbip_spectrum_destroy(&c->spectrum);
    free(c->transfer.re);
    free(c->transfer.im);
    free(c->transfer.inverse);
    free(c);
}

/* The offset from the PSF's centre that lands first on `position` of a cyclic axis. */
static size_t first_tap(size_t position, size_t taps, size_t length)
{
    return (position + taps / 2) % length;
}

/* Adds a row of the PSF with its centre at the origin. Each wrap changes the sign. */
static void wrap_taps(size_t taps, const float *from, size_t length, float *row)
{
    size_t at = 2 * length - taps / 2 % (2 * length);
    for (size_t i = 0; i < taps; i++, at++)
        row[at % length] += at / length % 2 ? -from[i] : from[i];
}

/* Loads the PSF with its centre at the origin of each plane, wrapped around the grid. */
static void load_psf_plane(void *context, size_t z, int thread, double *sums)
{
    (void)sums;
    const plane_pass *pass = context;
    const hbip_shape grid = pass->window->outer;
    const hbip_shape psf = pass->window->inner;
    float *row = hbip_spectrum_row(pass->spectrum, thread);
    for (size_t y = 0; y < grid.y; y++) {
        memset(row, 0, grid.x * sizeof *row);
        for (size_t k = z; k < psf.z; k += grid.z)
            for (size_t j = first_tap(y, psf.y, grid.y); j < psf.y; j += grid.y)
                wrap_taps(psf.x, pass->from + hbip_index(psf, k, j, 0), grid.x, row);
        hbip_spectrum_put_row(pass->spectrum, z, y, thread);
    }
    hbip_spectrum_close_plane(pass->spectrum, z, (hbip_range){0, grid.y});
}

static bool has_point_symmetry(const float *psf, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        if (fabsf(psf[i] - psf[count - 1 - i]) > 4 * FLT_EPSILON * fabsf(psf[i]))
            return false;
    return true;
}

static hbip_status transform_psf(convolution *c, const float *psf, hbip_shape shape,
                                 hbip_error *error)
{
    const size_t size = hbip_spectrum_frequencies(&c->spectrum);
    const bool symmetric = has_point_symmetry(psf, hbip_voxels(shape));
    c->transfer.gain = (float)hbip_spectrum_gain(&c->spectrum);
    c->transfer.re = hbip_allocate(size, sizeof(float));
    c->transfer.im = symmetric ? NULL : hbip_allocate(size, sizeof(float));
    if (!c->transfer.re || (!symmetric && !c->transfer.im))
        return hbip_out_of_memory(error);
    const hbip_window kernel = {.outer = c->grid.outer, .inner = shape};
    plane_pass pass = {.spectrum = &c->spectrum, .window = &kernel, .from = psf};
    const hbip_range planes = {0, hbip_smaller(shape.z, kernel.outer.z)};
    hbip_for_tasks(planes.count, c->spectrum.threads, load_psf_plane, &pass, 0, NULL);
    hbip_spectrum_filter(
        &c->spectrum,
        &(hbip_filtering){
            planes, shape.z / 2 % kernel.outer.z, hbip_transfer_keep, &c->transfer, {0}});
    return HBIP_OK;
}

/* A single plane is treated as a stack of rows, which gives the threads something to share. */
static hbip_shape stand_up(hbip_shape shape, bool flat)
{
    return flat ? (hbip_shape){{shape.y, shape.z, shape.x}} : shape;
}

/* Long enough that no light wraps around into the field. */
static hbip_shape transform_shape(const hbip_window *window, hbip_shape psf)
{
    hbip_shape shape;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        const size_t grid = window->outer.along[axis];
        const size_t corner = window->corner.along[axis];
        const size_t span = hbip_larger(corner + window->inner.along[axis], grid - corner);
        const size_t least = hbip_larger(grid, span + psf.along[axis] / 2);
        shape.along[axis] = axis == HBIP_X ? hbip_row_fft_size(least) : hbip_axis_fft_size(least);
    }
    return shape;
}

/* The planes that hold the grid or the PSF. */
static size_t stored_planes(hbip_shape grid, hbip_shape psf, hbip_shape period)
{
    return hbip_larger(grid.z, hbip_smaller(psf.z, period.z));
}

static hbip_status create(hbip_window window, hbip_shape period, const float *psf,
                          hbip_shape psf_shape, hbip_operator **result, hbip_error *error)
{
    static const hbip_operator_slots slots = {
        forward, adjoint, stream, destroy, set_preconditioner, precondition};
    convolution *c = calloc(1, sizeof *c);
    if (!c)
        return hbip_out_of_memory(error);
    c->base = (hbip_operator){
        .slots = &slots, .grid = window.outer, .sites = hbip_voxels(window.inner), .bands = 1};
    const bool flat = window.outer.z == 1 && psf_shape.z == 1;
    const hbip_shape whole = stand_up(period, flat);
    c->field = (hbip_window){whole, stand_up(window.corner, flat), stand_up(window.inner, flat)};
    c->grid = (hbip_window){.outer = whole, .inner = stand_up(window.outer, flat)};

    const hbip_shape kernel = stand_up(psf_shape, flat);
    hbip_status status = hbip_spectrum_create(&c->spectrum, whole,
                                              stored_planes(c->grid.inner, kernel, whole), error);
    if (status == HBIP_OK)
        status = transform_psf(c, psf, kernel, error);
    if (status != HBIP_OK) {
        destroy(&c->base);
        return status;
    }
    *result = &c->base;
    return HBIP_OK;
}

hbip_status hbip_convolution_create(hbip_window window, const float *psf, hbip_shape psf_shape,
                                    hbip_operator **result, hbip_error *error)
{
    return create(window, transform_shape(&window, psf_shape), psf, psf_shape, result, error);
}

hbip_status hbip_cyclic_convolution_create(hbip_shape grid, const float *psf, hbip_shape psf_shape,
                                           hbip_operator **result, hbip_error *error)
{
    const hbip_window window = hbip_whole_window(grid);
    const hbip_shape period = transform_shape(&window, (hbip_shape){{1, 1, 1}});
    return create(window, period, psf, psf_shape, result, error);
}

double hbip_convolution_bytes(hbip_window window, hbip_shape psf_shape)
{
    const bool flat = window.outer.z == 1 && psf_shape.z == 1;
    const hbip_shape period = stand_up(transform_shape(&window, psf_shape), flat);
    const hbip_spectrum s = hbip_spectrum_layout(
        period, stored_planes(stand_up(window.outer, flat), stand_up(psf_shape, flat), period));
    const size_t transfer = 2 * sizeof(float) + sizeof(hbip_brief);
    return (double)(s.planes * s.plane_size * sizeof *s.values) +
           (double)(hbip_spectrum_frequencies(&s) * transfer);
}
