/* Jobs that can fail, on the pool, each thread with a scratch of its own. */
#pragma once

#include "base/buffer.h"

/* Scratches that no job is using. NULL is none. */
typedef struct idle_scratch idle_scratch;

typedef struct {
    const char *stage;
    size_t count;
    void *context;
    /* `report` takes a message and has no callbacks. */
    vxm_status (*run)(void *context, void *scratch, size_t index, vxm_report *report);

    size_t state_size;              /* of a scratch, which starts as zeros */
    void (*release)(void *scratch); /* may be NULL */
    idle_scratch **kept;            /* optional: where scratches wait for a later run */
    int threads;                    /* 0 is all */

} job_list;

/* After a failure no later job starts, and the earliest job's failure is the one reported. */
vxm_status jobs_run(const job_list *jobs, vxm_report *report);

void jobs_free_scratches(idle_scratch *kept);

/* The `release` for a scratch that is a buffer. */
void release_buffer(void *scratch);
