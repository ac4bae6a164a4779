#include "json_tag.h"

#include <stdlib.h>
#include <string.h>

static void overwrite_with_zero(char *text, const char *word)
{
    while ((text = strstr(text, word))) {
        memset(text, ' ', strlen(word));
        *text = '0';
    }
}

json_t *hbip_json_tag(const hbip_tiff_file *file, const hbip_page *page, uint16_t code)
{
    char *text = hbip_tiff_tag_text(file, page, code);
    if (!text)
        return NULL;
    /* Python writes these though JSON lacks them, and one would cost the file its axes. */
    overwrite_with_zero(text, "NaN");
    overwrite_with_zero(text, "Infinity");
    json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    free(text);
    return json;
}
