#include "differences.h"

void hbip_differences_along(hbip_differences *self, int order, size_t length, size_t stride,
                            int64_t *sites)
{
    static const double taps[2][3] = {{-1, 1}, {1, -2, 1}};
    for (size_t site = 0; site < self->columns; site++) {
        if (site / stride % length + (size_t)order >= length)
            continue;
        for (int t = 0; t <= order; t++)
            hbip_triplets_add(&self->entries, self->rows, site + (size_t)t * stride,
                              taps[order - 1][t]);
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

void hbip_differences_identity(hbip_differences *self, double weight)
{
    for (size_t site = 0; site < self->columns; site++)
        hbip_triplets_add(&self->entries, self->rows++, site, weight);
}
