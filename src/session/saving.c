/* Saving the view: as a PNG, as a scene file, or as the command that renders it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/report.h"
#include "base/shell.h"
#include "session/session.h"

void session_set_picture_size(session *self, double width, double height) {
    const vxm_setting *limits = vxm_setting_find("size");
    const int *shown = self->document.resolved.view.size;
    int *size = self->document.picture_size;
    size[0] = (int)clamp(width, limits->min, limits->max);
    size[1] = (int)clamp(height, limits->min, limits->max);
    if (size[0] == shown[0] && size[1] == shown[1])
        size[0] = size[1] = 0;
}

void session_unused_name(const session *self, const char *ending, char name[PATH_MAX]) {
    const char *volume = text_file_name(session_source(self)->path);
    const char *stem = *volume && *volume != '.' && *volume != '-' ? volume : "voxmarch";
    const int length = (int)min_size(strcspn(stem, "."), 200);
    snprintf(name, PATH_MAX, "%.*s%s", length, stem, ending);
    for (int number = 2; file_exists(name); number++)
        snprintf(name, PATH_MAX, "%.*s-%d%s", length, stem, number, ending);
}

/* ---- Files ----------------------------------------------------------------------------------- */

typedef struct {
    shared_renderer *renderer;
    layer_source source;
    vxm_scene scene;
    char path[PATH_MAX];
    bool may_replace;
    vxm_image *image;
} saving;

static vxm_status check_path(const saving *self, vxm_report *report) {
    if (!self->may_replace && file_exists(self->path))
        return FAIL(report, VXM_ERROR_FILE, "%s: it has appeared meanwhile; save again",
                    self->path);
    return vxm_check_output(self->path, self->renderer->source->volume, report);
}

static vxm_status save(void *job, vxm_report *report) {
    saving *self = job;
    const layer_source *source = &self->source;
    TRY(check_path(self, report));
    if (text_ends_with(self->path, ".json"))
        return vxm_scene_save(self->path, source->path, &source->read, &self->scene, report);
    pthread_mutex_lock(&self->renderer->in_use);
    const vxm_status status =
        vxm_render(self->renderer->renderer, &self->scene, &self->image, report);
    pthread_mutex_unlock(&self->renderer->in_use);
    TRY(status);
    TRY(vxm_image_attach_scene(self->image, source->path, &source->read, &self->scene, report));
    TRY(check_path(self, report));
    return vxm_image_write_png(self->image, self->path, report);
}

static void finish_saving(session *owner, void *job, session_event *event, vxm_report *report) {
    (void)owner, (void)report;
    event->kind = SESSION_SAVED;
    COPY_TEXT(event->saved_path, ((saving *)job)->path);
}

static void release_saving(void *job) {
    saving *self = job;
    vxm_image_destroy(self->image);
    shared_renderer_release(self->renderer);
}

const task_kind SAVING = {"Saving", save, finish_saving, release_saving};

vxm_status session_save(session *self, const char *path, bool may_replace, vxm_report *report) {
    if (session_volume(self)->is_reduced)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "this is a preview; save once the whole volume is open");
    saving job = {.renderer = shared_renderer_retain(self->renderer),
                  .source = *session_source(self),
                  .scene = document_picture(&self->document, self->layer),
                  .may_replace = may_replace};
    COPY_TEXT(job.path, path);
    const vxm_status status = task_start(&self->tasks, &SAVING, &job, sizeof job, report);
    session_request_frame(self); /* which frees the renderer */
    return status;
}

/* ---- The command ----------------------------------------------------------------------------- */

/* Room for any setting as text: a transfer function with every point is the longest. */
enum { VALUE_SIZE = 1 << 17 };

typedef struct {
    setting_values values;
    const char *transfer_name; /* NULL if only the points can give the function */
    char value[VALUE_SIZE], other_value[VALUE_SIZE];
} command_parts;

/* Whether the transfer function's short name still stands for it. A preview cannot tell what would
 * be chosen for the whole volume. */
static bool name_is_enough(const session *self, command_parts *parts) {
    const shared_volume *volume = session_volume(self);
    const char *name = session_source(self)->transfer_name;
    vxm_scene named = parts->values.scene;
    bool enough = *name &&
                  vxm_setting_parse(vxm_setting_find("tf"), &named, name, NULL) == VXM_OK &&
                  !(volume->is_reduced && transfer_is_automatic(&named.transfer)) &&
                  vxm_scene_resolve(&named, volume->volume, NULL) == VXM_OK;
    const vxm_setting *setting;
    for (size_t i = 0; enough && (setting = vxm_setting_at(i)); i++)
        if (setting->group == VXM_GROUP_SCENE) {
            vxm_setting_format(setting, &named, parts->value, VALUE_SIZE);
            vxm_setting_format(setting, &parts->values.scene, parts->other_value, VALUE_SIZE);
            enough = strcmp(parts->value, parts->other_value) == 0;
        }
    return enough;
}

static void append_word(text_builder *line, const char *word) {
    text_append(line, " ");
    shell_append_word(line, word);
}

/* In full, so that the command works from any folder. The demo and a preset are no files. */
static void append_path(text_builder *line, const char *path) {
    char folder[PATH_MAX], full[2 * PATH_MAX];
    const bool relative = *path != '/' && file_exists(path) && getcwd(folder, sizeof folder);
    snprintf(full, sizeof full, "%s%s%s", relative ? folder : "", relative ? "/" : "", path);
    append_word(line, full);
}

static void append_flag(const session *self, text_builder *line, const vxm_setting *setting,
                        command_parts *parts) {
    const bool by_name = setting->kind == VXM_KIND_TRANSFER && parts->transfer_name;
    if (by_name ? strcmp(parts->transfer_name, setting->default_text) == 0
                : setting_is_default(self, &parts->values, setting))
        return;
    vxm_setting_format(setting, parameters_in(&parts->values, setting), parts->value, VALUE_SIZE);
    const bool is_switch = setting->kind == VXM_KIND_SWITCH;
    text_append(line, " --%s%s", is_switch && strcmp(parts->value, "off") == 0 ? "no-" : "",
                setting->name);
    if (by_name)
        append_path(line, parts->transfer_name);
    else if (!is_switch)
        append_word(line, parts->value);
}

vxm_status session_command(const session *self, const char *output, char **command,
                           vxm_report *report) {
    enum { COMMAND_SIZE = 4 * VALUE_SIZE };
    command_parts *parts = malloc(sizeof *parts);
    *command = parts ? malloc(COMMAND_SIZE) : NULL;
    if (!*command) {
        free(parts);
        return FAIL_OUT_OF_MEMORY(report);
    }
    const layer_source *source = session_source(self);
    parts->values = (setting_values){source->read, document_picture(&self->document, self->layer),
                                     self->renderer->options};
    parts->values.machine.backend = self->renderer->backend;
    parts->transfer_name = name_is_enough(self, parts) ? source->transfer_name : NULL;

    text_builder line = text_begin(*command, COMMAND_SIZE);
    text_append(&line, "voxmarch");
    append_path(&line, source->path);
    for (size_t i = 0; vxm_setting_at(i); i++)
        append_flag(self, &line, vxm_setting_at(i), parts);
    text_append(&line, " -o");
    append_word(&line, output);
    free(parts);
    return VXM_OK;
}
