/* A session's slow work, such as a load, each on a thread of its own. Only the session's own thread
 * calls these. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "voxmarch.h"

typedef struct session session;
typedef struct session_event session_event;

typedef struct {
    const char *title; /* shown with the progress; NULL to work unseen */
    /* On the task's thread. */
    vxm_status (*work)(void *job, vxm_report *report);
    /* On the session's thread, unless the task was cancelled. `event` has the status of `work`. */
    void (*finish)(session *owner, void *job, session_event *event, vxm_report *report);
    /* Last of all, in any case. May be NULL. */
    void (*release)(void *job);
} task_kind;

typedef struct {
    const task_kind *kind;
    char stage[64];
    double fraction, seconds;
} task_progress;

typedef struct {
    struct task *newest;
    pthread_mutex_t progress_lock;
    void (*wake)(void *user); /* called on a task's thread when it is done */
    void *user;
} task_list;

typedef struct task {
    struct task *older;
    task_list *list;
    const task_kind *kind;
    pthread_t thread;
    double started;
    atomic_bool cancelled, done;
    task_progress progress; /* under the list's lock */

    /* The task's thread owns these until it is done. */
    vxm_status status;
    vxm_report report;
    char notes[VXM_MESSAGE_SIZE]; /* one a line */
    max_align_t job[];
} task;

/* Works on a copy of `job`, which is released even if the task cannot start. Cancels any earlier
 * task of the same kind. */
vxm_status task_start(task_list *list, const task_kind *kind, void *job, size_t job_size,
                      vxm_report *report);

/* For both of these, NULL stands for every kind. Neither waits. */
void task_cancel(task_list *list, const task_kind *kind);
bool task_is_running(const task_list *list, const task_kind *kind);

/* Of the newest task that has a title, if there is one. */
bool task_get_progress(task_list *list, task_progress *progress);

/* A task whose work is done, for the caller to finish and free; or NULL. Cancelled ones are freed
 * on the way. */
task *task_take_done(task_list *list);
void task_free(task *self);

/* Cancels every task, and waits. */
void tasks_stop(task_list *list);
