#include "transpose.h"

enum { TILE = 16 };

HBIP_INLINE void move_tile(size_t rows, size_t columns, const real *restrict from,
                           size_t from_pitch, bool add, real *restrict to, size_t to_pitch)
{
    for (size_t c = 0; c < columns; c++)
        for (size_t r = 0; r < rows; r++)
            to[c * to_pitch + r] = from[r * from_pitch + c] + (add ? to[c * to_pitch + r] : 0);
}

/* With the tile copied out first, its pitch is a constant, and the compiler shuffles vectors. */
HBIP_INLINE void move_whole_tile(const real *restrict from, size_t from_pitch, bool add,
                                 real *restrict to, size_t to_pitch)
{
    real tile[TILE * TILE];
    real turned[TILE * TILE];
    for (size_t r = 0; r < TILE; r++)
        memcpy(tile + r * TILE, from + r * from_pitch, TILE * sizeof *tile);
    for (size_t r = 0; r < TILE; r++)
#pragma GCC unroll 16
        for (size_t c = 0; c < TILE; c++)
            turned[c * TILE + r] = tile[r * TILE + c];
    for (size_t c = 0; c < TILE; c++) {
        real *line = to + c * to_pitch;
        if (add)
#pragma omp simd
            for (size_t r = 0; r < TILE; r++)
                line[r] += turned[c * TILE + r];
        else
            memcpy(line, turned + c * TILE, TILE * sizeof *line);
    }
}

HBIP_KERNEL static void move_tiles(size_t rows, size_t columns, const real *from, size_t from_pitch,
                                   bool add, real *to, size_t to_pitch)
{
    for (size_t r = 0; r < rows; r += TILE)
        for (size_t c = 0; c < columns; c += TILE) {
            const real *source = from + r * from_pitch + c;
            real *target = to + c * to_pitch + r;
            if (r + TILE <= rows && c + TILE <= columns)
                move_whole_tile(source, from_pitch, add, target, to_pitch);
            else
                move_tile(hbip_smaller(TILE, rows - r), hbip_smaller(TILE, columns - c), source,
                          from_pitch, add, target, to_pitch);
        }
}

void hbip_transpose(size_t rows, size_t columns, const real *from, size_t from_pitch,
                    hbip_output_mode mode, real *to, size_t to_pitch)
{
    move_tiles(rows, columns, from, from_pitch, mode == HBIP_ADD, to, to_pitch);
}
