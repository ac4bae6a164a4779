/* The inside of a filter, for the files of this layer. */
#ifndef HBIP_FILTER_H
#define HBIP_FILTER_H

#include "kind.h"

/* What every kind has, followed by its own settings. */
typedef struct {
    int threads;
    max_align_t of_kind[];
} hbip_settings;

typedef struct {
    hbip_option option; /* With the kind's default, and an offset into hbip_settings. */
    char *source;       /* The name of the image that is set, or NULL. */
    hbip_list *list;    /* Owns the list that is set. */
} hbip_entry;

struct hbip_filter {
    const hbip_kind *kind;
    hbip_settings *settings;
    hbip_callbacks callbacks;
    char *report;
    size_t count;
    hbip_entry entries[];
};

#endif
