/* Keeps launches short on a card that drives a display, where the system ends any kernel that runs
 * for two seconds or so. Work is counted in texture fetches. */
#pragma once

#include "render/gpu_device.h"

typedef struct {
    int is_watched, multiprocessors;
} gpu_watchdog;

vxm_status watchdog_find(gpu_watchdog *watchdog, int device, vxm_report *report);

/* Launches the items from `first` on. It may take fewer than `*count`, and then says so. */
typedef cudaError_t part_launcher(const void *job, int first, int *count, cudaStream_t stream);

typedef struct {
    part_launcher *launch;
    const void *job;
    const char *stage;
    int items;
    double threads, fetches; /* for each item, and the most for each thread */
} divisible_work;

/* Without a watchdog, this is one launch and no wait. */
vxm_status watchdog_launch(const gpu_watchdog *watchdog, const divisible_work *work,
                           cudaStream_t stream, vxm_report *report);
