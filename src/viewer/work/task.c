#include "viewer/work/task.h"

#include <GLFW/glfw3.h>
#include <stdatomic.h>

#include "viewer/base/support.h"
#include "viewer/base/thread.h"

typedef struct task {
    struct task *older;
    void *job;
    pthread_t thread;
    bool has_thread;
    double started;
    atomic_bool cancelled, done;
    task_progress progress; /* under progress_lock */

    /* The task's thread owns these until it is done. */
    vxm_status status;
    vxm_report report;
    char notes[VXM_MESSAGE_SIZE];
} task;

static task *newest;
static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;

static bool keep_progress(void *user, const char *stage, double fraction) {
    task *self = user;
    pthread_mutex_lock(&progress_lock);
    COPY_TEXT(self->progress.stage, stage);
    self->progress.fraction = fraction;
    pthread_mutex_unlock(&progress_lock);
    return !self->cancelled;
}

static void keep_note(void *user, const char *text) {
    task *self = user;
    const size_t used = strlen(self->notes);
    snprintf(self->notes + used, sizeof self->notes - used, "%s%s", used ? "\n" : "", text);
}

static void *run(void *argument) {
    task *self = argument;
    self->status = self->progress.kind->work(self->job, &self->report);
    self->done = true;
    glfwPostEmptyEvent();
    return NULL;
}

void task_start(const task_kind *kind, void *job) {
    task_cancel(kind);
    task *self = allocate(sizeof *self);
    self->older = newest;
    self->job = job;
    self->started = glfwGetTime();
    self->progress.kind = kind;
    self->report = (vxm_report){.progress = keep_progress, .note = keep_note, .user = self};
    newest = self;
    const vxm_status status = start_thread(&self->thread, run, self, &self->report);
    self->has_thread = status == VXM_OK;
    if (!self->has_thread) {
        self->status = status;
        self->done = true;
    }
}

static bool is_live(const task *self, const task_kind *kind) {
    return !self->cancelled && (!kind || self->progress.kind == kind);
}

void task_cancel(const task_kind *kind) {
    for (task *each = newest; each; each = each->older)
        if (is_live(each, kind))
            each->cancelled = true;
}

bool task_is_running(const task_kind *kind) {
    for (const task *each = newest; each; each = each->older)
        if (is_live(each, kind))
            return true;
    return false;
}

/* The task leaves the list first, since finishing it may start others. */
static void retire(task **link, viewer *app) {
    task *self = *link;
    *link = self->older;
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    const task_kind *kind = self->progress.kind;
    if (!self->cancelled)
        kind->finish(app, self->job,
                     (task_outcome){self->status, self->report.message, self->notes});
    if (kind->release)
        kind->release(self->job);
    free(self->job);
    free(self);
}

bool tasks_collect(viewer *app) {
    bool any = false;
    for (task **link = &newest; *link;) {
        if ((*link)->done) {
            retire(link, app);
            any = true;
        } else {
            link = &(*link)->older;
        }
    }
    return any;
}

void tasks_stop(void) {
    task_cancel(NULL);
    while (newest)
        retire(&newest, NULL);
}

bool task_get_progress(task_progress *progress) {
    const task *shown = newest;
    while (shown && !(is_live(shown, NULL) && shown->progress.kind->title))
        shown = shown->older;
    if (!shown)
        return false;
    pthread_mutex_lock(&progress_lock);
    *progress = shown->progress;
    pthread_mutex_unlock(&progress_lock);
    progress->seconds = glfwGetTime() - shown->started;
    return true;
}
