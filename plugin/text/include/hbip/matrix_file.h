/* Matrices in text files: Matrix Market, or a table as hbip/table.h describes it. */
#ifndef HBIP_MATRIX_FILE_H
#define HBIP_MATRIX_FILE_H

#include "hbip/matrix.h"
#include "hbip/status.h"

/* The limits of a Matrix Market file: rows, columns, and stored values. */
enum { HBIP_LONGEST_SIDE = 50000000, HBIP_MOST_ENTRIES = 2000000000 };

/* The content tells the format, not the name. Matrix Market may be an array or coordinates; real,
   integer or a pattern; general, symmetric or skew-symmetric. Every value is finite. Messages name
   the file and the line. `note`, which may be NULL, gets a line if a row may have been left out,
   and is otherwise unchanged. Release the matrix with hbip_matrix_release. */
HBIP_API hbip_status hbip_matrix_read(const char *path, hbip_matrix *matrix, hbip_error *note,
                                      hbip_error *error);

/* The same, with the result always in HBIP_ROW_MAJOR. */
HBIP_API hbip_status hbip_matrix_read_dense(const char *path, hbip_matrix *matrix, hbip_error *note,
                                            hbip_error *error);

#endif
