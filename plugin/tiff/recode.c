#include "recode.h"

#include <iconv.h>
#include <stdint.h>

size_t hbip_recode(const char *from_encoding, const void *from, size_t size,
                   const char *to_encoding, void *to, size_t room)
{
    iconv_t converter = iconv_open(to_encoding, from_encoding);
    if ((intptr_t)converter == -1)
        return 0;
    char *in = (char *)from, *out = to;
    (void)iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    return (size_t)(out - (char *)to);
}
