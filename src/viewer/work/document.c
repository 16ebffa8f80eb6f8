#include "viewer/work/document.h"

#include "cli/input.h"
#include "cli/terminal.h"
#include "viewer/support.h"

static void find_usual_range(document *self) {
    vxm_scene grey = vxm_default_scene();
    vxm_setting_parse(vxm_setting_find("tf"), &grey, "gray", NULL);
    const bool found = vxm_scene_resolve(&grey, self->volume, NULL) == VXM_OK;
    self->usual_range[0] = found ? grey.range[0] : self->info->min;
    self->usual_range[1] = found ? grey.range[1] : self->info->max;
}

vxm_status document_open(const char *path, const vxm_read_options *read,
                         const vxm_renderer_options *machine, document **opened,
                         vxm_report *report) {
    arguments given = {.input = path, .read = *read, .renderer = *machine};
    given.read.map = false; /* a window stays open for hours, and its file may be rewritten */
    if (machine->backend == VXM_BACKEND_AUTO)
        given.renderer.backend = VXM_BACKEND_GPU;
    vxm_volume *volume;
    TRY(open_input_for_rendering(&given, &volume, report));
    document *self = allocate(sizeof *self);
    COPY_TEXT(self->path, path);
    self->read = *read;
    self->volume = volume;
    self->info = vxm_volume_describe(volume);
    find_usual_range(self);
    *opened = document_hold(self);
    return VXM_OK;
}

document *document_hold(document *self) {
    if (self)
        self->holders++;
    return self;
}

void document_release(document *self) {
    if (!self || --self->holders > 0)
        return;
    vxm_volume_destroy(self->volume);
    free(self);
}

/* The note about the backend is kept apart from those about the file. */
typedef struct {
    engine *created;
    const vxm_report *outer;
} creation;

static bool pass_progress_on(void *user, const char *stage, double fraction) {
    const vxm_report *outer = ((creation *)user)->outer;
    return outer->progress(outer->user, stage, fraction);
}

static void keep_choice(void *user, const char *text) {
    COPY_TEXT(((creation *)user)->created->choice, text);
}

vxm_status engine_create(document *source, const vxm_renderer_options *options, engine **created,
                         vxm_report *report) {
    engine *self = allocate(sizeof *self);
    vxm_report inner = {pass_progress_on, keep_choice, &(creation){self, report}, ""};
    const vxm_status status = vxm_renderer_create(source->volume, options, &self->renderer, &inner);
    if (status != VXM_OK) {
        free(self);
        return fail(report, status, "%s", inner.message);
    }
    self->source = document_hold(source);
    self->options = *options;
    self->options.backend = vxm_renderer_backend(self->renderer);
    pthread_mutex_init(&self->in_use, NULL);
    *created = engine_hold(self);
    return VXM_OK;
}

engine *engine_hold(engine *self) {
    if (self)
        self->holders++;
    return self;
}

void engine_release(engine *self) {
    if (!self || --self->holders > 0)
        return;
    vxm_renderer_destroy(self->renderer);
    document_release(self->source);
    pthread_mutex_destroy(&self->in_use);
    free(self);
}
