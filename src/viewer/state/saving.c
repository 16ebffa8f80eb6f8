#include "viewer/state/saving.h"

#include "cli/terminal.h"

typedef struct {
    engine *source;
    vxm_scene scene;
    char path[PATH_MAX];
    bool may_replace;
    vxm_image *image;
} saving;

void unused_name(const viewer *app, const char *ending, char name[PATH_MAX]) {
    const char *volume = text_file_name(document_of(app)->path);
    const int length = (int)fmin((double)strcspn(volume, "."), 200);
    const char *stem = length > 0 && *volume != '-' ? volume : "voxmarch";
    const int shown = stem == volume ? length : (int)strlen(stem);
    snprintf(name, PATH_MAX, "%.*s%s", shown, stem, ending);
    for (int number = 2; file_exists(name); number++)
        snprintf(name, PATH_MAX, "%.*s-%d%s", shown, stem, number, ending);
}

static vxm_status check_path(const saving *self, vxm_report *report) {
    if (!self->may_replace && file_exists(self->path))
        return fail(report, VXM_ERROR_FILE, "%s: it has appeared meanwhile; save again",
                    self->path);
    return vxm_check_output(self->path, self->source->source->volume, report);
}

static vxm_status save(void *job, vxm_report *report) {
    saving *self = job;
    const document *source = self->source->source;
    TRY(check_path(self, report));
    if (text_ends_with(self->path, ".json"))
        return vxm_scene_save(self->path, source->path, &source->read, &self->scene, report);
    pthread_mutex_lock(&self->source->in_use);
    const vxm_status status =
        vxm_render(self->source->renderer, &self->scene, &self->image, report);
    pthread_mutex_unlock(&self->source->in_use);
    TRY(status);
    TRY(vxm_image_attach_scene(self->image, source->path, &source->read, &self->scene, report));
    TRY(check_path(self, report));
    return vxm_image_write_png(self->image, self->path, report);
}

static void finish_saving(viewer *app, void *job, task_outcome outcome) {
    const saving *self = job;
    if (outcome.status == VXM_OK)
        viewer_set_status(app, "Saved %s", self->path);
    else
        viewer_show_error(app, outcome.message);
}

static void release_saving(void *job) {
    saving *self = job;
    vxm_image_destroy(self->image);
    engine_release(self->source);
}

const task_kind SAVING = {"Saving", save, finish_saving, release_saving};

void save_view(viewer *app, const char *path, bool may_replace) {
    saving *job = allocate(sizeof *job);
    job->source = engine_hold(app->engine);
    job->scene = viewer_picture(app);
    job->may_replace = may_replace;
    if (app->banner_is_error)
        *app->banner = '\0'; /* an earlier failure would read as this one's */
    COPY_TEXT(job->path, path);
    task_start(&SAVING, job);
}
