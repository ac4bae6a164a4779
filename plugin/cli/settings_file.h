/* --settings */
#ifndef HBIP_CLI_SETTINGS_FILE_H
#define HBIP_CLI_SETTINGS_FILE_H

#include "hbip/hbip.h"

/* Creates a filter with the settings in the file at `path`. Either `op` or `path` may be NULL.
   Destroy the filter even after a failure. */
hbip_status settings_file_load(const char *op, const char *path, hbip_filter **filter,
                               hbip_error *error);

#endif
