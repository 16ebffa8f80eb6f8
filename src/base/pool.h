/* Spreads numbered jobs over threads. */
#pragma once

#include "voxmarch.h"

typedef struct pool pool;

typedef void pool_job(void *context, size_t index);

/* `threads` counts the caller; 0 is every core. If the system refuses some, the pool is smaller. */
vxm_status pool_create(int threads, pool **created, vxm_report *report);
void pool_destroy(pool *workers);
int pool_size(const pool *workers);

/* Runs jobs 0 to count - 1 and waits. Only cancellation, through `report`, makes it fail. */
vxm_status pool_run(pool *workers, size_t count, pool_job *job, void *context, const char *stage,
                    vxm_report *report);

/* pool_run on every core, for work that happens once. */
vxm_status pool_run_once(size_t count, pool_job *job, void *context, const char *stage,
                         vxm_report *report);
