/* The tuning page. A filter that has one sweeps lambda and eta in place of its quick search, and
   restores the image at the best values. The page then shows what it found. See docs/tuning.md. */
#ifndef HBIP_PAGE_H
#define HBIP_PAGE_H

#include "hbip/hbip.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hbip_page hbip_page;

/* On failure `*page` is NULL. */
HBIP_API hbip_status hbip_page_create(hbip_page **page, hbip_error *error);

/* Harmless on NULL. */
HBIP_API void hbip_page_destroy(hbip_page *page);

/* Borrows `page`, to which each run adds a section for each channel; NULL withdraws it. Set the
   options first: it refuses a filter that has neither lambda nor eta left to choose. */
HBIP_API hbip_status hbip_filter_set_page(hbip_filter *filter, hbip_page *page, hbip_error *error);

/* Any bytes will do: they are escaped for HTML, and the words are quoted for a shell. */
typedef struct {
    const char *title;
    /* The command to copy is these words, the chosen --lambda and --eta, and those. Both lists end
       with NULL. */
    const char *const *words_before, *const *words_after;
} hbip_page_labels;

/* One HTML document that needs no other file, valid until the next call for this page. */
HBIP_API hbip_status hbip_page_render(hbip_page *page, const hbip_page_labels *labels,
                                      const char **html, hbip_error *error);

#ifdef __cplusplus
}
#endif

#endif
