#include "cpus.h"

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

/* Shortens `group` up to the root, which is where a container sees its own group. */
static double inherited_quota(const char *mount, const char *controllers, char *group)
{
    double quota = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) <
            (int)sizeof folder)
            quota = fmin(quota, own_quota(folder, *controllers == '\0'));
    }
    return quota;
}

double hbip_cgroup_quota(const char *membership, const char *mount)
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
        if (group && (*controllers == '\0' || strstr(controllers, "cpu")))
            quota = fmin(quota, inherited_quota(mount, controllers, group));
    }
    (void)fclose(file);
    return quota;
}

int hbip_usable_cpus(void)
{
    const double quota = ceil(hbip_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    return (int)fmin(quota, fmin(omp_get_num_procs(), omp_get_max_threads()));
}
