/* The values of an HBIP_LIST parameter. Release them with free(). */
#ifndef HBIP_LIST_H
#define HBIP_LIST_H

#include "hbip/status.h"
#include "parameter.h"

/* Checks each value against the row's range. */
hbip_status hbip_list_create(const hbip_parameter *row, const double *values, size_t count,
                             hbip_list **list, hbip_error *error);

/* From "A,B,C", or from "FIRST:LAST:COUNT" with both ends included. */
hbip_status hbip_list_parse(const hbip_parameter *row, const char *text, hbip_list **list,
                            hbip_error *error);

#endif
