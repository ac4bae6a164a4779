/* The spectrum of a real volume, transformed in pieces that fit the cache: plane by plane
   along x and y, then column by column along z, where a filter is applied on the way. */
#ifndef HBIP_SPECTRUM_H
#define HBIP_SPECTRUM_H

#include "axis_fft.h"
#include "hbip/status.h"
#include "row_fft.h"
#include "shape.h"

typedef struct {
    hbip_shape shape;
    size_t planes; /* That are stored. The others are padding. */
    int threads;
    size_t pitch;      /* Complex values in a row. */
    size_t plane_size; /* Complex values in a plane. */
    size_t width;      /* Lines in a column. */
    size_t columns;
    size_t row_size, column_size; /* Of each thread's scratch. */
    fftwf_complex *values, *column_scratch;
    float *row_scratch;
    hbip_row_fft along_x;
    hbip_axis_fft along_y, along_z;
} hbip_spectrum;

/* A run of planes or of rows. */
typedef struct {
    size_t first, count;
} hbip_range;

/* The sizes alone. */
hbip_spectrum hbip_spectrum_layout(hbip_shape shape, size_t planes);

/* On failure, as on success, the spectrum must be destroyed. */
hbip_status hbip_spectrum_create(hbip_spectrum *spectrum, hbip_shape shape, size_t planes,
                                 hbip_error *error);
void hbip_spectrum_destroy(hbip_spectrum *spectrum);

/* The thread's own real row, which the next two calls read and write. */
float *hbip_spectrum_row(const hbip_spectrum *spectrum, int thread);
void hbip_spectrum_put_row(const hbip_spectrum *spectrum, size_t z, size_t y, int thread);
void hbip_spectrum_take_row(const hbip_spectrum *spectrum, size_t z, size_t y, int thread);

/* Follows putting `rows` of a plane; its other rows count as zero. */
void hbip_spectrum_close_plane(const hbip_spectrum *spectrum, size_t z, hbip_range rows);
/* Precedes taking rows of a plane. */
void hbip_spectrum_open_plane(const hbip_spectrum *spectrum, size_t z);

/* Takes the finished transform in pieces: `count` frequencies from number `first` on. Their order
   is the one that hbip_spectrum_filter uses, and has no other meaning. */
typedef void hbip_frequency_task(const void *context, size_t first, size_t count, float *pairs);

static inline size_t hbip_spectrum_frequencies(const hbip_spectrum *spectrum)
{
    return spectrum->shape.z * spectrum->plane_size;
}

/* What a round trip multiplies by. */
static inline size_t hbip_spectrum_gain(const hbip_spectrum *spectrum)
{
    return hbip_voxels(spectrum->shape) / 2;
}

typedef struct {
    hbip_range given; /* The closed planes. The others count as zero. */
    size_t origin;    /* The given plane that lies at z = 0. */
    hbip_frequency_task *task;
    const void *context;
    hbip_range wanted; /* The planes that can be opened afterwards. */
} hbip_filtering;

/* Finishes the transform, lets the task change it, and transforms back. */
void hbip_spectrum_filter(const hbip_spectrum *spectrum, const hbip_filtering *filtering);

#endif
