#include "spectrum.h"

#include "fft.h"
#include "memory.h"
#include "psf_internal.h"

#include <fftw3.h>
#include <stdlib.h>

enum {
    FEWEST_PLANES = 8,
    MOST_PLANES = 2 * (HBIP_SPECTRUM_ROWS - 1),
    STACK_SIDE = 192,
    PLANE_SIDE = 768,
    RINGS_PER_CYCLE = 96,
    PLACES_PER_AXIS = 7,
    PROBES_PER_AXIS = 24,
    FEWEST_AXIS_RINGS = 9
};

/* In cycles per pixel, and the factor by which power stands out. */
static const double stripe_frequency = 0.35, above_stripes = 2;

typedef struct {
    const float *values; /* Its first voxel. */
    hbip_shape image, shape;
    double mean, deviation;
} crop;

static float value_at(const crop *c, size_t z, size_t y, size_t x)
{
    return c->values[hbip_index(c->image, z, y, x)];
}

static double hann(size_t i, size_t length)
{
    return hbip_psf_square(sin(M_PI * ((double)i + 0.5) / (double)length));
}

/* Sets the mean and the deviation from a lattice of probes, weighted as the window will be. */
static void probe(crop *c)
{
    hbip_shape lattice;
    double window[HBIP_AXES][PROBES_PER_AXIS];
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        lattice.along[axis] = hbip_smaller(c->shape.along[axis], PROBES_PER_AXIS);
        for (size_t i = 0; i < lattice.along[axis]; i++)
            window[axis][i] = hann(i, lattice.along[axis]);
    }
    double total = 0, mean = 0, squares = 0;
    for (size_t z = 0; z < lattice.z; z++)
        for (size_t y = 0; y < lattice.y; y++)
            for (size_t x = 0; x < lattice.x; x++) {
                double value = value_at(c, z * c->shape.z / lattice.z, y * c->shape.y / lattice.y,
                                        x * c->shape.x / lattice.x);
                if (!isfinite(value))
                    continue;
                double weight = window[HBIP_Z][z] * window[HBIP_Y][y] * window[HBIP_X][x];
                double surprise = value - mean;
                total += weight;
                mean += surprise * (weight / total);
                squares += weight * surprise * (value - mean);
            }
    c->mean = mean;
    c->deviation = sqrt(fmax(squares, 0) / (double)hbip_voxels(lattice));
}

static crop choose_crop(const float *values, hbip_shape image)
{
    size_t side = image.z < FEWEST_PLANES ? PLANE_SIDE : STACK_SIDE;
    hbip_shape shape = {{image.z < FEWEST_PLANES ? 1 : hbip_smaller(image.z, MOST_PLANES),
                         hbip_smaller(image.y, side), hbip_smaller(image.x, side)}};
    hbip_shape places;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        size_t room = image.along[axis] - shape.along[axis];
        size_t half_overlapping = 1 + (2 * room + shape.along[axis] - 1) / shape.along[axis];
        places.along[axis] =
            hbip_smaller(hbip_smaller(half_overlapping | 1, room + 1), PLACES_PER_AXIS);
    }
    crop best = {.deviation = -1};
    for (size_t i = 0; i < hbip_voxels(places); i++) {
        hbip_shape at = hbip_psf_position(places, i);
        for (int axis = 0; axis < HBIP_AXES; axis++)
            at.along[axis] = at.along[axis] * (image.along[axis] - shape.along[axis]) /
                             hbip_larger(places.along[axis] - 1, 1);
        crop here = {values + hbip_index(image, at.z, at.y, at.x), image, shape, 0, 0};
        probe(&here);
        if (here.deviation > best.deviation)
            best = here;
    }
    return best;
}

/* Bridges gaps with straight lines, since a hole's edge would pass for sharp detail. */
static void bridge_gaps(float *line, size_t length, size_t stride)
{
    for (size_t start = 0; start < length; start++) {
        size_t end = start;
        while (end < length && !isfinite(line[end * stride]))
            end++;
        if (end - start == length)
            return;
        if (end == start)
            continue;
        float before = line[(start > 0 ? start - 1 : end) * stride];
        float after = end < length ? line[end * stride] : before;
        for (size_t i = start; i < end; i++)
            line[i * stride] =
                before + (after - before) * (float)(i - start + 1) / (float)(end - start + 1);
        start = end;
    }
}

static void bridge_plane(float *plane, hbip_shape shape, size_t row)
{
    if (hbip_find_extremes(plane, shape.y * row).finite == shape.y * row)
        return;
    for (size_t y = 0; y < shape.y; y++)
        bridge_gaps(plane + y * row, shape.x, 1);
    for (size_t x = 0; x < shape.x; x++)
        bridge_gaps(plane + x, shape.y, row);
}

/* Writes the standardised, windowed crop into the corner of the zeroed volume. */
static void load(const crop *c, float *volume, hbip_shape padded)
{
    double across[PLANE_SIDE], scale = c->deviation > 0 ? 1 / c->deviation : 0;
    for (size_t x = 0; x < c->shape.x; x++)
        across[x] = hann(x, c->shape.x);
    for (size_t z = 0; z < c->shape.z; z++) {
        float *plane = volume + hbip_index(padded, z, 0, 0);
        for (size_t y = 0; y < c->shape.y; y++)
            for (size_t x = 0; x < c->shape.x; x++)
                plane[y * padded.x + x] = (float)((value_at(c, z, y, x) - c->mean) * scale);
        bridge_plane(plane, c->shape, padded.x);
        for (size_t y = 0; y < c->shape.y; y++) {
            double weight = hann(z, c->shape.z) * hann(y, c->shape.y);
            float *row = plane + y * padded.x;
            for (size_t x = 0; x < c->shape.x; x++)
                row[x] = isfinite(row[x]) ? (float)(row[x] * weight * across[x]) : 0;
        }
    }
}

/* Sums of power. The axes are kept apart, as they hold the stripes of cameras and scanners. */
enum { OFF_AXES, ON_X_AXIS, ON_Y_AXIS, PARTS };
typedef hbip_spectrum_cell ring_sums[HBIP_SPECTRUM_RINGS][HBIP_SPECTRUM_ROWS];

static void sum_rings(const float *transform, hbip_shape padded, double tallness, double ring_width,
                      ring_sums *parts)
{
    const size_t columns = padded.x / 2, width = padded.x - 2;
    for (size_t y = 0; y < padded.y; y++)
        for (size_t x = 0; x < columns; x++) {
            const size_t height = hbip_smaller(y, padded.y - y);
            const double fy = (double)height / (double)padded.y / tallness,
                         fx = (double)x / (double)width;
            const size_t ring = (size_t)(sqrt(fy * fy + fx * fx) / ring_width + 0.5);
            const int part = height < 2 ? ON_X_AXIS : x < 2 ? ON_Y_AXIS : OFF_AXES;
            for (size_t z = 0; z < padded.z && ring < HBIP_SPECTRUM_RINGS; z++) {
                const float *value = transform + hbip_index(padded, z, y, 2 * x);
                hbip_spectrum_cell *cell = &parts[part][ring][hbip_smaller(z, padded.z - z)];
                cell->power += hbip_psf_square(value[0]) + hbip_psf_square(value[1]);
                cell->count++;
            }
        }
}

/* Of the rings from `first` to before `end`, in the rows that a fixed pattern fills. 0 if they are
 * empty. */
static double mean_power(ring_sums sums, size_t first, size_t end)
{
    double power = 0, count = 0;
    for (size_t ring = first; ring < end; ring++)
        for (size_t row = 0; row < 2; row++) {
            power += sums[ring][row].power;
            count += sums[ring][row].count;
        }
    return power / fmax(count, 1);
}

/* Stripes reach the highest frequencies. A specimen that lies along an axis stands above them, and
   cutting it off sooner would look like blur. */
static size_t specimen_rings(ring_sums axis, ring_sums elsewhere, double ring_width)
{
    const size_t high = (size_t)(stripe_frequency / ring_width);
    const double stripes = mean_power(axis, high, HBIP_SPECTRUM_RINGS);
    if (stripes < above_stripes * mean_power(elsewhere, high, HBIP_SPECTRUM_RINGS))
        return HBIP_SPECTRUM_RINGS;
    size_t rings = FEWEST_AXIS_RINGS;
    while (rings < high && mean_power(axis, rings, rings + 1) > above_stripes * stripes)
        rings++;
    return rings;
}

static void average_rings(const float *transform, hbip_shape padded, double tallness,
                          hbip_spectrum *spectrum)
{
    ring_sums parts[PARTS] = {0};
    sum_rings(transform, padded, tallness, spectrum->ring_width, parts);
    const size_t rings[PARTS] = {
        HBIP_SPECTRUM_RINGS,
        specimen_rings(parts[ON_X_AXIS], parts[OFF_AXES], spectrum->ring_width),
        specimen_rings(parts[ON_Y_AXIS], parts[OFF_AXES], spectrum->ring_width)};
    for (size_t row = 0; row < HBIP_SPECTRUM_ROWS; row++)
        for (size_t ring = 0; ring < HBIP_SPECTRUM_RINGS; ring++) {
            hbip_spectrum_cell *cell = &spectrum->cells[row][ring];
            for (int part = 0; part < PARTS; part++)
                if (ring < rings[part]) {
                    cell->power += parts[part][ring][row].power;
                    cell->count += parts[part][ring][row].count;
                }
            cell->power /= fmax(cell->count, 1);
        }
}

hbip_status hbip_spectrum_measure(const float *values, hbip_shape image, double tallness,
                                  hbip_spectrum *spectrum, hbip_error *error)
{
    crop c = choose_crop(values, image);
    size_t width = hbip_fft_size(hbip_larger(c.shape.x, 2));
    hbip_shape padded = {{c.shape.z, hbip_fft_size(c.shape.y), width + 2}};
    float *volume = hbip_allocate_zeroed(hbip_voxels(padded), sizeof *volume);
    if (!volume)
        return hbip_out_of_memory(error);
    hbip_fft_lock();
    fftwf_plan plan = fftwf_plan_dft_r2c_3d((int)padded.z, (int)padded.y, (int)width, volume,
                                            (fftwf_complex *)volume, FFTW_ESTIMATE);
    hbip_fft_unlock();
    if (!plan) {
        free(volume);
        return hbip_out_of_memory(error);
    }
    load(&c, volume, padded);
    fftwf_execute(plan);
    hbip_fft_lock();
    fftwf_destroy_plan(plan);
    hbip_fft_unlock();

    size_t rings = hbip_smaller(hbip_smaller(c.shape.y, c.shape.x), RINGS_PER_CYCLE);
    *spectrum = (hbip_spectrum){.planes = c.shape.z, .ring_width = 1 / (double)rings};
    average_rings(volume, padded, tallness, spectrum);
    free(volume);
    return HBIP_OK;
}
