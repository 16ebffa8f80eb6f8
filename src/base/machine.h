/* The clock, and the cores and memory that this process may use. */
#pragma once

double seconds_now(void);

int machine_core_count(void);

/* The cores that the process's affinity and its cgroup's quota allow. */
int usable_core_count(void);

/* The bytes that the machine and the process's cgroup both have free. */
double memory_available(void);

/* The bytes that `ulimit -v` still allows to be mapped; infinite without one. */
double address_space_available(void);

/* What the process's cgroup and all those above it allow; infinite where nothing is limited.
 * `root` is the folder that holds proc/ and sys/, which is "" outside tests. */
double cgroup_cores(const char *root);
double cgroup_free_memory(const char *root);
