/* Opening volumes and scenes, changing the renderer, and counting the histogram. */
#include <stdlib.h>

#include "base/input.h"
#include "base/report.h"
#include "base/threads.h"
#include "formats/raw/raw.h"
#include "session/raw_shapes.h"
#include "session/session.h"

/* ---- The histogram --------------------------------------------------------------------------- */

typedef struct {
    int layer;
    shared_volume *volume;
    tiered_histogram *counted;
} counting;

static vxm_status count(void *job, vxm_report *report) {
    counting *self = job;
    self->counted = calloc(1, sizeof *self->counted);
    return self->counted ? histogram_take(self->volume->volume, self->counted, report)
                         : FAIL_OUT_OF_MEMORY(report);
}

static void finish_counting(session *owner, void *job, session_event *event, vxm_report *report) {
    (void)report;
    counting *self = job;
    event->kind = SESSION_COUNTED;
    if (event->status == VXM_OK) {
        owner->data[self->layer].histogram = self->counted;
        self->counted = NULL;
    }
}

static void release_counting(void *job) {
    counting *self = job;
    shared_volume_release(self->volume);
    free(self->counted);
}

static const task_kind COUNTING = {NULL, count, finish_counting, release_counting};

/* A session does without, if the task cannot start. */
static void count_histogram(session *self, int layer) {
    layer_data *data = &self->data[layer];
    free(data->histogram);
    data->histogram = NULL;
    counting job = {layer, shared_volume_retain(data->volume), NULL};
    task_start(&self->tasks, &COUNTING, &job, sizeof job, NULL);
}

/* ---- On the task's thread -------------------------------------------------------------------- */

typedef struct {
    session_event_kind purpose;
    open_request request;
    session_options options;
    shared_volume *volume; /* given, if only the machine changes */
    shared_renderer *renderer;
    raw_extent extent; /* if the shape is in question */
} opening;

/* A PNG holds its volume's name but not the folder, and is seldom saved beside it. */
static const char *find_volume(const opening *self, const char *named) {
    const char *name = text_file_name(named), *open = self->request.already_open;
    if (file_exists(named))
        return named;
    if (*open && strcmp(name, text_file_name(open)) == 0)
        return open;
    return self->options.is_built_in && self->options.is_built_in(name) ? name : NULL;
}

static vxm_status read_scene(opening *self, vxm_report *report) {
    const layer_source file = self->request.document.sources[0];
    char named[PATH_MAX];
    vxm_read_options read = file.read;
    vxm_scene scene = vxm_default_scene();
    TRY(vxm_scene_load(file.path, named, sizeof named, &read, &scene, report));
    const char *found = find_volume(self, named);
    if (!found)
        return FAIL(report, VXM_ERROR_FILE,
                    "%.600s: cannot find its volume '%.600s'; open that first, and then this again",
                    file.path, text_file_name(named));
    return document_begin(&self->request.document, found, &read, &scene, NULL, true, report);
}

/* If this fails, so will creating the renderer, with the same message. */
static void *start_gpu(void *machine) {
    char name[1];
    vxm_probe_device(machine, name, sizeof name, NULL);
    return NULL;
}

/* The GPU starts meanwhile, if it may be needed. */
static vxm_status read_whole(opening *self, const layer_source *source, vxm_report *report) {
    /* Only large files are mapped: a session stays open for hours, and its file may be rewritten.
     */
    vxm_read_options read = source->read;
    read.map = self->purpose == SESSION_PREVIEW_REPLACED;
    vxm_renderer_options gpu = self->request.machine;
    gpu.backend = VXM_BACKEND_GPU;
    pthread_t starter;
    const bool starting = self->request.machine.backend != VXM_BACKEND_CPU &&
                          thread_start(&starter, start_gpu, &gpu, NULL) == VXM_OK;
    const vxm_status status =
        shared_volume_open(self->options.open_volume, source->path, &read, &self->volume, report);
    if (starting)
        pthread_join(starter, NULL);
    if (status == VXM_ERROR_SHAPE)
        raw_measure(source->path, &self->extent, NULL);
    return status;
}

static vxm_status read_volume(opening *self, vxm_report *report) {
    open_request *request = &self->request;
    const layer_source *source = request->document.sources;
    if (request->may_be_scene &&
        (text_ends_with(source->path, ".json") || vxm_is_scene_file(source->path)))
        TRY(read_scene(self, report));
    request->may_be_scene = false;
    if (self->purpose == SESSION_OPENED)
        self->volume = shared_volume_preview(source->path, &source->read, report);
    if (!self->volume)
        TRY(read_whole(self, source, report));
    document_set_volume(&request->document, 0, self->volume->volume);
    return request->keeps_choices ? VXM_OK : document_resolve(&request->document, false, report);
}

static vxm_status open_volume(void *job, vxm_report *report) {
    opening *self = job;
    if (!self->volume)
        TRY(read_volume(self, report));
    return shared_renderer_create(self->volume, &self->request.machine, &self->renderer, report);
}

static void release_opening(void *job) {
    opening *self = job;
    shared_renderer_release(self->renderer);
    shared_volume_release(self->volume);
}

/* ---- On the session's thread ----------------------------------------------------------------- */

static vxm_status start(session *self, session_event_kind purpose, const open_request *request,
                        vxm_report *report) {
    opening job = {.purpose = purpose, .request = *request, .options = self->options};
    if (purpose == SESSION_MACHINE_CHANGED)
        job.volume = shared_volume_retain(self->data->volume);
    else
        self->last_attempt = *request;
    return task_start(&self->tasks, &OPENING, &job, sizeof job, report);
}

/* What was chosen from the sample gives way to the whole volume's. Edits made meanwhile stay. */
static void choose_again(session *self) {
    document *now = &self->document;
    const scene_layer *wanted = now->wanted.layers;
    if (document_resolve(now, now->has_turned, NULL) == VXM_OK &&
        (transfer_is_automatic(&wanted->transfer) || isnan(wanted->range[0])))
        history_restart(&self->history, now); /* its steps hold the sample's choices */
}

static vxm_status adopt(session *self, const opening *done, vxm_report *report) {
    shared_renderer_release(self->renderer);
    self->renderer = shared_renderer_retain(done->renderer);
    self->options.machine = done->request.machine;
    if (done->purpose == SESSION_MACHINE_CHANGED)
        return VXM_OK;
    shared_volume_release(self->data->volume);
    self->data->volume = shared_volume_retain(done->volume);
    self->data->serial++;
    /* A preview's histogram spares reading a paged file again. */
    if (done->purpose == SESSION_OPENED || !done->volume->in_memory)
        count_histogram(self, 0);
    if (done->purpose == SESSION_PREVIEW_REPLACED) {
        document_set_volume(&self->document, 0, done->volume->volume);
        if (!done->request.keeps_choices)
            choose_again(self);
        return VXM_OK;
    }
    self->document = done->request.document;
    history_restart(&self->history, &self->document);
    return done->volume->is_reduced ? start(self, SESSION_PREVIEW_REPLACED, &done->request, report)
                                    : VXM_OK;
}

static void finish_opening(session *self, void *job, session_event *event, vxm_report *report) {
    const opening *done = job;
    event->kind = done->purpose;
    if (event->status == VXM_OK) {
        event->status = adopt(self, done, report);
    } else if (event->status == VXM_ERROR_SHAPE) {
        self->last_attempt = done->request;
        ask_for_shape(self, &done->extent, report ? report->message : "");
    }
}

const task_kind OPENING = {"Opening", open_volume, finish_opening, release_opening};

/* ---- Commands -------------------------------------------------------------------------------- */

vxm_status session_open(session *self, const document *wanted, vxm_report *report) {
    return start(self, SESSION_OPENED,
                 &(open_request){.document = *wanted, .machine = self->options.machine}, report);
}

/* ParaView's presets are a JSON array, and a scene is an object. */
static bool is_transfer_function(const char *path) {
    if (text_ends_with(path, ".vp") || text_ends_with(path, ".vp.json"))
        return true;
    input_file file;
    if (!text_ends_with(path, ".json") || input_open(&file, path, NULL) != VXM_OK)
        return false;
    char head[64] = "";
    input_read(&file, 0, head, min_size(file.size, sizeof head - 1), NULL);
    input_close(&file);
    return head[strcspn(head, "[{")] == '[';
}

vxm_status session_open_path(session *self, const char *path, vxm_report *report) {
    if (is_transfer_function(path))
        return self->renderer ? session_set(self, "tf", path, report)
                              : FAIL(report, VXM_ERROR_ARGUMENT,
                                     "%s: it is a transfer function; open a volume first", path);
    open_request request = {.machine = self->options.machine, .may_be_scene = true};
    vxm_read_options read = self->defaults.read;
    read.memory = self->last_attempt.document.sources->read.memory;
    TRY(document_begin(&request.document, path, &read, &self->defaults.scene, NULL, false, report));
    if (self->renderer)
        COPY_TEXT(request.already_open, session_source(self)->path);
    return start(self, SESSION_OPENED, &request, report);
}

vxm_status session_reopen(session *self, const vxm_read_options *read, vxm_report *report) {
    open_request request = {.document = self->document, .machine = self->options.machine};
    /* The frames of a series are compared under one transfer function and one camera. */
    request.keeps_choices = read->frame != session_source(self)->read.frame;
    request.document.sources[self->layer].read = *read;
    return start(self, SESSION_OPENED, &request, report);
}

vxm_status session_open_with_shape(session *self, vxm_report *report) {
    open_request request = self->last_attempt;
    set_raw_shape(&request.document.sources->read, &self->question.shape);
    return start(self, SESSION_OPENED, &request, report);
}

vxm_status session_change_machine(session *self, const vxm_renderer_options *machine,
                                  vxm_report *report) {
    if (task_is_running(&self->tasks, &OPENING))
        return FAIL(report, VXM_ERROR_UNAVAILABLE, "a file is being opened; try again after that");
    if (machine->threads != self->options.machine.threads)
        vxm_limit_threads(machine->threads);
    open_request request = self->last_attempt;
    request.machine = *machine;
    return start(self, self->renderer ? SESSION_MACHINE_CHANGED : SESSION_OPENED, &request, report);
}
