#ifndef HBIP_RECODE_H
#define HBIP_RECODE_H

#include <stddef.h>

/* Converts text between two of iconv's encodings, up to the first fault or until `room` is full.
   Returns the count of bytes written. */
size_t hbip_recode(const char *from_encoding, const void *from, size_t size,
                   const char *to_encoding, void *to, size_t room);

#endif
