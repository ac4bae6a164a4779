/* The state of one run. */
#ifndef HBIP_CONTEXT_H
#define HBIP_CONTEXT_H

#include "filter.h"

struct hbip_context {
    const hbip_filter *filter;
    hbip_error *error;
    bool cancelled;
    bool incomplete; /* An allocation for the report failed. */
    bool muted;
    char part[64]; /* Follows the name of each stage. */
    int threads;
    size_t channel_count;
    json_t *channels; /* What was recorded for each channel: an array of objects. */
    json_t *solves;
    json_t *notices; /* An ordered set: only the keys matter. */
    json_t *tallies; /* Counts, by the line that will tell them. */
};

/* Close the report whether or not it opened. */
hbip_status hbip_report_open(hbip_context *context);
void hbip_report_close(hbip_context *context);

/* False if the line is there already. */
bool hbip_report_add_notice(hbip_context *context, const char *line);

/* As hbip_record_number, for the first channel. It takes over `value`, which may be NULL. */
void hbip_record_json(hbip_context *context, const char *key, json_t *value);

/* Release `*text` with free(). */
hbip_status hbip_report_format(hbip_context *context, char **text);

#endif
