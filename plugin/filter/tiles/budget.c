#include "budget.h"

#include "filter.h"
#include "resources.h"
#include "value.h"

static const double mebibyte = 1 << 20;
/* The code of hbip-filter and of its libraries, FFTW's plans, and the buffers of the files. */
static const double program_bytes = 13 << 20;
static const double thread_bytes = 256 << 10, threads_share = 1.0 / 32;
/* Of what is free, the rest is left to other programs and to the cache of the files. */
static const double share_of_free = 0.85;

hbip_budget hbip_budget_of(const hbip_filter *filter, double pending)
{
    const hbip_parameter *row = NULL;
    const double given = hbip_filter_find(filter, "memory", &row, NULL)
                             ? NAN
                             : hbip_value_get(row, filter->settings);
    hbip_budget budget = {given, program_bytes};
    if (isnan(given))
        budget.total = fmax(share_of_free * hbip_memory_budget(NAN) - pending, 0);
    for (size_t i = 0; !isnan(given) && i < filter->count; i++) {
        row = &filter->entries[i].option.parameter;
        const hbip_image *image =
            row->type == HBIP_IMAGE ? hbip_value_get_pointer(row, filter->settings) : NULL;
        budget.held += image ? (double)(hbip_pixel_count(&image->geometry) * sizeof(float)) : 0;
    }
    return budget;
}

double hbip_budget_usable(hbip_budget budget)
{
    return (1 - threads_share) * budget.total - budget.held;
}

int hbip_budget_threads(hbip_budget budget, int wanted)
{
    return (int)fmin(wanted, fmax(threads_share * budget.total / thread_bytes, 1));
}

hbip_status hbip_budget_check(hbip_budget budget, double bytes, const char *purpose,
                              hbip_error *error)
{
    if (bytes <= hbip_budget_usable(budget))
        return HBIP_OK;
    const double least = (bytes + budget.held) / (1 - threads_share);
    return hbip_fail(error, HBIP_INVALID, "%s needs a memory of at least %.0fM, but has only %.0fM",
                     purpose, floor(least / mebibyte) + 1, floor(budget.total / mebibyte));
}
