#include "viewer/state/counting.h"

typedef struct {
    document *source;
    histogram *counted;
} counting;

static vxm_status count(void *job, vxm_report *report) {
    counting *self = job;
    return histogram_take(self->source->volume, self->counted, report);
}

static void finish_counting(viewer *app, void *job, task_outcome outcome) {
    counting *self = job;
    if (outcome.status != VXM_OK) {
        viewer_set_status(app, "No histogram: %s", outcome.message);
        return;
    }
    app->histogram = self->counted;
    self->counted = NULL;
}

static void release_counting(void *job) {
    counting *self = job;
    document_release(self->source);
    free(self->counted);
}

static const task_kind COUNTING = {NULL, count, finish_counting, release_counting};

void count_histogram(viewer *app) {
    free(app->histogram);
    app->histogram = NULL;
    counting *job = allocate(sizeof *job);
    *job = (counting){document_hold(app->engine->source), allocate(sizeof *job->counted)};
    task_start(&COUNTING, job);
}
