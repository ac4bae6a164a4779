/* One parameter. Options, help, the reference page and the report all derive from such rows. */
#ifndef HBIP_PUBLIC_PARAMETER_H
#define HBIP_PUBLIC_PARAMETER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    HBIP_INTEGER,
    HBIP_NUMBER,
    HBIP_CHOICE,
    HBIP_IMAGE,
    HBIP_BYTES, /* A number that may be written as 48M or 4G. */
    HBIP_LIST,  /* One or more numbers. */
    HBIP_OUTPUT /* A further image that a run can make. */
} hbip_parameter_type;

typedef struct {
    const char *name; /* In lower case with hyphens, as on the command line. */
    hbip_parameter_type type;
    size_t offset;              /* Of the field in its settings struct. Hosts ignore it. */
    const char *default_text;   /* As a user would type it. NULL: unset until it is given. */
    bool allows_auto;           /* Takes "auto". Implied where that is the default. */
    double minimum, maximum;    /* Of each number; infinite where there is no limit. */
    bool excludes_minimum;      /* The value must lie above the minimum. */
    const char *unit;           /* May be NULL. */
    const char *const *choices; /* Of a choice; ends with NULL. */
    bool is_flag;               /* A choice of no or yes, where the name alone says yes. */
    const char *help;           /* Whole sentences that repeat none of the above. */
} hbip_parameter;

#endif
