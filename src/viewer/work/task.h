/* Slow work, such as a load, each on a thread of its own. Call these from the window's thread. */
#pragma once

#include "voxmarch.h"

typedef struct viewer viewer;

typedef struct {
    vxm_status status;
    const char *message; /* after a failure */
    const char *notes;   /* one a line */
} task_outcome;

typedef struct {
    const char *title; /* shown with the progress; NULL to work unseen */
    /* On the task's thread. */
    vxm_status (*work)(void *job, vxm_report *report);
    /* On the window's thread, unless the task was cancelled. */
    void (*finish)(viewer *app, void *job, task_outcome outcome);
    /* Last of all, in any case. May be NULL. */
    void (*release)(void *job);
} task_kind;

/* Takes `job`, which it will free. Cancels any earlier task of the same kind. */
void task_start(const task_kind *kind, void *job);

/* For both of these, NULL stands for every kind. Neither waits. */
void task_cancel(const task_kind *kind);
bool task_is_running(const task_kind *kind);

/* Finishes the tasks whose work is done. Returns whether there were any. */
bool tasks_collect(viewer *app);

/* Cancels every task, and waits. */
void tasks_stop(void);

typedef struct {
    const task_kind *kind;
    char stage[64];
    double fraction, seconds;
} task_progress;

/* Of the newest task that has a title, if there is one. */
bool task_get_progress(task_progress *progress);
