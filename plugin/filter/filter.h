/* The inside of a filter, for the files of this layer. */
#ifndef HBIP_FILTER_H
#define HBIP_FILTER_H

#include "kind.h"

#include <jansson.h>

enum { HBIP_REPORT_FORMAT = 2 };

/* What every kind has, followed by its own settings. */
typedef struct {
    int threads;
    max_align_t of_kind[];
} hbip_settings;

typedef struct {
    hbip_option option; /* With the kind's default, and an offset into hbip_settings. */
    char *source;       /* The name of the image that is set, or NULL. */
    bool awaited;       /* Loaded settings name that image, and it is not set yet. */
    hbip_list *list;    /* Owns the list that is set. */
} hbip_entry;

struct hbip_filter {
    const hbip_kind *kind;
    hbip_settings *settings;
    hbip_callbacks callbacks;
    json_t *saved; /* What loaded settings had inferred or found, by key. NULL without any. */
    char *report;
    struct hbip_page *page; /* Borrowed; may be NULL. */
    size_t count;
    hbip_entry entries[];
};

void hbip_forget_report(hbip_filter *filter);

/* False for the options that belong to one run, and that settings leave alone. */
bool hbip_is_carried(const hbip_option *option);

/* Refuses loaded settings that lack an image, or that are for another number of channels. */
hbip_status hbip_saved_check(const hbip_filter *filter, size_t channels, hbip_error *error);

/* The reverse of hbip_record_fields. `key` names the object in a message. */
hbip_status hbip_read_fields(const json_t *object, const char *key, const hbip_parameter *rows,
                             void *fields, hbip_error *error);

#endif
