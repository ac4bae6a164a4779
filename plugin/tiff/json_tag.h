#ifndef HBIP_JSON_TAG_H
#define HBIP_JSON_TAG_H

#include "file.h"

#include <jansson.h>
#include <stdlib.h>

/* The JSON in a page's last tag of that code, for the caller to release, or NULL. */
static inline json_t *hbip_json_tag(const hbip_tiff_file *file, const hbip_page *page,
                                    uint16_t code)
{
    char *text = hbip_tiff_tag_text(file, page, code);
    json_t *json = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    free(text);
    return json;
}

#endif
