/* The clock and the cores. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline int machine_core_count(void) {
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

/* The cores that this process may run on. */
static inline int usable_core_count(void) {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return known ? CPU_COUNT(&allowed) : machine_core_count();
}
