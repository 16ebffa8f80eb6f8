/* Saving the view: as a picture, a scene file, a table, or the command that renders it. */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/shell.h"
#include "render/renderer.h"
#include "session/internal.h"
#include "transfer/transfer.h"

void session_file_name(const session *self, char name[PATH_MAX]) {
    char path[PATH_MAX];
    COPY_TEXT(path, self->now->resolved->layers[0]->path);
    snprintf(name, PATH_MAX, "%s", basename(path)); /* which allows for a folder's last slash */
}

/* The resolved document, on the page for saving. */
static vxm_status copy_for_saving(const session *self, const revision *shown, vxm_document **copy,
                                  vxm_report *report) {
    scene_view page;
    *copy = NULL;
    TRY(session_page(self, &page, report));
    TRY(vxm_document_copy(shown->resolved, copy, report));
    vxm_scene *view = &(*copy)->view;
    memcpy(view->size, page.size, sizeof view->size);
    view->dpi = page.dpi;
    view->font_size = page.font_size;
    free((*copy)->panes);
    (*copy)->panes = NULL;
    return shown == self->now ? slice_layout_to_json(&self->slices.layout, &(*copy)->panes, report)
                              : VXM_OK;
}

/* The caller releases it. */
static vxm_status enlarged_revision(const session *self, revision **shown, vxm_report *report) {
    const int pane = self->slices.layout.enlarged;
    *shown = pane == VOLUME_PANE ? revision_retain(self->now) : NULL;
    return *shown ? VXM_OK : slice_revision(self, pane, shown, report);
}

static bool is_taken(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return file_exists(path);
}

void session_unused_name(const session *self, const char *folder, const char *ending,
                         char name[PATH_MAX]) {
    char volume[PATH_MAX];
    session_file_name(self, volume);
    const char *stem = *volume && *volume != '.' && *volume != '-' ? volume : "voxmarch";
    const int length = (int)min_size(strcspn(stem, "."), 200);
    snprintf(name, PATH_MAX, "%.*s%s", length, stem, ending);
    for (int number = 2; folder && is_taken(folder, name); number++)
        snprintf(name, PATH_MAX, "%.*s-%d%s", length, stem, number, ending);
}

/* ---- Files ----------------------------------------------------------------------------------- */

typedef struct {
    shared_renderer *renderer;
    vxm_document *document;
    char path[PATH_MAX];
    bool is_scene, is_table;
    bool may_replace;
    int step; /* of the history; -1 if the file will not hold the scene */
    vxm_image *image;
} saving;

static vxm_status check_path(const saving *self, vxm_report *report) {
    if (!self->may_replace && file_exists(self->path))
        return FAIL(report, VXM_ERROR_FILE, "%s: it has appeared meanwhile; save again",
                    self->path);
    return vxm_document_check_output(self->document, self->path, report);
}

static vxm_status save(void *job, vxm_report *report) {
    saving *self = job;
    TRY(check_path(self, report));
    if (self->is_scene)
        return vxm_document_save(self->document, self->path, report);
    if (self->is_table)
        return vxm_document_write_measurements(self->document, self->path, report);
    TRY(vxm_document_choose_levels(self->document, report));
    pthread_mutex_lock(&self->renderer->in_use);
    const vxm_status status =
        renderer_render_for_file(self->renderer->renderer, self->document, &self->image, report);
    pthread_mutex_unlock(&self->renderer->in_use);
    TRY(status);
    TRY(vxm_image_attach_document(self->image, self->document, report));
    TRY(check_path(self, report));
    return vxm_image_write(self->image, self->path, report);
}

static void finish_saving(session *owner, void *job, session_event *event, vxm_report *report) {
    (void)report;
    const saving *done = job;
    event->kind = SESSION_SAVED;
    COPY_TEXT(event->saved_path, done->path);
    if (event->status == VXM_OK && done->step >= 0)
        owner->history.saved = done->step;
}

static void release_saving(void *job) {
    saving *self = job;
    vxm_image_destroy(self->image);
    vxm_document_destroy(self->document);
    shared_renderer_release(self->renderer);
}

const task_kind SAVING = {"Saving", save, finish_saving, release_saving};

vxm_status session_save(session *self, const char *path, bool may_replace, vxm_report *report) {
    return session_save_as(self, path, path, may_replace, report);
}

vxm_status session_save_as(session *self, const char *path, const char *ending, bool may_replace,
                           vxm_report *report) {
    if (revision_is_preview(self->now))
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "this is a preview; save once the whole volume is open");
    session_end_step(self);
    const bool is_scene = text_ends_with(ending, ".json"),
               is_table = text_ends_with(ending, ".csv");
    revision *shown;
    if (is_scene || is_table)
        shown = revision_retain(self->now);
    else
        TRY(enlarged_revision(self, &shown, report));
    const bool holds_scene = is_scene || (shown == self->now && text_ends_with(ending, ".png"));
    saving job = {.is_scene = is_scene,
                  .is_table = is_table,
                  .may_replace = may_replace,
                  .step = holds_scene ? self->history.present : -1};
    vxm_status status = copy_for_saving(self, shown, &job.document, report);
    revision_release(shown);
    if (status != VXM_OK) {
        vxm_document_destroy(job.document);
        return status;
    }
    job.renderer = shared_renderer_retain(self->renderer);
    COPY_TEXT(job.path, path);
    status = task_start(&self->tasks, &SAVING, &job, sizeof job, report);
    session_request_frame(self); /* which frees the renderer */
    return status;
}

/* ---- The command ----------------------------------------------------------------------------- */

/* Room for any setting as text: a transfer function with every point is the longest. */
enum { VALUE_SIZE = 1 << 17 };

typedef struct {
    const session *owner;
    const revision *shown;
    text_builder line;
    setting_values values;
    char value[VALUE_SIZE], other_value[VALUE_SIZE];
} command_writer;

static bool settings_agree(command_writer *self, const vxm_setting *setting, const void *a,
                           const void *b) {
    vxm_setting_format(setting, a, self->value, VALUE_SIZE);
    vxm_setting_format(setting, b, self->other_value, VALUE_SIZE);
    return strcmp(self->value, self->other_value) == 0;
}

/* Whether the short name of a layer's transfer function, with the layer's colour, still stands for
 * it. A preview cannot tell what would be chosen for the whole volume. */
static bool name_is_enough(command_writer *self, const vxm_document *resolved, int index) {
    const revision *now = self->shown;
    const document_layer *wanted = now->wanted->layers[index];
    vxm_document *named = NULL;
    bool enough = *wanted->transfer_name && vxm_document_copy(resolved, &named, NULL) == VXM_OK &&
                  vxm_document_set(named, index, "tf", wanted->transfer_name, NULL) == VXM_OK &&
                  !(revision_is_preview(now) &&
                    transfer_is_automatic(&named->layers[index]->look.transfer)) &&
                  (!*wanted->look.color ||
                   vxm_document_set(named, index, "color", wanted->look.color, NULL) == VXM_OK) &&
                  vxm_document_resolve(named, false, NULL) == VXM_OK;
    if (enough) {
        const vxm_scene scene = document_layer_scene(named, index);
        for (size_t i = 0; enough && vxm_setting_at(i); i++)
            enough = vxm_setting_at(i)->group != VXM_GROUP_SCENE ||
                     settings_agree(self, vxm_setting_at(i), &scene, &self->values.scene);
    }
    vxm_document_destroy(named);
    return enough;
}

static void append_word(text_builder *line, const char *word) {
    text_append(line, " ");
    shell_append_word(line, word);
}

/* In full, so that the command works from any folder. The demo and a preset are no files, and
 * a volume may be a pattern of them. */
static void append_path(text_builder *line, const char *path, bool is_volume) {
    char folder[PATH_MAX], full[2 * PATH_MAX];
    const bool relative = *path != '/' &&
                          (file_exists(path) || (is_volume && path_may_exist(path))) &&
                          getcwd(folder, sizeof folder);
    snprintf(full, sizeof full, "%s%s%s", relative ? folder : "", relative ? "/" : "", path);
    append_word(line, full);
}

static void append_flag(command_writer *self, const vxm_setting *setting) {
    if (setting_is_default(self->owner, &self->values, setting))
        return;
    vxm_setting_format(setting, parameters_in(&self->values, setting), self->value, VALUE_SIZE);
    const bool is_switch =
        setting->kind == VXM_KIND_SWITCH || (setting->choices && is_listed(self->value, "on off"));
    text_append(&self->line, " --%s%s", is_switch && strcmp(self->value, "off") == 0 ? "no-" : "",
                setting->name);
    if (setting_names_file(setting, self->value))
        append_path(&self->line, self->value, false);
    else if (!is_switch)
        append_word(&self->line, self->value);
}

static vxm_status fail_to_say(const document_layer *layer, const char *what, vxm_report *report) {
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "%s: no flag can give %s; save the scene, and render that file", layer_name(layer),
                what);
}

/* Turns the eyes of single labels into `show`, with neighbours as ranges. */
static vxm_status list_shown_labels(const document_layer *layer, char show[VXM_LIST_SIZE],
                                    vxm_report *report) {
    for (size_t i = 0; i < layer->edits->count; i++) {
        const label_entry *edit = &layer->edits->entries[i];
        if (edit->name || !isnan(edit->color[0]) || !isnan(edit->opacity))
            return fail_to_say(layer, "the colours and opacities of single labels", report);
    }
    const label_palette *palette = layer->data.palette;
    text_builder list = text_begin(show, VXM_LIST_SIZE);
    for (size_t first = 1, end; first < palette->count; first = end + 1) {
        for (end = first; end < palette->count && label_palette_at(palette, end).visible;)
            end++;
        if (end > first)
            text_append(&list, "%s%lld", list.length ? "," : "", (long long)palette->ids[first]);
        if (end > first + 1)
            text_append(&list, "-%lld", (long long)palette->ids[end - 1]);
    }
    if (list.length == 0)
        text_append(&list, "none");
    return list.length < VXM_LIST_SIZE ? VXM_OK : fail_to_say(layer, "so many labels", report);
}

/* A transfer function or a range would have the file read as a scalar, so other layers get none. */
static vxm_status append_layer(command_writer *self, const vxm_document *resolved, int index,
                               vxm_report *report) {
    const document_layer *layer = resolved->layers[index],
                         *wanted = self->shown->wanted->layers[index];
    const vxm_content content = layer->data.volume->info.content;
    vxm_layer *look = &self->values.look;
    settings_of_layer(resolved, index, &self->values);
    const bool by_name = content == VXM_CONTENT_SCALAR && name_is_enough(self, resolved, index);
    if (by_name)
        COPY_TEXT(look->color, wanted->look.color);
    if (content == VXM_CONTENT_COLOR &&
        !(transfer_is_automatic(&wanted->look.transfer) && isnan(wanted->look.range[0])))
        return fail_to_say(layer, "the opacity of a colour volume", report);
    if (content == VXM_CONTENT_LABELS && layer->edits)
        TRY(list_shown_labels(layer, look->show, report));
    if (resolved->view.mode != VXM_ISO)
        look->iso = VXM_AUTO; /* or the command would say that it has no effect */
    if (content == VXM_CONTENT_LABELS)
        look->labels = VXM_CHOICE_ON;
    if (resolved->layer_count == 1 && !*wanted->look.color) { /* which would be chosen again */
        look->density = wanted->look.density;
        look->lit = wanted->look.lit;
    }

    text_append(&self->line, "%s", index > 0 ? " --layer" : "");
    append_path(&self->line, layer->path, true);
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (setting->group == VXM_GROUP_READ &&
            !is_listed(setting->name, index > 0 ? "memory allow-urls" : "allow-urls"))
            append_flag(self, setting);
    for (size_t i = 0; (setting = vxm_layer_setting_at(i)); i++) {
        if (setting->kind == VXM_KIND_TRANSFER && by_name) {
            if (strcmp(wanted->transfer_name, setting->default_text) != 0) {
                text_append(&self->line, " --%s", setting->name);
                append_path(&self->line, wanted->transfer_name, false);
            }
        } else if (content == VXM_CONTENT_SCALAR || !vxm_setting_find(setting->name) ||
                   is_listed(setting->name, "roughness gloss")) {
            append_flag(self, setting);
        }
    }
    return VXM_OK;
}

static void append_annotations(command_writer *self, const annotation_list *list) {
    for (const vxm_annotation *each = list->items; each < list->items + list->count; each++) {
        if (!each->visible)
            continue;
        const vxm_setting *flag = vxm_annotation_setting_at(each->shape);
        vxm_setting_format(flag, each, self->value, VALUE_SIZE);
        text_append(&self->line, " --%s", flag->name);
        append_word(&self->line, self->value);
    }
}

static vxm_status write_command(command_writer *self, const vxm_document *resolved,
                                const char *output, vxm_report *report) {
    text_append(&self->line, "voxmarch");
    for (int i = 0; i < resolved->layer_count; i++)
        TRY(append_layer(self, resolved, i, report));
    self->values.machine = self->owner->renderer->options;
    self->values.machine.backend = self->owner->renderer->backend;
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++)
        if (setting->group != VXM_GROUP_READ && !vxm_layer_setting_find(setting->name))
            append_flag(self, setting);
    if (resolved->annotations.count > 0)
        append_annotations(self, &resolved->annotations);
    text_append(&self->line, " -o");
    append_word(&self->line, output);
    return VXM_OK;
}

vxm_status session_command(const session *self, const char *output, char **command,
                           vxm_report *report) {
    const size_t size = 2 * (size_t)VALUE_SIZE * (self->now->resolved->layer_count + 2);
    vxm_document *resolved = NULL;
    revision *shown = NULL;
    command_writer *writer = malloc(sizeof *writer);
    *command = malloc(size);
    vxm_status status =
        writer && *command ? enlarged_revision(self, &shown, report) : FAIL_OUT_OF_MEMORY(report);
    if (status == VXM_OK)
        status = copy_for_saving(self, shown, &resolved, report);
    if (status == VXM_OK) {
        writer->owner = self;
        writer->shown = shown;
        writer->line = text_begin(*command, size);
        status = write_command(writer, resolved, output, report);
    }
    if (status != VXM_OK) {
        free(*command);
        *command = NULL;
    }
    vxm_document_destroy(resolved);
    revision_release(shown);
    free(writer);
    return status;
}
