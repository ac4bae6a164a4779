/* Tables of numbers in text files, as people, spreadsheets and NumPy save them.

   Fields are separated by semicolons, tabs, commas or spaces, the first of those that the first row
   holds. The decimal mark may be a comma where it cannot be a separator. Titles and headers above
   the numbers, comments after # or %, empty rows, quotes and a column of row names under an empty
   heading are left out. The text is UTF-8 or ASCII, with any line ends. */
#ifndef HBIP_TABLE_H
#define HBIP_TABLE_H

#include "hbip/status.h"

#include <stddef.h>

typedef struct {
    size_t rows, columns;
    double *values; /* Row by row, and finite. */
    /* The first line that was left out but may have been a row with a bad value, or 0: a heading
       below another or of numbers, or an empty line above the last of a single column's numbers. */
    size_t doubtful_line;
} hbip_table;

/* Messages name the file, the line and the value. After a failure the table is empty. */
hbip_status hbip_table_read(const char *path, hbip_table *table, hbip_error *error);

/* The same, for a file that must hold one column or one row. The table has one column. */
hbip_status hbip_table_read_column(const char *path, hbip_table *table, hbip_error *error);

void hbip_table_release(hbip_table *table);

#endif
