/* The inner loops of a filter bank: three taps to three bands and back, across rows or along one.
   Callers pass constants for the flags, which leaves straight vector code. */
#ifndef HBIP_ROW_FILTERS_H
#define HBIP_ROW_FILTERS_H

#include "filter_bank.h"

typedef struct {
    real at[HBIP_FILTERS][HBIP_TAPS];
} hbip_taps;

typedef struct {
    real at[3];
} hbip_three;

/* Rows may coincide, where a face mirrors one onto another or where outputs are unwanted. */
typedef struct {
    real *row[3];
} hbip_rows;

/* Taps of the form [a b a], [-c 0 c], [-a b -a] are `paired`, and take half the work. */
HBIP_INLINE hbip_three hbip_split(const hbip_taps *t, bool paired, real a, real b, real c)
{
    if (paired) {
        const real middle = t->at[0][1] * b, ends = a + c;
        return (hbip_three){
            {middle + t->at[0][0] * ends, t->at[1][2] * (c - a), middle - t->at[0][0] * ends}};
    }
    return (hbip_three){{t->at[0][0] * a + t->at[0][1] * b + t->at[0][2] * c,
                         t->at[1][0] * a + t->at[1][1] * b + t->at[1][2] * c,
                         t->at[2][0] * a + t->at[2][1] * b + t->at[2][2] * c}};
}

/* The adjoint of hbip_split. */
HBIP_INLINE hbip_three hbip_join(const hbip_taps *t, bool paired, real low, real slope, real high)
{
    if (paired) {
        const real ends = t->at[0][0] * (low - high);
        return (hbip_three){
            {ends - t->at[1][2] * slope, t->at[0][1] * (low + high), ends + t->at[1][2] * slope}};
    }
    return (hbip_three){{t->at[0][0] * low + t->at[1][0] * slope + t->at[2][0] * high,
                         t->at[0][1] * low + t->at[1][1] * slope + t->at[2][1] * high,
                         t->at[0][2] * low + t->at[1][2] * slope + t->at[2][2] * high}};
}

HBIP_INLINE hbip_three hbip_split_at(const hbip_taps *t, bool paired, hbip_rows from, size_t i)
{
    return hbip_split(t, paired, from.row[0][i], from.row[1][i], from.row[2][i]);
}

HBIP_INLINE hbip_three hbip_join_at(const hbip_taps *t, bool paired, hbip_rows from, size_t i)
{
    return hbip_join(t, paired, from.row[0][i], from.row[1][i], from.row[2][i]);
}

HBIP_INLINE void hbip_store_at(hbip_three values, hbip_rows to, size_t i)
{
    to.row[0][i] = values.at[0];
    to.row[1][i] = values.at[1];
    to.row[2][i] = values.at[2];
}

HBIP_INLINE void hbip_add_at(hbip_three values, hbip_rows to, size_t i)
{
    to.row[0][i] += values.at[0];
    to.row[1][i] += values.at[1];
    to.row[2][i] += values.at[2];
}

HBIP_INLINE void hbip_split_rows(size_t count, hbip_taps t, bool paired, hbip_rows from,
                                 hbip_rows to)
{
    HBIP_INDEPENDENT
    for (size_t i = 0; i < count; i++)
        hbip_store_at(hbip_split_at(&t, paired, from, i), to, i);
}

HBIP_INLINE void hbip_join_rows(size_t count, hbip_taps t, bool paired, hbip_rows from,
                                hbip_rows onto)
{
    HBIP_INDEPENDENT
    for (size_t i = 0; i < count; i++)
        hbip_add_at(hbip_join_at(&t, paired, from, i), onto, i);
}

/* Across the rows of three planes, then across the planes. Outputs are by y's order, then z's. */
HBIP_INLINE void hbip_split_planes(size_t count, hbip_taps y, hbip_taps z, bool paired,
                                   const hbip_rows from[3], const hbip_rows to[3])
{
    HBIP_INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        const hbip_three a = hbip_split_at(&y, paired, from[0], i);
        const hbip_three b = hbip_split_at(&y, paired, from[1], i);
        const hbip_three c = hbip_split_at(&y, paired, from[2], i);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            hbip_store_at(hbip_split(&z, paired, a.at[k], b.at[k], c.at[k]), to[k], i);
    }
}

HBIP_INLINE void hbip_join_planes(size_t count, hbip_taps y, hbip_taps z, bool paired,
                                  const hbip_rows from[3], const hbip_rows onto[3])
{
    HBIP_INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        const hbip_three a = hbip_join_at(&z, paired, from[0], i);
        const hbip_three b = hbip_join_at(&z, paired, from[1], i);
        const hbip_three c = hbip_join_at(&z, paired, from[2], i);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            hbip_add_at(hbip_join(&y, paired, a.at[k], b.at[k], c.at[k]), onto[k], i);
    }
}

/* The adjoint of splitting one line along itself, with taps `dilation` apart. */
HBIP_INLINE void hbip_join_along(size_t count, hbip_taps t, bool paired, hbip_rows bands,
                                 size_t dilation, real *line)
{
    HBIP_INDEPENDENT
    for (size_t i = 0; i < count; i++) {
        real sum = 0;
#pragma GCC unroll 3
        for (size_t tap = 0; tap < HBIP_TAPS; tap++) {
            const ptrdiff_t at = (ptrdiff_t)i - (ptrdiff_t)(tap * dilation);
            sum +=
                hbip_join(&t, paired, bands.row[0][at], bands.row[1][at], bands.row[2][at]).at[tap];
        }
        line[i] = sum;
    }
}

#endif
