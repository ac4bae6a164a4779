#include "kind.h"
#include "phrase.h"

#include <string.h>

#define ADDRESS(kind) &(kind),
static const hbip_kind *const kinds[] = {HBIP_KINDS(ADDRESS)};
enum { KIND_COUNT = sizeof kinds / sizeof(const hbip_kind *) };

const char *hbip_version(void)
{
    return HBIP_VERSION;
}

const char *hbip_op_name(size_t index)
{
    return index < KIND_COUNT ? kinds[index]->name : NULL;
}

const char *hbip_op_summary(size_t index)
{
    return index < KIND_COUNT ? kinds[index]->summary : NULL;
}

hbip_status hbip_filter_create(const char *op, hbip_filter **filter, hbip_error *error)
{
    const char *names[KIND_COUNT + 1] = {0};
    for (size_t i = 0; i < KIND_COUNT; i++) {
        names[i] = kinds[i]->name;
        if (op && strcmp(op, names[i]) == 0)
            return hbip_filter_from_kind(kinds[i], filter, error);
    }
    *filter = NULL;
    hbip_phrase known = {0};
    hbip_phrase_add_list(&known, names);
    if (!op)
        return hbip_fail(error, HBIP_INVALID, "no op was given; choose %s", known.text);
    return hbip_fail(error, HBIP_INVALID, "op must be %s, not \"%s\"", known.text, op);
}
