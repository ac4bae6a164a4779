#include "resources.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number in the given field of a file's first line; 0 for a word or a missing file. */
static double read_field(const char *folder, const char *name, int field)
{
    char path[PATH_MAX], line[64];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *next = fgets(line, sizeof line, file);
    (void)fclose(file);
    long long value = 0;
    for (int i = 0; next && i <= field; i++)
        value = strtoll(next, &next, 10);
    return (double)value;
}

static double own_quota(const char *folder, bool v2)
{
    const double quota = read_field(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const double period =
        v2 ? read_field(folder, "cpu.max", 1) : read_field(folder, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

/* The number after `key` in a file of such lines; 0 if there is none. */
static double read_keyed(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long long value = 0;
    for (char line[128]; fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtoll(line + strlen(key), NULL, 10);
    (void)fclose(file);
    return (double)value;
}

/* Cached files count as free, since the kernel gives them up. */
static double own_memory(const char *folder, bool v2)
{
    const double limit = read_field(folder, v2 ? "memory.max" : "memory.limit_in_bytes", 0);
    char path[PATH_MAX];
    if (limit <= 0 || snprintf(path, sizeof path, "%s/memory.stat", folder) >= (int)sizeof path)
        return INFINITY;
    return limit - read_keyed(path, v2 ? "anon " : "total_rss ");
}

typedef double own_limit(const char *folder, bool v2);

/* Shortens `group` up to the root, which is where a container sees its own group. */
static double inherited_quota(own_limit *limit, const char *mount, const char *controllers,
                              char *group)
{
    double quota = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) <
            (int)sizeof folder)
            quota = fmin(quota, limit(folder, *controllers == '\0'));
    }
    return quota;
}

static double tightest(own_limit *limit, const char *controller, const char *membership,
                       const char *mount)
{
    double quota = INFINITY;
    FILE *file = fopen(membership, "re");
    if (!file)
        return quota;
    /* Each line is "id:controllers:group". v2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        (void)strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && (*controllers == '\0' || strstr(controllers, controller)))
            quota = fmin(quota, inherited_quota(limit, mount, controllers, group));
    }
    (void)fclose(file);
    return quota;
}

double hbip_cgroup_quota(const char *membership, const char *mount)
{
    return tightest(own_quota, "cpu", membership, mount);
}

double hbip_cgroup_memory(const char *membership, const char *mount)
{
    return tightest(own_memory, "memory", membership, mount);
}

const hbip_parameter hbip_memory_parameters[] = {
    {"memory", HBIP_BYTES, 0, .default_text = "auto", .minimum = 16 << 20, .maximum = INFINITY,
     .help = "A bound on the memory used; what does not fit is solved in overlapping parts. Auto "
             "is what the machine and the process's cgroup have free."},
    {0}};

double hbip_memory_budget(double memory)
{
    if (!isnan(memory))
        return memory;
    const double available = 1024 * read_keyed("/proc/meminfo", "MemAvailable:");
    return fmin(available > 0 ? available : INFINITY,
                hbip_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup"));
}

int hbip_usable_cpus(void)
{
    const double quota = ceil(hbip_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    return (int)fmin(quota, fmin(omp_get_num_procs(), omp_get_max_threads()));
}
