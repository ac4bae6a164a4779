/* The maps of the scores, and the plots of the cost, as SVG. */
#ifndef HBIP_PLOTS_H
#define HBIP_PLOTS_H

#include "findings.h"
#include "html.h"

void hbip_write_plots(hbip_html *html, const hbip_findings *findings);

#endif
