/* The volumes and renderers that a session's threads share. Each is reference counted, so that no
 * thread has to wait for another when a file is closed. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/vector.h"
#include "voxmarch.h"

/* ---- Volumes --------------------------------------------------------------------------------- */

typedef struct shared_volume {
    atomic_int references;
    vxm_volume *volume;
    bool is_reduced; /* `volume` is a preview, or a copy for drafts */
    /* These describe the file's own grid, even if `volume` has a coarser one. */
    vxm_volume_info info;
    double world_to_index[16];
    double usual_range[2];           /* of the values, less outliers and padding */
    struct shared_volume *in_memory; /* a reduced copy, if `volume` stays on disk */
} shared_volume;

/* vxm_volume_open, or a client's own function that also knows other names. */
typedef vxm_status volume_opener(const char *path, const vxm_read_options *read,
                                 vxm_volume **volume, vxm_report *report);

/* NULL unless the file is large, and quick to sample. */
shared_volume *shared_volume_preview(const char *path, const vxm_read_options *read,
                                     vxm_report *report);

vxm_status shared_volume_open(volume_opener *open, const char *path, const vxm_read_options *read,
                              shared_volume **opened, vxm_report *report);

/* Both take NULL. */
shared_volume *shared_volume_retain(shared_volume *self);
void shared_volume_release(shared_volume *self);

/* What the session's own thread may read voxels from, since it never waits for the disk. */
static inline const shared_volume *resident_copy_of(const shared_volume *self) {
    return self->in_memory ? self->in_memory : self;
}

/* A scene of the whole volume, made to suit the voxels that `self` has. */
vxm_scene scene_adapted_to(const shared_volume *self, const vxm_scene *scene);

/* The point of the world at these shares, from 0 to 1, of the box's three index axes. */
vec3 box_point(const shared_volume *self, vec3 shares);

/* ---- Renderers ------------------------------------------------------------------------------- */

typedef struct shared_renderer {
    atomic_int references;
    shared_volume *source;
    vxm_renderer_options options; /* as asked for */
    _Atomic vxm_backend backend;  /* an automatic one may move to the CPU */
    vxm_renderer *renderer;
    struct shared_renderer *for_drafts; /* of a reduced copy, if the renderer streams */
    pthread_mutex_t in_use;             /* held while the renderer renders */
    char choice[VXM_MESSAGE_SIZE];      /* why this backend, if it was automatic */
} shared_renderer;

vxm_status shared_renderer_create(shared_volume *source, const vxm_renderer_options *options,
                                  shared_renderer **created, vxm_report *report);

/* Both take NULL. */
shared_renderer *shared_renderer_retain(shared_renderer *self);
void shared_renderer_release(shared_renderer *self);
