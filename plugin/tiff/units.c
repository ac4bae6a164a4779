#include "units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A list of these ends with a NULL name. A name that ends in * is a prefix. */
typedef struct {
    const char *name;
    double size;
} named_unit;

static double convert(double value, const char *name, const named_unit *unit)
{
    for (; unit->name; unit++) {
        const size_t stem = strcspn(unit->name, "*");
        if (strncasecmp(name, unit->name, unit->name[stem] ? stem : stem + 1) == 0)
            return value > 0 && isfinite(value * unit->size) ? value * unit->size : 0;
    }
    return 0;
}

double hbip_micrometres(double length, const char *unit)
{
    /* The micro sign comes as UTF-8, as Greek mu, as Latin-1 and as ImageJ's escape. */
    static const named_unit units[] = {{"um", 1},          {"\xc2\xb5m", 1},   {"\xce\xbcm", 1},
                                       {"\xb5m", 1},       {"\\u00B5m", 1},    {"\\u03BCm", 1},
                                       {"micron*", 1},     {"micromet*", 1},   {"pm", 1e-6},
                                       {"\xc3\x85", 1e-4}, {"\\u00C5", 1e-4},  {"angstrom*", 1e-4},
                                       {"nm", 1e-3},       {"nanomet*", 1e-3}, {"mm", 1e3},
                                       {"millimet*", 1e3}, {"cm", 1e4},        {"centimet*", 1e4},
                                       {"m", 1e6},         {"met*", 1e6},      {NULL, 0}};
    return convert(length, unit, units);
}

double hbip_seconds(double time, const char *unit)
{
    static const named_unit units[] = {{"ns", 1e-9},        {"us", 1e-6}, {"\xc2\xb5s", 1e-6},
                                       {"\\u00B5s", 1e-6},  {"ms", 1e-3}, {"msec*", 1e-3},
                                       {"millisec*", 1e-3}, {"s", 1},     {"sec*", 1},
                                       {"min*", 60},        {"h", 3600},  {"hr*", 3600},
                                       {"hour*", 3600},     {"d", 86400}, {NULL, 0}};
    return convert(time, unit, units);
}
