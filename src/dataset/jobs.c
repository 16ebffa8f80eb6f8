#include "dataset/jobs.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"

typedef struct {
    const job_list *jobs;
    pthread_mutex_t lock;
    job_scratch **idle;
    size_t first_failure;
    vxm_status status;
    vxm_report failure;
} job_run;

static void run_job(void *context, size_t index) {
    job_run *run = context;
    pthread_mutex_lock(&run->lock);
    job_scratch *scratch = index < run->first_failure ? *run->idle : NULL;
    if (scratch)
        *run->idle = scratch->next_idle;
    pthread_mutex_unlock(&run->lock);
    if (!scratch)
        return;

    vxm_report report = {0};
    const vxm_status status = run->jobs->run(run->jobs->context, scratch, index, &report);

    pthread_mutex_lock(&run->lock);
    scratch->next_idle = *run->idle;
    *run->idle = scratch;
    if (status != VXM_OK && index < run->first_failure) {
        run->first_failure = index;
        run->status = status;
        run->failure = report;
    }
    pthread_mutex_unlock(&run->lock);
}

static vxm_status run_with(const job_list *jobs, job_scratch **idle, vxm_report *report) {
    const int threads = (int)min_size(jobs->count, (size_t)pool_threads(jobs->threads));
    job_scratch **link = idle;
    for (int i = 0; i < threads; i++, link = &(*link)->next_idle) {
        if (!*link && !(*link = calloc(1, sizeof **link + jobs->state_size)))
            return FAIL_OUT_OF_MEMORY(report);
        (*link)->release = jobs->release;
    }
    job_run run = {jobs, PTHREAD_MUTEX_INITIALIZER, idle, .first_failure = SIZE_MAX};
    TRY(pool_run_on(threads, jobs->count, run_job, &run, jobs->stage, report));
    return run.status == VXM_OK ? VXM_OK : FAIL(report, run.status, "%s", run.failure.message);
}

vxm_status jobs_run(const job_list *jobs, vxm_report *report) {
    job_scratch *own = NULL;
    const vxm_status status = run_with(jobs, jobs->kept ? jobs->kept : &own, report);
    jobs_free_scratches(own);
    return status;
}

void jobs_free_scratches(job_scratch *kept) {
    for (job_scratch *next; kept; kept = next) {
        next = kept->next_idle;
        if (kept->release)
            kept->release(kept->state);
        buffer_free(&kept->bytes);
        free(kept);
    }
}

void release_buffer(void *state) {
    buffer_free(state);
}
