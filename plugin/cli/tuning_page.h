/* --tune */
#ifndef HBIP_CLI_TUNING_PAGE_H
#define HBIP_CLI_TUNING_PAGE_H

#include "arguments.h"
#include "hbip/page.h"

typedef struct {
    const arguments *command;
    const hbip_filter *filter;
    hbip_page *page; /* NULL unless --tune is given. */
} tuning_page;

/* After the filter's options are set. Destroy `self->page` even after a failure. */
hbip_status tuning_page_open(tuning_page *self, const arguments *command, hbip_filter *filter,
                             hbip_error *error);

result_file tuning_page_result(const tuning_page *self);

#endif
