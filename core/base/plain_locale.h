/* Files have decimal points, whatever locale a host has set. Only the calling thread is changed. */
#ifndef HBIP_PLAIN_LOCALE_H
#define HBIP_PLAIN_LOCALE_H

#include <locale.h>

/* Returns the locale to go back to. The C locale is built in, so this cannot fail. */
static inline locale_t hbip_plain_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void hbip_plain_locale_leave(locale_t host)
{
    freelocale(uselocale(host));
}

#endif
