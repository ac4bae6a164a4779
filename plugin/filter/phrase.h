/* Words for messages and help. */
#ifndef HBIP_PHRASE_H
#define HBIP_PHRASE_H

#include "hbip/hbip.h"

/* Appends as much as fits. */
void hbip_phrase_add(hbip_phrase *phrase, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends "a, b or c". `words` ends with NULL. */
void hbip_phrase_add_list(hbip_phrase *phrase, const char *const *words);

/* The edits that turn `typed` into `name`, or SIZE_MAX if it is no likely slip for it. */
size_t hbip_slip_distance(const char *typed, const char *name);

#endif
