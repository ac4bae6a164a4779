#include "bridge.h"

#include "hbip/tiles.h"
#include "operator.h"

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

typedef struct {
    hbip_operator base;
    hbip_product *forward, *adjoint;
} products;

static hbip_status explain(hbip_status status, hbip_error *error)
{
    return status ? hbip_fail(error, status, "the operator failed") : HBIP_OK;
}

static hbip_status apply_forward(hbip_operator *self, const double *input, double *output,
                                 hbip_error *error)
{
    return explain(((products *)self)->forward(input, output), error);
}

static hbip_status apply_adjoint(hbip_operator *self, const double *output, double *input,
                                 hbip_error *error)
{
    return explain(((products *)self)->adjoint(output, input), error);
}

static void destroy(hbip_operator *self)
{
    free(self);
}

hbip_operator *hbip_products_create(size_t rows, size_t columns, hbip_product *forward,
                                    hbip_product *adjoint)
{
    static const hbip_operator_slots slots = {
        .forward = apply_forward, .adjoint = apply_adjoint, .destroy = destroy};
    products *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (products){
        {.slots = &slots, .grid = {{1, 1, columns}}, .sites = rows, .bands = 1}, forward, adjoint};
    return &made->base;
}

void hbip_products_destroy(hbip_operator *map)
{
    hbip_operator_destroy(map);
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
