/* The one pool of worker threads. Any thread may run jobs on it at any time, a job too. */
#pragma once

#include "voxmarch.h"

typedef void pool_job(void *context, size_t index);

/* How many threads, the caller's included, work for a run that asks for `threads`; 0 asks for all.
 * It is fewer if the system refuses some, or while other runs keep them busy. */
int pool_threads(int threads);

/* Runs jobs 0 to count - 1, started in order, and waits. Only cancellation makes it fail. */
vxm_status pool_run_on(int threads, size_t count, pool_job *job, void *context, const char *stage,
                       vxm_report *report);

static inline vxm_status pool_run(size_t count, pool_job *job, void *context, const char *stage,
                                  vxm_report *report) {
    return pool_run_on(0, count, job, context, stage, report);
}

typedef struct batch pool_task;

/* Starts job 0 and returns at once. With no thread to spare it runs the job, and returns NULL. */
pool_task *pool_start(pool_job *job, void *context);

/* Waits for the job, or runs it here if no worker has begun it. `task` may be NULL. */
void pool_finish(pool_task *task);
