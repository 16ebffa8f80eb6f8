/* An open volume, and a renderer for it. Threads share both by counting their holders, so that none
 * has to wait for another when a volume is closed. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "voxmarch.h"

typedef struct document {
    atomic_int holders;
    char path[PATH_MAX];
    vxm_read_options read;
    vxm_volume *volume;
    const vxm_volume_info *info; /* with the file's own grid, even if `volume` has a coarser one */
    double usual_range[2];       /* of the values, less outliers and padding */
    bool is_reduced;             /* `volume` is a preview, or a copy for drafts */
    vxm_volume_info full_info;   /* what `info` then points to */
    struct document *in_memory;  /* a reduced copy, if `volume` stays on disk */
} document;

typedef struct engine {
    atomic_int holders;
    document *source;
    vxm_renderer_options options; /* as asked for */
    _Atomic vxm_backend backend;  /* an automatic one may move to the CPU */
    vxm_renderer *renderer;
    struct engine *for_drafts;     /* of a reduced copy, if the renderer streams */
    pthread_mutex_t in_use;        /* held while the renderer renders */
    char choice[VXM_MESSAGE_SIZE]; /* why this backend, if it was automatic */
} engine;

/* NULL unless the file is large and uncompressed. */
document *document_preview(const char *path, const vxm_read_options *read, vxm_report *report);

/* Also starts the GPU meanwhile, if `machine` may need it. */
vxm_status document_open(const char *path, const vxm_read_options *read, bool is_large,
                         const vxm_renderer_options *machine, document **opened,
                         vxm_report *report);

/* What the window's thread may read voxels from, since it never waits for the disk. */
static inline const document *document_at_hand(const document *self) {
    return self->in_memory ? self->in_memory : self;
}

/* Makes a scene of the whole volume suit the voxels that this document has. */
void document_adapt(const document *self, vxm_scene *scene);

vxm_status engine_create(document *source, const vxm_renderer_options *options, engine **created,
                         vxm_report *report);

/* All of these take NULL. */
document *document_hold(document *self);
void document_release(document *self);
engine *engine_hold(engine *self);
void engine_release(engine *self);
