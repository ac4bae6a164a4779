/* The pictures of the page. In a channel, all restorations share one grey scale. */
#ifndef HBIP_GALLERY_H
#define HBIP_GALLERY_H

#include "findings.h"
#include "html.h"

/* The input beside the chosen restoration. */
void hbip_write_result(hbip_html *html, const hbip_findings *findings);

/* What other values of eta and lambda would give. */
void hbip_write_alternatives(hbip_html *html, const hbip_findings *findings);

#endif
