/* The processors and the memory that the process can really use, in a container or a job too. */
#ifndef HBIP_RESOURCES_H
#define HBIP_RESOURCES_H

#include "parameter.h"

/* The least of the affinity mask's size, the cgroup quota rounded up and OpenMP's own setting. */
int hbip_usable_cpus(void);

/* The row `memory`, for the kinds that can work within a bound. Its struct is one double. */
extern const hbip_parameter hbip_memory_parameters[];

/* In bytes: the row's value or, for auto, what the machine and the cgroup have free. */
double hbip_memory_budget(double memory);

/* The tightest limits on the groups that the file `membership` lists and on their ancestors, in
   cgroup v1 or v2 mounted at `mount`: in CPUs, and in free bytes. Infinite if there is none. */
double hbip_cgroup_quota(const char *membership, const char *mount);
double hbip_cgroup_memory(const char *membership, const char *mount);

#endif
