#include "session/tasks.h"

#include <stdlib.h>

#include "base/machine.h"
#include "base/threads.h"

static bool keep_progress(void *user, const char *stage, double fraction) {
    task *self = user;
    pthread_mutex_lock(&self->list->progress_lock);
    COPY_TEXT(self->progress.stage, stage);
    self->progress.fraction = fraction;
    pthread_mutex_unlock(&self->list->progress_lock);
    return !self->cancelled;
}

static void keep_note(void *user, const char *text) {
    task *self = user;
    const size_t used = strlen(self->notes);
    snprintf(self->notes + used, sizeof self->notes - used, "%s%s", used ? "\n" : "", text);
}

static void *run(void *argument) {
    task *self = argument;
    self->status = self->kind->work(self->job, &self->report);
    self->done = true;
    self->list->wake(self->list->user);
    return NULL;
}

vxm_status task_start(task_list *list, const task_kind *kind, void *job, size_t job_size,
                      vxm_report *report) {
    task_cancel(list, kind);
    task *self = calloc(1, sizeof *self + job_size);
    if (!self) {
        if (kind->release)
            kind->release(job);
        return FAIL_OUT_OF_MEMORY(report);
    }
    self->older = list->newest;
    self->list = list;
    self->kind = self->progress.kind = kind;
    self->started = seconds_now();
    self->report = (vxm_report){.progress = keep_progress, .note = keep_note, .user = self};
    memcpy(self->job, job, job_size);
    const vxm_status status = thread_start(&self->thread, run, self, report);
    if (status == VXM_OK)
        list->newest = self;
    else
        task_free(self);
    return status;
}

void task_free(task *self) {
    if (self->kind->release)
        self->kind->release(self->job);
    free(self);
}

static bool is_live(const task *self, const task_kind *kind) {
    return !self->cancelled && (!kind || self->kind == kind);
}

void task_cancel(task_list *list, const task_kind *kind) {
    for (task *each = list->newest; each; each = each->older)
        if (is_live(each, kind))
            each->cancelled = true;
}

bool task_is_running(const task_list *list, const task_kind *kind) {
    for (const task *each = list->newest; each; each = each->older)
        if (is_live(each, kind))
            return true;
    return false;
}

bool task_get_progress(task_list *list, task_progress *progress) {
    const task *shown = list->newest;
    while (shown && (shown->cancelled || !shown->kind->title))
        shown = shown->older;
    if (!shown)
        return false;
    pthread_mutex_lock(&list->progress_lock);
    *progress = shown->progress;
    pthread_mutex_unlock(&list->progress_lock);
    progress->seconds = seconds_now() - shown->started;
    return true;
}

static task *join_and_unlink(task **link) {
    task *self = *link;
    *link = self->older;
    pthread_join(self->thread, NULL);
    return self;
}

task *task_take_done(task_list *list) {
    for (task **link = &list->newest; *link;) {
        if (!(*link)->done)
            link = &(*link)->older;
        else if ((*link)->cancelled)
            task_free(join_and_unlink(link));
        else
            return join_and_unlink(link);
    }
    return NULL;
}

void tasks_stop(task_list *list) {
    task_cancel(list, NULL);
    while (list->newest)
        task_free(join_and_unlink(&list->newest));
}
