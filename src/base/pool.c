#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "common/machine.h"

static const double SECONDS_BETWEEN_REPORTS = 0.005;

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    unsigned round; /* rises with each pool_run */
    int busy_helpers;
    bool closing;

    pool_job *job;
    void *context;
    size_t count;
    atomic_size_t next;

    int helper_count;
    pthread_t helpers[];
};

static bool run_next_job(pool *workers) {
    const size_t index = atomic_fetch_add_explicit(&workers->next, 1, memory_order_relaxed);
    if (index >= workers->count)
        return false;
    workers->job(workers->context, index);
    return true;
}

static void *help(void *argument) {
    pool *workers = argument;
    pthread_mutex_lock(&workers->lock);
    for (unsigned finished_round = 0;; finished_round++) {
        while (workers->round == finished_round && !workers->closing)
            pthread_cond_wait(&workers->work_posted, &workers->lock);
        if (workers->closing)
            break;
        pthread_mutex_unlock(&workers->lock);
        while (run_next_job(workers)) {
        }
        pthread_mutex_lock(&workers->lock);
        if (--workers->busy_helpers == 0)
            pthread_cond_signal(&workers->work_done);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

vxm_status pool_create(int threads, pool **created, vxm_report *report) {
    const int wanted = (threads > 0 ? threads : usable_core_count()) - 1;
    pool *workers = calloc(1, sizeof *workers + (size_t)wanted * sizeof(pthread_t));
    if (!workers)
        return FAIL_OUT_OF_MEMORY(report);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->work_posted, NULL);
    pthread_cond_init(&workers->work_done, NULL);
    while (workers->helper_count < wanted &&
           pthread_create(&workers->helpers[workers->helper_count], NULL, help, workers) == 0)
        workers->helper_count++;
    *created = workers;
    return VXM_OK;
}

void pool_destroy(pool *workers) {
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->work_posted);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->helper_count; i++)
        pthread_join(workers->helpers[i], NULL);
    pthread_cond_destroy(&workers->work_done);
    pthread_cond_destroy(&workers->work_posted);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

int pool_size(const pool *workers) {
    return workers->helper_count + 1;
}

/* The caller's share of the jobs. It alone reports, so callbacks stay on its thread. */
static vxm_status work_and_report(pool *workers, const char *stage, vxm_report *report) {
    double last_report = seconds_now();
    while (run_next_job(workers)) {
        if (!report || !report->progress || seconds_now() < last_report + SECONDS_BETWEEN_REPORTS)
            continue;
        last_report = seconds_now();
        const size_t started = min_size(atomic_load(&workers->next), workers->count);
        TRY(report_progress(report, stage, (double)started / (double)workers->count));
    }
    return VXM_OK;
}

vxm_status pool_run(pool *workers, size_t count, pool_job *job, void *context, const char *stage,
                    vxm_report *report) {
    TRY(report_progress(report, stage, 0));
    pthread_mutex_lock(&workers->lock);
    workers->job = job;
    workers->context = context;
    workers->count = count;
    atomic_store(&workers->next, 0);
    workers->busy_helpers = workers->helper_count;
    workers->round++;
    pthread_cond_broadcast(&workers->work_posted);
    pthread_mutex_unlock(&workers->lock);

    const vxm_status status = work_and_report(workers, stage, report);
    atomic_store(&workers->next, count); /* after a cancellation, no further job starts */

    pthread_mutex_lock(&workers->lock);
    while (workers->busy_helpers > 0)
        pthread_cond_wait(&workers->work_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    return status;
}

vxm_status pool_run_once(size_t count, pool_job *job, void *context, const char *stage,
                         vxm_report *report) {
    pool *workers = NULL;
    TRY(pool_create(max_int(1, (int)min_size(count, (size_t)usable_core_count())), &workers,
                    report));
    const vxm_status status = pool_run(workers, count, job, context, stage, report);
    pool_destroy(workers);
    return status;
}
