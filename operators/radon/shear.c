#include "shear.h"

/* A detector pixel sees at most (1 + sqrt 2) HBIP_PHASES samples of the profile. The margin, in
   cells, keeps the window of any pixel that sees the slice inside the profile. */
enum { WINDOW = 32, MARGIN = 8, VIEWS_AT_ONCE = 4 };

hbip_lines hbip_lines_of(hbip_shape grid, bool columns)
{
    const size_t length = columns ? grid.y : grid.x;
    /* An odd number of cache lines keeps a transposition out of one cache set. */
    const size_t steps = (hbip_round_up(length, HBIP_LINE_STEP) / HBIP_LINE_STEP + 1) | 1;
    return (hbip_lines){columns ? grid.x : grid.y, length, steps * HBIP_LINE_STEP};
}

hbip_shear hbip_shear_of(const hbip_scan *scan, hbip_shape grid, size_t view)
{
    const double angle = scan->angles[view];
    const bool columns = hbip_reads_columns(angle);
    const hbip_lines lines = hbip_lines_of(grid, columns);
    /* How far along the detector it is to the next voxel of a line, and to the next line. */
    const double step = columns ? -sin(angle) : cos(angle);
    const double drift = columns ? cos(angle) : -sin(angle);
    const double slope = HBIP_PHASES * drift / step;
    const double middle = (double)(lines.count - 1) / 2;
    const double reach = fabs(slope) * middle;
    /* The middle line needs no rounding. */
    const double anchor = ceil(reach) + HBIP_PHASES * (MARGIN + 1);
    const double start = anchor - slope * floor(middle);
    const double axis = start + slope * middle + HBIP_PHASES * (double)(lines.length - 1) / 2;
    const size_t last_cell = (size_t)(axis + reach) / HBIP_PHASES + lines.length / 2;
    return (hbip_shear){.view = view,
                        .cells = hbip_round_up(last_cell + MARGIN, HBIP_LINE_STEP) + HBIP_LINE_STEP,
                        .start = start + 0.5,
                        .slope = slope,
                        .origin = axis - scan->center * HBIP_PHASES / step,
                        .stride = HBIP_PHASES / step};
}

/* Where in the phases a line starts. */
HBIP_INLINE size_t place_of(const hbip_shear *shear, size_t line)
{
    const size_t sample = (size_t)(int)(shear->start + shear->slope * (int)line);
    return sample % HBIP_PHASES * shear->cells + sample / HBIP_PHASES;
}

HBIP_KERNEL static void add_lines(hbip_shear shear, hbip_lines lines, const real *restrict values,
                                  real *restrict phases)
{
    for (size_t line = 0; line < lines.count; line++) {
        /* Starting early, in the line's zeros, aligns the stores. */
        const size_t place = place_of(&shear, line);
        const size_t early = place % HBIP_LINE_STEP;
        const real *from = values + line * lines.pitch - early;
        real *to = phases + place - early;
        for (size_t i = 0; i < lines.length + early; i += HBIP_LINE_STEP)
#pragma omp simd
            for (size_t k = 0; k < HBIP_LINE_STEP; k++)
                to[i + k] += from[i + k];
    }
}

HBIP_KERNEL static void interleave(size_t cells, const real *restrict phases,
                                   real *restrict profile)
{
    for (size_t cell = 0; cell < cells; cell++)
        for (size_t phase = 0; phase < HBIP_PHASES; phase++)
            profile[cell * HBIP_PHASES + phase] = phases[phase * cells + cell];
}

HBIP_KERNEL static void separate(size_t cells, const real *restrict profile, real *restrict phases)
{
#pragma omp simd
    for (size_t cell = 0; cell < cells; cell++)
#pragma GCC unroll 8
        for (size_t phase = 0; phase < HBIP_PHASES; phase++)
            phases[phase * cells + cell] = profile[cell * HBIP_PHASES + phase];
}

/* The samples whose boxes overlap a detector pixel. */
typedef struct {
    bool inside;
    int first;
    real centre, reach; /* In voxels; the centre is measured from the first sample. */
} window;

HBIP_INLINE window window_of(const hbip_shear *shear, size_t detector)
{
    const double reach = (HBIP_PHASES + fabs(shear->stride)) / 2;
    const double centre = shear->origin + shear->stride * (int)detector;
    const int first = (int)(centre - reach);
    return (window){first >= 0 && first + WINDOW <= (int)shear->cells * HBIP_PHASES, first,
                    (real)(centre - first) / HBIP_PHASES, (real)reach / HBIP_PHASES};
}

HBIP_INLINE real overlap(window w, int sample)
{
    return hbip_least(hbip_most(w.reach - fabsf((real)sample / HBIP_PHASES - w.centre), 0), 1);
}

HBIP_KERNEL static void read_profile(hbip_shear shear, const real *restrict profile,
                                     size_t detectors, real *restrict rays)
{
    for (size_t j = 0; j < detectors; j++) {
        const window w = window_of(&shear, j);
        real sum = 0;
        if (w.inside)
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < WINDOW; k++)
                sum += overlap(w, k) * profile[w.first + k];
        rays[j] = sum;
    }
}

HBIP_KERNEL static void write_profile(hbip_shear shear, size_t detectors, const real *restrict rays,
                                      real *restrict profile)
{
    /* Neighbours are kept for separate rounds, or each would wait for the last one's stores. */
    const size_t rounds = WINDOW / HBIP_PHASES;
    for (size_t round = 0; round < rounds; round++)
        for (size_t j = round; j < detectors; j += rounds) {
            const window w = window_of(&shear, j);
            if (w.inside)
#pragma omp simd
                for (int k = 0; k < WINDOW; k++)
                    profile[w.first + k] += overlap(w, k) * rays[j];
        }
}

void hbip_shear_project(const hbip_shear *shear, hbip_lines lines, const real *values, real *phases,
                        real *profile, size_t detectors, real *rays)
{
    memset(phases, 0, HBIP_PHASES * shear->cells * sizeof *phases);
    add_lines(*shear, lines, values, phases);
    interleave(shear->cells, phases, profile);
    read_profile(*shear, profile, detectors, rays);
}

void hbip_shear_spread(const hbip_shear *shear, size_t detectors, const real *rays, real *profile,
                       real *phases)
{
    memset(profile, 0, HBIP_PHASES * shear->cells * sizeof *profile);
    write_profile(*shear, detectors, rays, profile);
    separate(shear->cells, profile, phases);
}

HBIP_INLINE void collect_line(size_t views, const hbip_shear *shears, const real *phases,
                              size_t spacing, size_t line, size_t length, real *restrict values)
{
    const real *from[VIEWS_AT_ONCE];
    for (size_t v = 0; v < views; v++)
        from[v] = phases + v * spacing + place_of(&shears[v], line);
    for (size_t i = 0; i < length; i += HBIP_LINE_STEP)
#pragma omp simd
        for (size_t k = 0; k < HBIP_LINE_STEP; k++) {
            real sum = values[i + k];
#pragma GCC unroll 4
            for (size_t v = 0; v < views; v++)
                sum += from[v][i + k];
            values[i + k] = sum;
        }
}

HBIP_KERNEL static void collect(size_t views, const hbip_shear *shears, const real *phases,
                                size_t spacing, hbip_lines lines, size_t first, size_t count,
                                real *values)
{
    size_t v = 0;
    for (; v + VIEWS_AT_ONCE <= views; v += VIEWS_AT_ONCE)
        for (size_t line = first; line < first + count; line++)
            collect_line(VIEWS_AT_ONCE, shears + v, phases + v * spacing, spacing, line,
                         lines.length, values + line * lines.pitch);
    for (; v < views; v++)
        for (size_t line = first; line < first + count; line++)
            collect_line(1, shears + v, phases + v * spacing, spacing, line, lines.length,
                         values + line * lines.pitch);
}

void hbip_shear_collect(size_t views, const hbip_shear *shears, const real *phases, size_t spacing,
                        hbip_lines lines, size_t first, size_t count, real *values)
{
    collect(views, shears, phases, spacing, lines, first, count, values);
}
