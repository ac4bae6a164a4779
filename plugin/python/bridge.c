#include "bridge.h"

#include "hbip/tiles.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hbip_watch {
    pthread_mutex_t lock; /* Of the stage and the fraction. */
    hbip_phrase stage;
    double fraction;
    atomic_bool cancelled;
};

static int record(void *user, const char *stage, double fraction)
{
    hbip_watch *watch = user;
    pthread_mutex_lock(&watch->lock);
    (void)snprintf(watch->stage.text, sizeof watch->stage.text, "%s", stage);
    watch->fraction = fraction;
    pthread_mutex_unlock(&watch->lock);
    return watch->cancelled;
}

hbip_watch *hbip_watch_create(hbip_filter *filter, void (*notice)(void *, const char *))
{
    hbip_watch *watch = calloc(1, sizeof *watch);
    if (!watch || pthread_mutex_init(&watch->lock, NULL)) {
        free(watch);
        return NULL;
    }
    hbip_filter_set_callbacks(
        filter, (hbip_callbacks){.progress = record, .notice = notice, .user = watch});
    return watch;
}

void hbip_watch_destroy(hbip_watch *watch)
{
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

void hbip_watch_cancel(hbip_watch *watch)
{
    watch->cancelled = true;
}

double hbip_watch_read(hbip_watch *watch, hbip_phrase *stage)
{
    pthread_mutex_lock(&watch->lock);
    *stage = watch->stage;
    const double fraction = watch->fraction;
    pthread_mutex_unlock(&watch->lock);
    return fraction;
}

#define SIZE_OF(type)       \
    {                       \
#type, sizeof(type) \
    }

size_t hbip_struct_size(const char *name)
{
    static const struct {
        const char *name;
        size_t size;
    } structs[] = {SIZE_OF(hbip_error), SIZE_OF(hbip_phrase),    SIZE_OF(hbip_option),
                   SIZE_OF(hbip_image), SIZE_OF(hbip_tile),      SIZE_OF(hbip_source),
                   SIZE_OF(hbip_sink),  SIZE_OF(hbip_fit_input), SIZE_OF(hbip_fit_result)};
    for (size_t i = 0; i < sizeof structs / sizeof *structs; i++)
        if (strcmp(name, structs[i].name) == 0)
            return structs[i].size;
    return 0;
}
