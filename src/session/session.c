/* A session's life, its frames and its settings. */
#include "session/session.h"

#include <stdlib.h>

#include "base/report.h"

vxm_status session_create(const session_options *options, session **created, vxm_report *report) {
    session *self = *created = calloc(1, sizeof *self);
    if (!self)
        return FAIL_OUT_OF_MEMORY(report);
    self->options = *options;
    if (!options->open_volume)
        self->options.open_volume = vxm_volume_open;
    self->defaults = (setting_values){vxm_default_read_options(), vxm_default_scene(),
                                      vxm_default_renderer_options()};
    self->last_attempt.document.sources->read = self->defaults.read;
    self->tasks = (task_list){.wake = options->wake, .user = options->user};
    pthread_mutex_init(&self->tasks.progress_lock, NULL);
    return VXM_OK;
}

void session_destroy(session *self) {
    if (!self)
        return;
    session_detach_sink(self);
    tasks_stop(&self->tasks);
    pthread_mutex_destroy(&self->tasks.progress_lock);
    shared_renderer_release(self->renderer);
    for (int i = 0; i < MOST_LAYERS; i++) {
        shared_volume_release(self->data[i].volume);
        free(self->data[i].histogram);
    }
    free(self->question.slice.values);
    free(self);
}

bool session_poll(session *self, session_event *event, vxm_report *report) {
    *event = (session_event){.kind = SESSION_RENDERED};
    if (self->frames && (event->status = progressive_take_failure(self->frames, report)) != VXM_OK)
        return true;
    task *done = task_take_done(&self->tasks);
    if (!done)
        return false;
    event->status = done->status;
    if (done->status != VXM_OK)
        report_message(report, "%s", done->report.message);
    else if (*done->notes)
        report_note(report, "%s", done->notes);
    done->kind->finish(self, done->job, event, report);
    task_free(done);
    return true;
}

bool session_is_idle(session *self) {
    return !task_is_running(&self->tasks, NULL) &&
           (!self->frames || progressive_is_idle(self->frames));
}

/* ---- Frames ---------------------------------------------------------------------------------- */

vxm_status session_attach_sink(session *self, const frame_sink *sink, vxm_report *report) {
    return progressive_start(sink, self->options.wake, self->options.user, &self->frames, report);
}

void session_detach_sink(session *self) {
    task_cancel(&self->tasks, NULL); /* a frame may be waiting for the renderer that a save holds */
    if (self->frames)
        progressive_stop(self->frames);
    self->frames = NULL;
}

uint64_t session_request_frame(session *self) {
    if (!self->frames)
        return 0;
    if (!self->renderer || task_is_running(&self->tasks, &SAVING))
        return progressive_request(self->frames, NULL, NULL);
    const vxm_scene scene = document_scene(&self->document, self->layer);
    return progressive_request(self->frames, self->renderer, &scene);
}

/* ---- Settings -------------------------------------------------------------------------------- */

setting_values session_settings(const session *self) {
    setting_values values = {session_source(self)->read,
                             document_scene(&self->document, self->layer), self->options.machine};
    values.scene.fit = self->document.wanted.view.fit;
    values.scene.mode = self->document.wanted.view.mode;
    return values;
}

const void *parameters_in(const setting_values *values, const vxm_setting *setting) {
    const void *const groups[] = {[VXM_GROUP_READ] = &values->read,
                                  [VXM_GROUP_SCENE] = &values->scene,
                                  [VXM_GROUP_RENDERER] = &values->machine};
    return groups[setting->group];
}

bool setting_is_default(const session *self, const setting_values *values,
                        const vxm_setting *setting) {
    char text[256], usual[256]; /* every default is shorter */
    vxm_setting_format(setting, parameters_in(values, setting), text, sizeof text);
    vxm_setting_format(setting, parameters_in(&self->defaults, setting), usual, sizeof usual);
    return strcmp(text, usual) == 0;
}

vxm_status session_set(session *self, const char *name, const char *text, vxm_report *report) {
    const vxm_setting *setting = vxm_setting_find(name);
    if (!setting)
        return FAIL(report, VXM_ERROR_ARGUMENT, "there is no setting called '%.80s'", name);
    if (setting->group == VXM_GROUP_SCENE)
        return document_set(&self->document, self->layer, setting, text, report);
    if (setting->group == VXM_GROUP_READ) {
        vxm_read_options read = session_source(self)->read;
        TRY(vxm_setting_parse(setting, &read, text, report));
        return session_reopen(self, &read, report);
    }
    vxm_renderer_options machine = self->options.machine;
    TRY(vxm_setting_parse(setting, &machine, text, report));
    return session_change_machine(self, &machine, report);
}

void session_set_transfer(session *self, const vxm_transfer *transfer) {
    document_set_transfer(&self->document, self->layer, transfer);
}

void session_end_step(session *self) {
    history_record(&self->history, &self->document);
}

void session_step_history(session *self, int direction) {
    history_step(&self->history, direction, &self->document);
}
