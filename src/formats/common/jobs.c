#include "formats/common/jobs.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"

typedef struct {
    const job_list *jobs;
    pthread_mutex_t lock;
    void **idle_states;
    size_t idle_count;
    size_t first_failure;
    vxm_status status;
    vxm_report failure;
} job_run;

/* The bytes that a job fills in a spill file; 0 if there is none. */
static size_t spilled_part(const job_list *jobs) {
    return jobs->voxels && jobs->voxels->backed_by_file ? jobs->voxels->size / jobs->count : 0;
}

static void page_out_part(const job_list *jobs, size_t index) {
    const size_t size = spilled_part(jobs), part = jobs->backward ? jobs->count - 1 - index : index;
    if (size > 0)
        buffer_page_out(jobs->voxels, part * size, size);
}

static void run_job(void *context, size_t index) {
    job_run *run = context;
    pthread_mutex_lock(&run->lock);
    void *state = index < run->first_failure ? run->idle_states[--run->idle_count] : NULL;
    pthread_mutex_unlock(&run->lock);
    if (!state)
        return;

    vxm_report report = {0};
    const vxm_status status = run->jobs->run(run->jobs->context, state, index, &report);
    page_out_part(run->jobs, index);

    pthread_mutex_lock(&run->lock);
    run->idle_states[run->idle_count++] = state;
    if (status != VXM_OK && index < run->first_failure) {
        run->first_failure = index;
        run->status = status;
        run->failure = report;
    }
    pthread_mutex_unlock(&run->lock);
}

static size_t thread_count(const job_list *jobs) {
    const size_t held = jobs->voxels && !jobs->voxels->backed_by_file ? jobs->voxels->size : 0;
    const size_t budget = (40 << 20) + held / 5;
    const size_t useful = min_size(jobs->count, (size_t)pool_threads(0));
    const size_t threads =
        min_size(useful, budget / (jobs->scratch_bytes + spilled_part(jobs) + 1));
    return threads > 0 ? threads : 1;
}

static vxm_status run_on_threads(job_run *run, size_t threads, vxm_report *report) {
    for (; run->idle_count < threads; run->idle_count++) {
        run->idle_states[run->idle_count] = calloc(1, run->jobs->state_size + 1);
        if (!run->idle_states[run->idle_count])
            return FAIL_OUT_OF_MEMORY(report);
    }
    TRY(pool_run_on((int)threads, run->jobs->count, run_job, run, run->jobs->stage, report));
    return run->status == VXM_OK ? VXM_OK : FAIL(report, run->status, "%s", run->failure.message);
}

vxm_status jobs_run(const job_list *jobs, vxm_report *report) {
    const size_t threads = thread_count(jobs);
    job_run run = {.jobs = jobs,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .idle_states = calloc(threads, sizeof(void *)),
                   .first_failure = SIZE_MAX};
    if (!run.idle_states)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = run_on_threads(&run, threads, report);
    for (size_t i = 0; i < run.idle_count; i++) {
        if (jobs->release)
            jobs->release(run.idle_states[i]);
        free(run.idle_states[i]);
    }
    free(run.idle_states);
    return status;
}

void release_buffer(void *state) {
    buffer_free(state);
}
