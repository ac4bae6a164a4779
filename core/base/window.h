#ifndef HBIP_WINDOW_H
#define HBIP_WINDOW_H

#include "shape.h"

/* A box inside a larger volume, such as the field of view inside the grid that is solved for. */
typedef struct {
    hbip_shape outer, corner, inner;
} hbip_window;

static inline hbip_window hbip_whole_window(hbip_shape shape)
{
    return (hbip_window){.outer = shape, .inner = shape};
}

/* With a margin on either side. */
static inline hbip_window hbip_framed_window(hbip_shape inner, hbip_shape margin)
{
    const hbip_shape outer = {
        {inner.z + 2 * margin.z, inner.y + 2 * margin.y, inner.x + 2 * margin.x}};
    return (hbip_window){outer, margin, inner};
}

/* Where row (z, y) of the box starts in the larger volume. */
static inline size_t hbip_window_row(const hbip_window *window, size_t z, size_t y)
{
    const hbip_shape corner = window->corner;
    return hbip_index(window->outer, corner.z + z, corner.y + y, corner.x);
}

#endif
