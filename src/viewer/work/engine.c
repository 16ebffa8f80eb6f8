#include "viewer/work/engine.h"

#include "cli/terminal.h"
#include "viewer/base/support.h"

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

static vxm_status start_renderer(document *source, const vxm_renderer_options *options,
                                 engine **created, vxm_report *report) {
    engine *self = allocate(sizeof *self);
    vxm_report inner = {pass_progress_on, keep_choice, &(creation){self, report}, ""};
    const vxm_status status = vxm_renderer_create(source->volume, options, &self->renderer, &inner);
    if (status != VXM_OK) {
        free(self);
        return fail(report, status, "%s", inner.message);
    }
    self->source = document_hold(source);
    self->options = *options;
    self->backend = vxm_renderer_backend(self->renderer);
    pthread_mutex_init(&self->in_use, NULL);
    *created = engine_hold(self);
    return VXM_OK;
}

static vxm_status start_drafts(engine *self, vxm_report *report) {
    document *reduced = document_hold(self->source->in_memory);
    if (!reduced)
        TRY(document_reduce(self->source, self->options.gpu_memory, &reduced, report));
    vxm_renderer_options options = self->options; /* the bricks may have filled the GPU */
    options.backend = self->backend == VXM_BACKEND_GPU ? VXM_BACKEND_AUTO : VXM_BACKEND_CPU;
    const vxm_status status = start_renderer(reduced, &options, &self->for_drafts, report);
    document_release(reduced);
    return status;
}

vxm_status engine_create(document *source, const vxm_renderer_options *options, engine **created,
                         vxm_report *report) {
    engine *self = NULL;
    vxm_status status = start_renderer(source, options, &self, report);
    if (self && vxm_renderer_streams(self->renderer) && !source->is_reduced)
        status = start_drafts(self, report);
    if (status == VXM_OK)
        *created = self;
    else
        engine_release(self);
    return status;
}

engine *engine_hold(engine *self) {
    if (self)
        self->holders++;
    return self;
}

void engine_release(engine *self) {
    while (self && --self->holders == 0) {
        engine *held = self->for_drafts;
        vxm_renderer_destroy(self->renderer);
        document_release(self->source); // NOLINT(clang-analyzer-unix.Malloc): holders are counted
        pthread_mutex_destroy(&self->in_use);
        free(self);
        self = held;
    }
}
