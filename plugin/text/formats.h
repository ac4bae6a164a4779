/* The readers, on a file that is open. `path` is for messages. */
#ifndef HBIP_FORMATS_H
#define HBIP_FORMATS_H

#include "hbip/matrix_file.h"
#include "hbip/table.h"

#include <stdio.h>

/* The first line has been read from the file already, unless `length` is 0. */
hbip_status hbip_table_parse(FILE *file, const char *path, char *first_line, size_t length,
                             hbip_table *table, hbip_error *error);
hbip_status hbip_market_parse(FILE *file, const char *path, const char *banner, hbip_matrix *matrix,
                              hbip_error *error);

#endif
