#include "differences.h"

void hbip_differences_along(hbip_differences *self, int order, size_t length, size_t stride,
                            int64_t *sites)
{
    for (size_t site = 0; site < self->columns; site++) {
        if (site / stride % length + (size_t)order >= length)
            continue;
        double tap = order % 2 ? -1 : 1; /* Binomial coefficients of alternating sign. */
        for (int t = 0; t <= order; t++) {
            hbip_triplets_add(&self->entries, self->rows, site + (size_t)t * stride, tap);
            tap = -tap * (order - t) / (t + 1);
        }
        if (sites)
            sites[self->rows] = (int64_t)site;
        self->rows++;
    }
}

void hbip_differences_edge(hbip_differences *self, size_t from, size_t to, double weight)
{
    hbip_triplets_add(&self->entries, self->rows, from, weight);
    hbip_triplets_add(&self->entries, self->rows++, to, -weight);
}
