/* How many threads can really run. OpenMP's default ignores the quota of a container or a job. */
#ifndef HBIP_CPUS_H
#define HBIP_CPUS_H

/* The least of the affinity mask's size, the cgroup quota rounded up and OpenMP's own setting. */
int hbip_usable_cpus(void);

/* In CPUs: the tightest quota on the groups that the file `membership` lists and on their
   ancestors, in cgroup v1 or v2 mounted at `mount`. Infinite if there is none. */
double hbip_cgroup_quota(const char *membership, const char *mount);

#endif
