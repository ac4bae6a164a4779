/* Symmetric 3 x 3 matrices as values, so that loops over many of them vectorise. */
#ifndef HBIP_SYMMETRIC_H
#define HBIP_SYMMETRIC_H

#include "real.h"

/* The lower triangle, which also serves for a triangular matrix. */
typedef struct {
    real xx, yx, yy, zx, zy, zz;
} hbip_symmetric;

/* scale m + diagonal I */
HBIP_INLINE hbip_symmetric hbip_symmetric_affine(hbip_symmetric m, real scale, real diagonal)
{
    return (hbip_symmetric){
        scale * m.xx + diagonal, scale * m.yx, scale * m.yy + diagonal, scale * m.zx, scale * m.zy,
        scale * m.zz + diagonal};
}

HBIP_INLINE hbip_symmetric hbip_symmetric_inverse(hbip_symmetric m)
{
    const hbip_symmetric minors = {m.yy * m.zz - m.zy * m.zy, m.zx * m.zy - m.yx * m.zz,
                                   m.xx * m.zz - m.zx * m.zx, m.yx * m.zy - m.zx * m.yy,
                                   m.yx * m.zx - m.xx * m.zy, m.xx * m.yy - m.yx * m.yx};
    const real determinant = m.xx * minors.xx + m.yx * minors.yx + m.zx * minors.zx;
    return hbip_symmetric_affine(minors, 1 / determinant, 0);
}

HBIP_INLINE hbip_symmetric hbip_symmetric_square(hbip_symmetric m)
{
    return (hbip_symmetric){
        m.xx * m.xx + m.yx * m.yx + m.zx * m.zx, m.yx * m.xx + m.yy * m.yx + m.zy * m.zx,
        m.yx * m.yx + m.yy * m.yy + m.zy * m.zy, m.zx * m.xx + m.zy * m.yx + m.zz * m.zx,
        m.zx * m.yx + m.zy * m.yy + m.zz * m.zy, m.zx * m.zx + m.zy * m.zy + m.zz * m.zz};
}

/* The triangular L with L L' = m, which must be clearly positive definite. */
HBIP_INLINE hbip_symmetric hbip_symmetric_cholesky(hbip_symmetric m)
{
    hbip_symmetric l;
    l.xx = hbip_sqrt(m.xx);
    l.yx = m.yx / l.xx;
    l.zx = m.zx / l.xx;
    l.yy = hbip_sqrt(m.yy - l.yx * l.yx);
    l.zy = (m.zy - l.zx * l.yx) / l.yy;
    l.zz = hbip_sqrt(m.zz - l.zx * l.zx - l.zy * l.zy);
    return l;
}

#endif
