/* How the option `memory` is spent. */
#ifndef HBIP_BUDGET_H
#define HBIP_BUDGET_H

#include "hbip/hbip.h"

/* In bytes. */
typedef struct {
    double total;
    double held; /* By the program itself, and by the images of the options. */
} hbip_budget;

/* `pending` is memory that the caller is about to fill. It counts only against what is free. */
hbip_budget hbip_budget_of(const hbip_filter *filter, double pending);

/* What is left for pixels and solvers. It does not depend on the threads, so neither do the tiles.
 */
double hbip_budget_usable(hbip_budget budget);

/* The threads whose scratch the budget has room for. */
int hbip_budget_threads(hbip_budget budget, int wanted);

/* Fails unless `bytes` are usable, naming the least total that would do for `purpose`. */
hbip_status hbip_budget_check(hbip_budget budget, double bytes, const char *purpose,
                              hbip_error *error);

#endif
