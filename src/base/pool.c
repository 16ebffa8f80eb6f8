#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/machine.h"
#include "base/numbers.h"
#include "base/report.h"

static const double SECONDS_BETWEEN_REPORTS = 0.005;

/* A quarter of the usual, as every stack counts against `ulimit -v`. */
enum { WORKER_STACK_BYTES = 2 << 20 };

/* The jobs of one run. It lives on its caller's stack. */
typedef struct batch {
    pool_job *job;
    void *context;
    size_t count;
    atomic_size_t next_job;
    int vacancies, busy_workers;
    struct batch *older;
} batch;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t batch_posted, worker_left;
    batch *newest;
    int workers;
} worker_pool;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }

static worker_pool pool = EMPTY_POOL;
static atomic_int thread_limit;
static atomic_uint batches_posted;

void vxm_limit_threads(int threads) {
    thread_limit = threads;
}

int pool_threads(int threads) {
    const int limit = thread_limit;
    if (limit > 0)
        return threads > 0 ? min_int(threads, limit) : limit;
    return threads > 0 ? threads : usable_core_count();
}

static bool run_next_job(batch *jobs) {
    const size_t index = atomic_fetch_add_explicit(&jobs->next_job, 1, memory_order_relaxed);
    if (index >= jobs->count)
        return false;
    jobs->job(jobs->context, index);
    return true;
}

/* The newest batch comes first, so that a frame does not queue behind a long read. */
static void *work(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        batch *jobs = pool.newest;
        while (jobs && (jobs->vacancies == 0 || jobs->next_job >= jobs->count))
            jobs = jobs->older;
        if (!jobs) {
            pthread_cond_wait(&pool.batch_posted, &pool.lock);
            continue;
        }
        jobs->vacancies--;
        jobs->busy_workers++;
        const unsigned joined_at = batches_posted;
        pthread_mutex_unlock(&pool.lock);
        while (run_next_job(jobs) && batches_posted == joined_at) {
        }
        pthread_mutex_lock(&pool.lock);
        jobs->vacancies++;
        if (--jobs->busy_workers == 0)
            pthread_cond_broadcast(&pool.worker_left);
    }
    return unused;
}

/* A forked child has none of its parent's threads. */
static void forget_workers(void) {
    pool = (worker_pool)EMPTY_POOL;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

static void grow_pool(int workers) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    pthread_t thread;
    while (pool.workers < workers && pthread_create(&thread, &attributes, work, NULL) == 0)
        pool.workers++;
    pthread_attr_destroy(&attributes);
}

static void post(batch *jobs) {
    pthread_mutex_lock(&pool.lock);
    grow_pool(jobs->vacancies);
    jobs->older = pool.newest;
    pool.newest = jobs;
    batches_posted++;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.batch_posted);
}

/* Lets no further job start, and waits for those that have. */
static void withdraw(batch *jobs) {
    jobs->next_job = jobs->count;
    pthread_mutex_lock(&pool.lock);
    batch **link = &pool.newest;
    while (*link != jobs)
        link = &(*link)->older;
    *link = jobs->older;
    while (jobs->busy_workers > 0)
        pthread_cond_wait(&pool.worker_left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

/* The caller's share of the jobs. It alone reports, so callbacks stay on its thread. */
static vxm_status work_and_report(batch *jobs, const char *stage, vxm_report *report) {
    double last_report = seconds_now();
    while (run_next_job(jobs)) {
        if (!report || !report->progress || seconds_now() < last_report + SECONDS_BETWEEN_REPORTS)
            continue;
        last_report = seconds_now();
        const size_t started = min_size(jobs->next_job, jobs->count);
        TRY(report_progress(report, stage, (double)started / (double)jobs->count));
    }
    return VXM_OK;
}

vxm_status pool_run_on(int threads, size_t count, pool_job *job, void *context, const char *stage,
                       vxm_report *report) {
    TRY(report_progress(report, stage, 0));
    const int workers = (int)min_size(count, (size_t)pool_threads(threads)) - 1;
    batch jobs = {job, context, count, .vacancies = workers};
    if (workers <= 0)
        return work_and_report(&jobs, stage, report);
    post(&jobs);
    const vxm_status status = work_and_report(&jobs, stage, report);
    withdraw(&jobs);
    return status;
}

pool_task *pool_start(pool_job *job, void *context) {
    const int workers = pool_threads(0) - 1;
    batch *task = workers > 0 ? malloc(sizeof *task) : NULL;
    if (!task) {
        job(context, 0);
        return NULL;
    }
    *task = (batch){job, context, 1, .vacancies = workers};
    post(task);
    return task;
}

void pool_finish(pool_task *task) {
    if (!task)
        return;
    run_next_job(task);
    withdraw(task);
    free(task);
}
