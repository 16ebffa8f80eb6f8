#include "faults.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_int calls, first_to_fail = INT_MAX, last_to_fail;
static _Atomic(const char *) failed_call; /* the first */
static atomic_bool cuda_has_failed;

bool call_fails(const char *name) {
    const int call = ++calls;
    if (call == first_to_fail)
        failed_call = name;
    const bool fails = call >= first_to_fail && call <= last_to_fail;
    if (fails && strncmp(name, "cuda", 4) == 0)
        cuda_has_failed = true;
    return fails;
}

bool faults_stop(void) {
    first_to_fail = INT_MAX;
    return failed_call != NULL;
}

enum { MAX_HELD = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t held[MAX_HELD]; /* inverted, or LeakSanitizer would take each for still in use */
static atomic_int count;

void hold(const void *thing) {
    if (!thing)
        return;
    pthread_mutex_lock(&lock);
    if (count == MAX_HELD)
        abort();
    held[count++] = ~(uintptr_t)thing;
    pthread_mutex_unlock(&lock);
}

void release(const void *thing) {
    pthread_mutex_lock(&lock);
    for (int i = count - 1; i >= 0; i--) {
        if (held[i] == ~(uintptr_t)thing) {
            held[i] = held[--count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

int held_count(void) {
    return count;
}

static int open_file_count(void) {
    DIR *folder = opendir("/proc/self/fd");
    int files = 0;
    while (folder && readdir(folder))
        files++;
    if (folder)
        closedir(folder);
    return files;
}

static const char *complaint_about(vxm_status status, const char *message) {
    if (status == VXM_OK)
        return NULL;
    if (!failed_call)
        return "it failed by itself";
    const bool blames_gpu = status == VXM_ERROR_DEVICE || status == VXM_ERROR_UNAVAILABLE;
    if (status != VXM_ERROR_MEMORY && !(blames_gpu && cuda_has_failed))
        return "the status does not give the cause";
    return strstr(message, blames_gpu ? "GPU" : "memory") ? NULL
                                                          : "the message does not give the cause";
}

/* Returns whether the job got as far as the first call that fails. */
static bool run_failing(int first, int last, const char *what, fallible_job *job, void *context) {
    const int held_before = held_count(), files_before = open_file_count();
    vxm_report report = {0};
    calls = 0;
    cuda_has_failed = false;
    failed_call = NULL;
    last_to_fail = last;
    first_to_fail = first;
    const vxm_status status = job(context, &report);
    const bool reached = faults_stop();
    const char *complaint = held_count() != held_before ? "it leaked"
                            : open_file_count() != files_before
                                ? "it left a file open"
                                : complaint_about(status, report.message);
    if (complaint)
        fail_msg("%s, with call %d (%s)%s failing: %s. Status %d: %s", what, first,
                 reached ? failed_call : "none", last > first ? " and all later ones" : "",
                 complaint, status, report.message);
    return reached;
}

int fail_each_call(const char *what, fallible_job *job, void *context) {
    vxm_report report = {0};
    failed_call = NULL;
    assert_ok(job(context, &report), &report); /* what CUDA opens once is then open */
    int call = 1;
    while (run_failing(call, call, what, job, context))
        call++;
    for (int first = 1; run_failing(first, INT_MAX, what, job, context);)
        first++;
    return call - 1;
}
