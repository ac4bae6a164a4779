#ifndef HBIP_NOTE_H
#define HBIP_NOTE_H

#include "hbip/status.h"

/* Appends a clause to a note, unless it is there already. */
void hbip_note(hbip_error *note, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
