/* Jobs that can fail, on every core, each thread with a state of its own. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *stage;
    size_t count;
    void *context;
    /* `report` takes a message and has no callbacks. */
    vxm_status (*run)(void *context, void *state, size_t index, vxm_report *report);

    size_t state_size;            /* a state starts as zeros, and passes from job to job */
    void (*release)(void *state); /* may be NULL */

    /* Optional: what the jobs fill, an equal part each. A spill file's parts are paged out. */
    const buffer *voxels;
    bool backward; /* the first job fills the last part */

    /* Fewer threads run where their scratch memory would outweigh the voxels being read. */
    size_t scratch_bytes;
} job_list;

/* After a failure no later job starts, and the earliest job's failure is the one reported. */
vxm_status jobs_run(const job_list *jobs, vxm_report *report);

/* The `release` for a state that is a buffer. */
void release_buffer(void *state);
