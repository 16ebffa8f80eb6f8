/* Threads that live outside the pool, and timed waits that a change of the date cannot upset. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "base/report.h"

static inline vxm_status thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
                                      vxm_report *report) {
    if (pthread_create(thread, NULL, run, argument) == 0)
        return VXM_OK;
    return FAIL(report, VXM_ERROR_MEMORY,
                "cannot start a thread; close other programs or raise the limit");
}

/* For pthread_cond_timedwait with time_in. */
static inline void steady_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &steady);
}

static inline struct timespec time_in(double seconds) {
    struct timespec then;
    clock_gettime(CLOCK_MONOTONIC, &then);
    const long long nanoseconds = then.tv_nsec + (long long)(seconds * 1e9);
    then.tv_sec += nanoseconds / 1000000000;
    then.tv_nsec = nanoseconds % 1000000000;
    return then;
}
