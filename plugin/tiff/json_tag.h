#ifndef HBIP_JSON_TAG_H
#define HBIP_JSON_TAG_H

#include "file.h"

#include <jansson.h>

/* The JSON in a page's last tag of that code, for the caller to release, or NULL. */
json_t *hbip_json_tag(const hbip_tiff_file *file, const hbip_page *page, uint16_t code);

#endif
